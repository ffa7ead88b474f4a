# How the world scores a step, for trainers. The agent never reads it.

std_msgs/Header header
uint64 episode
uint32 step

float64 reward
bool terminated
bool truncated
bool success
int32 rescued
int32 people
# It was truncated by the agent's death, and not by the time limit.
bool lost
