# A gap that the robot could not pass.

geometry_msgs/Point position
# Behind it.
float64 floor_seen_m2
