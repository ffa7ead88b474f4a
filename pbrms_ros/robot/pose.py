"""Where the robot is, and where it was when a sensor fired."""

import math
from collections import deque
from typing import Any, NamedTuple

from pbrms_ros.geometry import Pose, Twist, wrap

_DRIFT = 0.3  # The error of dead reckoning per second, as a share of the pose's jitter.
_JUMP = 5.0  # Deviations. A pose farther off than this is a relocalisation, and is taken whole.
_HINDSIGHT = 0.5  # Seconds. The oldest twist that is kept says nothing of earlier times.


class Odometry(NamedTuple):
    stamp: float
    pose: Pose
    twist: Twist


def yaw_of(quaternion: Any) -> float:
    x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


class PoseTrack:
    """Smooths odometry with its own twist (a Kalman filter), and corrects it by a localiser."""

    def __init__(self, jitter: float, heading_jitter: float) -> None:
        self._jitter = jitter, heading_jitter
        self._variance = math.inf  # Of the estimate, in units of the jitter's.
        self._history: deque[Odometry] = deque(maxlen=200)
        self._correction = Pose()
        self.localised = False  # Whether a localiser has corrected it.
        self._early: tuple[float, Pose] | None = None  # A localiser's pose that awaits odometry.

    def add(self, odometry: Odometry) -> None:
        stamp, pose, twist = odometry
        if self._history and stamp < self._history[-1].stamp:
            self._history.clear()  # The clock was set back.
        if self._history:
            last = self._history[-1]
            expected = last.pose.after(twist, stamp - last.stamp)
            errors = pose.at - expected.at, wrap(pose.yaw - expected.yaw)
            self._variance += _DRIFT**2 * (stamp - last.stamp)
            gain = 1 - 1 / (self._variance + 1)
            self._variance = gain
            along, around = (
                gain if abs(error) < _JUMP * jitter else 1.0
                for error, jitter in zip(errors, self._jitter, strict=True)
            )
            pose = Pose(expected.at + along * errors[0], wrap(expected.yaw + around * errors[1]))
        else:
            self._variance = 1.0
        self._history.append(Odometry(stamp, pose, twist))
        if self._early:
            self.correct(*self._early)

    def correct(self, stamp: float, located: Pose) -> None:
        """Takes a localiser's pose."""
        self._early = None if self._history else (stamp, located)
        if self._history:
            self._correction = located.then(self.reckoned(stamp).inverse())
            self.localised = True

    @property
    def has_begun(self) -> bool:
        return bool(self._history)

    @property
    def twist(self) -> Twist:
        return self._history[-1].twist

    def at(self, stamp: float) -> Pose:
        return self._correction.then(self.reckoned(stamp))

    def reckoned(self, stamp: float) -> Pose:
        """By odometry alone."""
        nearest = self._history[-1]
        for earlier in reversed(self._history):
            if earlier.stamp < stamp:
                break
            nearest = earlier
        if stamp == nearest.stamp:
            return nearest.pose
        return nearest.pose.after(nearest.twist, max(stamp - nearest.stamp, -_HINDSIGHT))
