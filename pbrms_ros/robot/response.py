"""Notices when a robot is told to move and does not."""

from pbrms_ros.geometry import Pose, wrap

MOVED_M = 0.02
TURNED_RAD = 0.05
LONGEST_TICK_S = 0.5


class Response:
    def __init__(self) -> None:
        self.ignored_s = 0.0  # For which it was told to move, since it last did.
        self._pose = Pose()
        self._time_s = 0.0

    def watch(self, now: float, told_to_move: bool, odometry: Pose) -> None:
        tick_s = min(max(now - self._time_s, 0), LONGEST_TICK_S)
        self._time_s = now
        turned_rad = abs(wrap(odometry.yaw - self._pose.yaw))
        if abs(odometry.at - self._pose.at) > MOVED_M or turned_rad > TURNED_RAD:
            self._pose = odometry
            self.ignored_s = 0.0
        elif told_to_move:
            self.ignored_s += tick_s
