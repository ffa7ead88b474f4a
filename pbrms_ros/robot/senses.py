"""The latest of each input, and whether it is fresh enough to move on."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pbrms_ros.geometry import Pose
from pbrms_ros.messages import NO_ID
from pbrms_ros.readings import GivenMap
from pbrms_ros.robot.battery import Battery
from pbrms_ros.robot.beam_timing import BeamTiming
from pbrms_ros.robot.pose import Odometry, PoseTrack
from pbrms_ros.robot.scan import Scan, Sweep
from pbrms_ros.robot.settings import RobotSettings

ARRIVING_S = 2.0  # An input whose stamp has changed within this time is still arriving.


class Detection(NamedTuple):
    at: complex  # In the robot's frame.
    tile: int
    id: int = NO_ID


class Arrival(NamedTuple):
    now: float
    stamp: float


class Senses:
    """Each `take_` method gets the time of arrival too, so that a stamp from the future cannot
    keep a dead sensor fresh. What was sensed before `since` is ignored."""

    def __init__(self, settings: RobotSettings, since: float = -math.inf) -> None:
        self.since = since
        self.track = PoseTrack(settings.pose_noise, math.radians(settings.heading_noise))
        self.beams = BeamTiming(self.track)
        self.battery = Battery(settings.battery_life, settings.battery_reserve)
        self.detections: deque[tuple[float, Sequence[Detection]]] = deque(maxlen=10)
        self.given_map: GivenMap | None = None
        self._mount = Pose(complex(settings.lidar_x, settings.lidar_y), settings.lidar_yaw)
        self._timeouts = {
            "scan": settings.sensor_timeout,
            "odom": settings.sensor_timeout,
            "detections": settings.detection_timeout,
        } | ({"localised_pose": settings.localiser_timeout} if settings.localiser_timeout else {})
        self._heard: dict[str, float] = {}
        self._arrivals: dict[str, Arrival] = {}  # The last of each, even if it was refused.

    def take_scan(self, now: float, scan: Scan, mount: Pose | None = None) -> None:
        """`mount` is the lidar's pose on the robot, in place of that in the settings."""
        newest = max(scan.stamp, scan.last_stamp)
        if not np.isnan(scan.distances()).all() and self._hear("scan", now, newest):
            self._mount = mount or self._mount
            self._scan = self.beams.corrected(scan, self._mount)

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

    def skew_s(self, name: str, now: float) -> float | None:
        """How far ahead an input is stamped, if it arrives and that is why it is stale."""
        arrival = self._arrivals.get(name)
        if not arrival or now > arrival.now + ARRIVING_S:
            return None
        skew_s = arrival.stamp - arrival.now
        return skew_s if abs(skew_s) > self._timeouts[name] else None

    def sweep(self) -> Sweep:
        stamps = self._scan.stamp, self._scan.last_stamp
        return Sweep(self._scan, *(self.track.at(stamp).then(self._mount) for stamp in stamps))

    def _hear(self, name: str, now: float, stamp: float) -> bool:
        """Refuses one from another clock, or older than the last unless time was set back."""
        arrival = self._arrivals.get(name)
        if arrival is None or arrival.stamp != stamp:
            self._arrivals[name] = Arrival(now, stamp)
        last, timeout = self._heard.get(name, -math.inf), self._timeouts[name]
        if not self.since <= stamp <= now + timeout or stamp < last <= now:
            return False
        self._heard[name] = min(stamp, now)
        return True
