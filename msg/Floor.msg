# The ground that a robot could reach, as far as it knows. The risk is for this ground.

float64 reachable_m2
float64 searched_m2
# False if it had only odometry.
bool localised
