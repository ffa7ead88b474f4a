# A judge's latest Outcome of a robot's episode. The episode and step are the EpisodeStart's.

std_msgs/Header header
uint64 episode
uint32 step

float64 reward
bool terminated
bool truncated
bool success
int32 rescued
int32 people
bool lost
# The robot's episode is truncated after this many steps; 0 for never.
int64 step_limit
