"""The topics, and conversion between ROS messages and our dataclasses. Start at topics.py."""
