# Someone who was found.

int32 NEVER=-1

string name
geometry_msgs/Point position
int32 found_step
int32 helped_step -1
int32 given_up_step -1
# Of their reward machine, or MARKED if a robot with no skills has been to them.
string state
