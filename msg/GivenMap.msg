# A map of the building in the localiser's frame, as in nav_msgs/OccupancyGrid but not rounded.

float64 resolution
PlanarPose origin
uint32 width
uint32 height
# Row by row from the origin: 0 for free to 100 for occupied, or -1 for unknown.
int8[] values
