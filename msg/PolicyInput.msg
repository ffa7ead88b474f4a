# What a primitive acts on, and what the last primitive learns from.

std_msgs/Header header
uint64 episode
uint32 step
uint32 mission_checksum

string primitive
# For the last action. NaN at the one step after a surface restarts.
float64 reward
bool completed

# Layers, rows and columns around the agent, with its heading up; or a driving robot's vector.
float32[] crop
# The crop from here toward the last step's target.
float32[] bootstrap
