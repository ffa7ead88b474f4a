# What the operator has told the controller. It holds from this step on.

std_msgs/Header header
uint64 episode
uint32 step

bool aborted
# The accepted chance of leaving someone behind.
float64 risk
# 0 for none.
int64 step_budget
