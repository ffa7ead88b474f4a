# What the surface needs besides a Context to drive a robot between cells.

Body body
# In the frame of the belief's cells.
PlanarPose pose
float64 speed
float64 turn_rate
# Those near the robot, in its own frame.
float64[] obstacles_x
float64[] obstacles_y
# The yaw to have at the target, if any.
float64[<=1] facing
# The target is only to turn.
bool on_the_spot
# Where the person is whom the task concerns, if any.
float64[<=1] subject_x
float64[<=1] subject_y
