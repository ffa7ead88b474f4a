# A restarted surface asks the controller for the whole map at this step.

std_msgs/Header header
uint64 episode
uint32 step
