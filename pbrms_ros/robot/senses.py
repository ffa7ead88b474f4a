"""The latest of each input, and whether it is fresh enough to move on."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pbrms_ros.geometry import Pose
from pbrms_ros.messages import NO_ID
from pbrms_ros.readings import GivenMap
from pbrms_ros.robot.pose import Odometry, PoseTrack
from pbrms_ros.robot.scan import Scan, Sweep
from pbrms_ros.robot.settings import RobotSettings


class Detection(NamedTuple):
    at: complex  # In the robot's frame.
    tile: int
    id: int = NO_ID


class Senses:
    """Each `take_` method gets the time of arrival too, so that a stamp from the future cannot
    keep a dead sensor fresh. What was sensed before `since` is ignored."""

    def __init__(self, settings: RobotSettings, since: float = -math.inf) -> None:
        self.since = since
        self.track = PoseTrack(settings.pose_noise, math.radians(settings.heading_noise))
        self.detections: deque[tuple[float, Sequence[Detection]]] = deque(maxlen=10)
        self.given_map: GivenMap | None = None
        self._mount = Pose(complex(settings.lidar_x, settings.lidar_y), settings.lidar_yaw)
        self._timeouts = {
            "scan": settings.sensor_timeout,
            "odom": settings.sensor_timeout,
            "detections": settings.detection_timeout,
        } | ({"localised_pose": settings.localiser_timeout} if settings.localiser_timeout else {})
        self._heard: dict[str, float] = {}

    def take_scan(self, now: float, scan: Scan) -> None:
        newest = max(scan.stamp, scan.last_stamp)
        if not np.isnan(scan.distances()).all() and self._hear("scan", now, newest):
            self._scan = scan

    def take_odometry(self, now: float, odometry: Odometry) -> None:
        if self._hear("odom", now, odometry.stamp):
            self.track.add(odometry)

    def take_location(self, now: float, stamp: float, pose: Pose) -> None:
        if "localised_pose" not in self._timeouts or self._hear("localised_pose", now, stamp):
            self.track.correct(stamp, pose)

    def take_detections(self, now: float, stamp: float, detections: Sequence[Detection]) -> None:
        if self._hear("detections", now, stamp):
            self.detections.append((stamp, detections))

    def stale(self, now: float) -> list[str]:
        return [
            name
            for name, timeout in self._timeouts.items()
            if abs(now - self._heard.get(name, -math.inf)) > timeout
        ]

    def sweep(self) -> Sweep:
        stamps = self._scan.stamp, self._scan.last_stamp
        return Sweep(self._scan, *(self.track.at(stamp).then(self._mount) for stamp in stamps))

    def _hear(self, name: str, now: float, stamp: float) -> bool:
        """Refuses one from another clock, or older than the last unless time was set back."""
        last, timeout = self._heard.get(name, -math.inf), self._timeouts[name]
        if not self.since <= stamp <= now + timeout or stamp < last <= now:
            return False
        self._heard[name] = min(stamp, now)
        return True
