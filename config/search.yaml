# A profile for a robot without tf2: ros2 launch pbrms search.launch.py params_file:=search.yaml
# The values suit a small indoor base. docs/robots.md says what the robot must provide.
/**:
  ros__parameters:
    world: robot
    mission: search
    robot_radius: 0.18

    stamped: true  # As diff_drive_controller wants it in Jazzy.
    max_speed: 0.3
    max_acceleration: 0.8  # No more than the base can really brake.
    max_turn_rate: 1.2
    max_turn_acceleration: 4.0

    lidar_x: 0.0
    lidar_y: 0.0
    lidar_yaw: 0.0
    # Leave this out if there is no localiser. Some are silent while the robot stands.
    localiser_timeout: 600.0

    detector_range: 4.0
    detector_fov: 80.0
    missed_detections: 0.2
