"""A round robot, its senses and some people in a planar building. It shares no sensing code with
the agent. Points are complex numbers, in metres."""
