# The controller's choice, and the changes of the map that the surface needs to follow it.

int8 NONE=-1

std_msgs/Header header
uint64 episode
uint32 step
# Of the names of the mission's states and primitives. Stages that differ in it ignore each other.
uint32 mission_checksum

# The active task, as in "chain.KEY".
string state
int32 target_row
int32 target_column
# Whether the last action achieved the last step's target.
bool completed

int32 row
int32 column
# Quarter turns clockwise from up, or NONE.
int8 heading -1

# One entry in each array for every cell that changed. On whole_map, for every known cell.
int32[] rows
int32[] columns
int32[] tiles
# Of crossing the cell, from 1 to 255, or 0 if it is blocked.
int32[] costs

# Only for a robot that drives.
Steering[<=1] steering
