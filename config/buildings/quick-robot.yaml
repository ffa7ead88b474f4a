# For the `building` world: pbrms run --world building --world-config config/buildings/quick-robot.yaml
robot_radius: 0.22
max_speed: 0.6
max_acceleration: 1.0
max_turn_rate: 1.8
max_turn_acceleration: 6.0
