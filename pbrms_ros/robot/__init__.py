"""Turns a wheeled robot into a world of cells. Nothing here knows ROS or Gazebo."""
