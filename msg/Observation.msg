# What the agent senses. A world repeats it ten times a second until the Action of its step comes.

int32 NONE=-1
int32 FAILED=-2

# frame_id names the frame that the cells, or a robot's poses, are placed in.
std_msgs/Header header
# The episode's starting time in milliseconds, so that no two share a number.
uint64 episode
# From 0.
uint32 step
# Whether it is the episode's last.
bool final
# The code of the action that was commanded, NONE at step 0, or FAILED for a skill that failed.
int32 last_action -1

# The agent's cell. Rows run down.
int32 row
int32 column
# Quarter turns clockwise from up, or NONE in a world without headings.
int8 heading -1

# One entry in each array for every cell in view. Tiles are the vocabulary's codes.
int32[] rows
int32[] columns
int32[] tiles
# NONE for a thing without an id.
int32[] ids
# From 0 to 1.
float32[] confidence

# The side of a cell and the centre of cell (0, 0) in metres, and the way that columns run.
float64 cell_size 1.0
float64 origin_x
float64 origin_y
float64 origin_yaw

# A robot that drives sends this in place of its cell and the cells in view.
Reading[<=1] reading
