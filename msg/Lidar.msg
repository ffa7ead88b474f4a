# One scan, in metres in the robot's frame.

float64 origin_x
float64 origin_y
float64[] hits_x
float64[] hits_y
# For each degree, anticlockwise from straight behind: how far the way is clear, or 0 if unknown.
float32[360] ranges
# For each degree: 0 where a silent beam is only presumed to be clear, else 1.
uint8[360] measured
# Where something dark may stand, since beams that should have come back did not.
float64[] shadows_x
float64[] shadows_y
