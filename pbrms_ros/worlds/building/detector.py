"""A person detector that looks ahead, and the floor that it has had in view."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.worlds.building import pixels
from pbrms_ros.worlds.building.body import Pose
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.people import Crowd
from pbrms_ros.worlds.building.settings import BuildingSettings

NOISE_M = 0.1
_SAMPLE_EVERY_M = 0.2


class Detector:
    """Walls and furniture hide a person from it. Other people do not."""

    def __init__(
        self, ground: Ground, settings: BuildingSettings, rng: np.random.Generator
    ) -> None:
        self._ground = ground
        self._settings = settings
        self._rng = rng
        self._half_view_rad = math.radians(settings.detector_fov) / 2

    def look(self, pose: Pose, crowd: Crowd) -> list[tuple[float, float, str]]:
        """The detections, in the robot's frame."""
        settings = self._settings
        rng = self._rng
        found = []
        for index in crowd.near(pose.at, settings.detector_range):
            at = complex(crowd.places[index])
            if self._in_view(pose, at) and rng.random() >= settings.missed_detections:
                found.append(pose.local(at) + complex(*rng.normal(0, NOISE_M, 2)))
        if rng.random() < settings.false_detections:
            bearing = rng.uniform(-self._half_view_rad, self._half_view_rad)
            away_m = settings.detector_range * math.sqrt(rng.random())
            at = pose.at + cmath.rect(away_m, pose.yaw + bearing)
            if self._in_view(pose, at):
                found.append(pose.local(at))
        return [(point.real, point.imag, "person") for point in found]

    def _in_view(self, pose: Pose, at: complex) -> bool:
        bearing = cmath.phase(pose.local(at))
        return abs(bearing) <= self._half_view_rad and self._ground.in_sight(pose.at, at)


class SeenFloor:
    """Samples the reachable floor, and crosses off what the detector has a line of sight to."""

    def __init__(
        self, ground: Ground, reachable: NDArray[np.bool_], settings: BuildingSettings
    ) -> None:
        self._ground = ground
        self._range_m = settings.detector_range
        self._half_view_rad = math.radians(settings.detector_fov) / 2
        self._stride = max(round(_SAMPLE_EVERY_M / ground.pixel_m), 1)
        if not reachable[:: self._stride, :: self._stride].any():
            self._stride = 1
        self._unseen = reachable[:: self._stride, :: self._stride].copy()
        self._samples = int(self._unseen.sum())
        self._seen = 0

    @property
    def share(self) -> float:
        return self._seen / self._samples

    def look(self, pose: Pose) -> None:
        ground = self._ground
        eye = ground.in_pixels(pose.at)
        gaze = cmath.rect(self._range_m, pose.yaw) * ground.pixels_per_m
        self._seen += pixels.cross_off_seen(
            self._unseen, ground.distance, self._stride, eye, gaze, self._half_view_rad
        )
