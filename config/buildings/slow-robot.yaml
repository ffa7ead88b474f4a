# For the `building` world: a small, slow base that turns quickly, with a poor detector.
robot_radius: 0.11
max_speed: 0.22
max_acceleration: 2.5
max_turn_rate: 2.0
max_turn_acceleration: 3.2
detector_range: 3.0
detector_fov: 60.0
