# What the agent must know of a robot, in metres, radians and seconds.

float64 radius
float64 max_speed
float64 max_turn_rate
float64 detector_range
float64 detector_fov
# The chance that one look misses a person in view.
float64 missed_detections
# Made up per look, per square metre in view.
float64 false_detections
# Without them, a skill that succeeds has only marked its person.
bool has_skills true
