# A robot's node tells a judge or a simulator that an episode begins.

std_msgs/Header header
uint64 episode
uint32 step

int64 seed
