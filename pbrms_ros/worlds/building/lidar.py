"""A lidar at the robot's centre, which sees walls, furniture and people."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import kernel
from pbrms_ros.worlds.building import pixels
from pbrms_ros.worlds.building.body import Pose
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.people import PERSON_RADIUS_M, Crowd
from pbrms_ros.worlds.building.pixels import Lengths, Points
from pbrms_ros.worlds.building.settings import BuildingSettings

BEAMS = 360
RANGE_M = 8.0
NOISE_M = 0.01
_WAYS = np.exp(1j * np.linspace(-math.pi, math.pi, BEAMS, endpoint=False))
_NO_RETURN = {"inf": math.inf, "nan": math.nan, "zero": 0.0}


@dataclass(frozen=True, eq=False)
class Scan:
    """With the names and units of a sensor_msgs/LaserScan."""

    ranges: NDArray[np.float32]
    angle_min: float = -math.pi
    angle_increment: float = math.tau / BEAMS
    time_increment: float = 0.0
    range_min: float = 0.02
    range_max: float = RANGE_M


class Lidar:
    def __init__(
        self, ground: Ground, settings: BuildingSettings, rng: np.random.Generator
    ) -> None:
        self._ground = ground
        self._rng = rng
        self._failing_share = settings.failed_beams
        self._no_return = _NO_RETURN[settings.no_return]
        self._failure = 0.0 if settings.no_return == "zero" else math.nan

    def scan(self, pose: Pose, crowd: Crowd) -> Scan:
        ground = self._ground
        start = ground.in_pixels(pose.at)
        ways = _WAYS * cmath.rect(1, pose.yaw + cmath.phase(ground.pixels_per_m))
        lengths = pixels.cast_rays(ground.distance, start, ways, RANGE_M / ground.pixel_m)
        ranges_m = lengths * ground.pixel_m
        near = crowd.near(pose.at, RANGE_M + PERSON_RADIUS_M)
        if len(near):
            people = (crowd.places[near] - pose.at) * cmath.rect(1, -pose.yaw)
            _stop_at_people(ranges_m, _WAYS, people)
        readings = ranges_m + self._rng.normal(0, NOISE_M, BEAMS)
        readings[readings > RANGE_M] = self._no_return
        if ground.dark is not None:
            on_wall = np.flatnonzero(np.isfinite(lengths) & (ranges_m == lengths * ground.pixel_m))
            hits = start + ways[on_wall] * lengths[on_wall]
            on_dark = ground.dark[hits.imag.astype(int), hits.real.astype(int)]
            readings[on_wall[on_dark]] = self._failure
        if self._failing_share:
            readings[self._rng.random(BEAMS) < self._failing_share] = self._failure
        return Scan(readings.astype(np.float32))


@kernel
def _stop_at_people(ranges_m: Lengths, ways: Points, people: Points) -> None:
    """Shortens the beams that meet a person. Ways and people are in the robot's frame."""
    for person in people:
        for beam in range(len(ways)):
            local = person * ways[beam].conjugate()
            if local.real > 0 and abs(local.imag) < PERSON_RADIUS_M:
                half_chord_m = math.sqrt(PERSON_RADIUS_M**2 - local.imag**2)
                ranges_m[beam] = min(ranges_m[beam], local.real - half_chord_m)
