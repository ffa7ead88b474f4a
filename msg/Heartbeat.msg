# From the world, ten times a second, with the episode and step of its last Observation.

std_msgs/Header header
uint64 episode
uint32 step

bool paused
# The last episode has ended, so silence is no fault.
bool finished
