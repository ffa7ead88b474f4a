# The senses of a robot that drives, in metres, radians and seconds.

uint8 NO_RESULT=0
uint8 SUCCEEDED=1
uint8 FAILED=2

float64 time
Body body
PlanarPose odometry
float64 speed
float64 turn_rate
# The localiser's pose, if there is a localiser.
PlanarPose[<=1] located
Lidar lidar
# Empty if the detector has said nothing since the last reading.
Look[<=1] look
# Of a skill that has ended since the last reading.
uint8 skill_result
# Of the battery, if that is known.
float64[<=1] seconds_left
GivenMap[<=1] given_map

bool skill_running
# A navigator such as Nav2 drives, in place of the policy.
bool navigating
# It has given up on the target since the last reading.
bool navigation_failed
