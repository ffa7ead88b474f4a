"""What the loop's messages carry for a robot that drives, in metres, radians and seconds."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.geometry import Points, Pose, Twist

PERIOD_S = 0.2  # From one of the robot's decisions to the next.
BEARINGS = 360  # Of Reading.ranges: one for each degree, from straight behind, anticlockwise.
MAX_RANGE_M = 12.0  # Farther than this, a scan is not used.
MAX_RADIUS_M = 1.0
MAX_MAP_PIXELS = 40_000_000
MAX_MAP_SIDE_M = 500.0

# The policy's input.
DRIVING_INPUTS = (
    "bearing",  # Of the best way to set off, as a share of a half turn.
    "fine_bearing",  # The same, as a share of what the robot can turn in two periods.
    "turn",  # The turn rate, as a share of the limit.
    "speed",  # As a share of the limit.
    "distance",  # Along the best way, as a share of what the robot can drive in five periods.
    "free_on_way",  # How far it could drive that way without touching, in the same unit.
    "free_ahead",
    "free_far_right",
    "free_right",
    "free_near_right",
    "free_near_left",
    "free_left",
    "free_far_left",
)


def no_points() -> Points:
    return np.empty(0, np.complex128)


@dataclass(frozen=True, slots=True)
class Body:
    """What the stages must know of the robot."""

    radius: float
    max_speed: float
    max_turn_rate: float
    detector_range: float
    detector_fov: float  # In radians.
    missed_detections: float  # The chance that one look misses a person in view.
    false_detections: float  # Made up per look, per m² in view.
    has_skills: bool = True  # Without them, a skill that succeeds has only marked its person.

    def check(self) -> None:
        """Raises ValueError if the stages cannot serve such a robot."""
        if not 0 <= self.radius <= MAX_RADIUS_M:
            raise ValueError(
                f"robot_radius: a robot that drives may have {MAX_RADIUS_M:g} m at most"
            )
        positive = self.max_speed, self.max_turn_rate, self.detector_range, self.detector_fov
        if min(positive) <= 0 or not 0 <= self.missed_detections < 1:
            raise ValueError("an impossible speed, turn rate or detector")


@dataclass(frozen=True, slots=True)
class GivenMap:
    """A nav_msgs/OccupancyGrid in the localiser's frame. Row 0 is at the origin."""

    resolution: float
    origin: Pose
    values: NDArray[np.int8]  # From 0 for free to 100 for occupied, or -1 for unknown.

    def check(self) -> None:
        """Raises ValueError if it passes a limit."""
        if self.values.ndim != 2 or not 0 < self.values.size <= MAX_MAP_PIXELS:
            raise ValueError(f"should have two dimensions, and 1 to {MAX_MAP_PIXELS:,} values")
        if not 0 < self.resolution * max(self.values.shape) <= MAX_MAP_SIDE_M:
            raise ValueError(f"should be over 0 and at most {MAX_MAP_SIDE_M:g} m across")


@dataclass(frozen=True, slots=True)
class Lidar:
    """One scan, in the robot's frame."""

    origin: complex
    hits: Points
    # By bearing: how far the way is clear, or 0 where the lidar says nothing.
    ranges: NDArray[np.float32]
    # False where a silent beam is only presumed to be clear. Such a beam erases nothing.
    measured: NDArray[np.bool_]
    # Where something dark may stand, since beams that should have come back did not.
    shadows: Points = field(default_factory=no_points)


@dataclass(frozen=True, slots=True)
class Look:
    """One message of the detector."""

    pose: Pose  # Of the robot when it looked, from where the robot is now.
    points: Points  # From that pose.
    tiles: NDArray[np.int32]  # The tile code of each point.


@dataclass(frozen=True, slots=True)
class Reading:
    time: float
    body: Body
    odometry: Pose
    twist: Twist
    located: Pose | None  # The localiser's pose, if there is a localiser.
    lidar: Lidar
    look: Look | None = None  # None if the detector has said nothing since the last reading.
    skill_result: bool | None = None  # Of a skill that has ended since then.
    seconds_left: float = math.inf  # Of the battery.
    given_map: GivenMap | None = None
    skill_running: bool = False
    navigating: bool = False  # A navigator such as Nav2 drives, in place of the policy.
    navigation_failed: bool = False  # It has given up on the target since the last reading.


@dataclass(frozen=True, slots=True)
class Steering:
    body: Body
    pose: Pose  # In the frame of the belief's cells.
    twist: Twist
    obstacles: Points  # Those near the robot, in its own frame.
    facing: float | None  # The yaw to have at the target, if any.
    on_the_spot: bool  # The target is only to turn.
    subject: complex | None = None  # Where the person is whom the task concerns.
