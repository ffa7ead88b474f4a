# One message of the detector, which may have found nothing.

# Of the robot when it looked, from where the robot is now.
PlanarPose pose
# For each detection: where it is from that pose, and its tile's code.
float64[] x
float64[] y
int32[] tiles
