"""A building in Gazebo. Only `simulation` imports Gazebo, and nothing here imports ROS."""
