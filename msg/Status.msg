# What the controller is doing, and why.

std_msgs/Header header
uint64 episode
uint32 step

# The active task, as in "chain.KEY", and the thing that it is about, if any.
string task
string instance
# In header.frame_id.
geometry_msgs/Point target
string why

# The task before it, what became of that, and when.
string last_task
string last_task_was
uint32 switched_at

# How many people are probably still to be helped.
float64 expected_left
# The accepted chance of leaving someone behind.
float64 risk
bool aborted
# Whether it is making no headway now, and how often that has happened in this episode.
bool stalled
uint32 stalls
