# TurtleBot 3 Waffle or Waffle Pi: ros2 launch pbrms search.launch.py profile:=turtlebot3_waffle
# The body's figures are from ROBOTIS's turtlebot3 packages: the URDF, teleop and Nav2's file.
/**:
  ros__parameters:
    robot_radius: 0.24  # From the axle to a rear corner.
    stamped: true  # Its base takes TwistStamped in Jazzy.
    max_speed: 0.26
    max_acceleration: 0.8
    max_turn_rate: 1.2
    max_turn_acceleration: 3.2
    sensor_timeout: 0.5  # Its lidar turns 5 times a second.
    battery_life: 4500.0  # A cautious guess. The drain is measured too.

    use_tf: true
    global_frame: map
    odom_frame: odom
    robot_base_frame: base_link
    # Only without TF.
    lidar_x: -0.064
    lidar_yaw: 0.0

    # It comes with no person detector. Set these to fit yours, and do not flatter it.
    detector_range: 4.0
    detector_fov: 60.0
    missed_detections: 0.2
