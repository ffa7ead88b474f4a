# A start for a real robot: ros2 launch pbrms bringup.launch.py params_file:=robot.yaml
# The values suit a small indoor base. docs/robots.md says what the robot must provide.
/**:
  ros__parameters:
    world: robot
    cell_size: 0.5
    robot_radius: 0.18

    drive: cmd_vel
    stamped: true  # As diff_drive_controller wants it in Jazzy.
    max_speed: 0.3
    max_acceleration: 0.8  # No more than the base can really brake.
    max_turn_rate: 1.2
    max_turn_acceleration: 4.0

    lidar_x: 0.0
    lidar_y: 0.0
    lidar_yaw: 0.0
    sensor_timeout: 0.3

    detector_range: 2.5
    detector_fov: 360.0
    missed_detections: 0.1
    false_detections: 0.002
    detection_timeout: 1.0
    skill_timeout: 10.0
