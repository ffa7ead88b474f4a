# In metres and radians (REP 103).

float64 x
float64 y
float64 yaw
