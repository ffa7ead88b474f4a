# Where the belief's cells lie in header.frame_id.

std_msgs/Header header
uint64 episode
uint32 step

# The side of a cell and the centre of cell (0, 0) in metres, and the way that columns run.
float64 cell_size 1.0
float64 x
float64 y
float64 yaw
