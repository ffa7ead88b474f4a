# Something that is still locked.

int32 NONE=-1

string tile
int32 id -1
geometry_msgs/Point position
