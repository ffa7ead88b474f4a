# The policy's answer to the Observation of this episode and step.

std_msgs/Header header
uint64 episode
uint32 step

# A code of the vocabulary's actions.
int32 action
