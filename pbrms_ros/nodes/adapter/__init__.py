"""The parts of the `robot` node that face a robot's own ROS 2 stack. Start at inputs.py."""
