# The mission report, from the agent's belief alone. Positions are in header.frame_id.

std_msgs/Header header
uint64 episode
uint32 step

string headline
# Why this is only the report so far, as in "under way" or "interrupted". Empty at the end.
string unfinished
bool aborted
# The chance that anyone is left.
float64 risk
float64 expected_left
uint32 found
uint32 helped

Person[] people
Lock[] locked
# These two are a robot's.
Floor[<=1] floor
Opening[] openings
