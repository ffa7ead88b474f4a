# TurtleBot 4: ros2 launch pbrms search.launch.py profile:=turtlebot4
# The body's figures are from Clearpath's turtlebot4 packages and iRobot's create3_sim.
/**:
  ros__parameters:
    robot_radius: 0.175  # As in its own Nav2 file.
    stamped: true  # Its base takes TwistStamped in Jazzy.
    max_speed: 0.26  # As in its own Nav2 file.
    max_acceleration: 0.8
    max_turn_rate: 1.0
    max_turn_acceleration: 3.2
    sensor_timeout: 0.5  # Its lidar turns 5 to 10 times a second.
    battery_life: 7200.0  # A cautious guess. The drain is measured too.

    use_tf: true
    global_frame: map
    odom_frame: odom
    robot_base_frame: base_link
    # Only without TF.
    lidar_x: -0.04
    lidar_yaw: 1.5708

    # It comes with no person detector. Set these to fit yours, and do not flatter it.
    detector_range: 4.0
    detector_fov: 60.0
    missed_detections: 0.2
