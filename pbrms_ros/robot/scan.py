"""One sweep of a lidar, read as REP 117 says."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.geometry import Points, Pose, wrap

MAX_SWEEP_SECONDS = 1.0


@dataclass(frozen=True)
class Scan:
    """The fields of a sensor_msgs/LaserScan."""

    stamp: float  # Of the first beam.
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    ranges: NDArray[np.floating]
    time_increment: float = 0.0

    @property
    def last_stamp(self) -> float:
        return self.stamp + self.time_increment * (len(self.ranges) - 1)

    def check(self) -> None:
        """Raises ValueError if no lidar could have sent it."""
        in_range = 0 <= self.range_min < self.range_max and math.isfinite(self.angle_min)
        if not (in_range and 1e-6 < abs(self.angle_increment) < 1):
            raise ValueError("an impossible angle_min, angle_increment, range_min or range_max")
        if not abs(self.time_increment) * len(self.ranges) <= MAX_SWEEP_SECONDS:
            raise ValueError(f"by its time_increment, one sweep takes over {MAX_SWEEP_SECONDS:g} s")

    def distances(self) -> NDArray[np.float64]:
        """+inf is nothing within range, and -inf is something too near to measure. NaN, 0 and
        any number outside the limits say nothing."""
        ranges = self.ranges.astype(float)
        measured = (ranges >= self.range_min) & (ranges <= self.range_max) & (ranges > 0)
        nearest = max(self.range_min, 0.01)  # A hit needs a direction.
        return np.where(measured | np.isinf(ranges), np.maximum(ranges, nearest), np.nan)


class Sweep:
    """A scan, placed on the map by where the lidar was at its first beam and at its last."""

    def __init__(self, scan: Scan, first: Pose, last: Pose | None = None) -> None:
        last, gaps = last or first, max(len(scan.ranges) - 1, 1)
        self.scan, self.lidar = scan, Pose((first.at + last.at) / 2, first.yaw)
        self._spacing = scan.angle_increment + wrap(last.yaw - first.yaw) / gaps
        self._distances = distances = scan.distances()
        beams = np.flatnonzero(np.isfinite(distances))
        angles = scan.angle_min + self._spacing * beams
        ends = np.exp(1j * angles).astype(complex) * distances[beams]
        self.hits = first.outward(ends) + (last.at - first.at) * beams / gaps
        # The last element stands for every direction that the lidar does not cover.
        self._open = np.append(np.where(scan.ranges == -np.inf, 0, distances), np.nan)
        self._open = self._open.clip(max=scan.range_max)

    def reaches(self, points: Points) -> NDArray[np.bool_]:
        """Whether the beams to either side of each point got as far. One may have failed."""
        scan, local = self.scan, self.lidar.inward(points)
        turn = math.tau / abs(self._spacing)  # In beams.
        beam = ((np.angle(local) - scan.angle_min) / self._spacing % turn).astype(int)
        either = np.stack([beam, np.where(beam + 1.5 > turn, 0, beam + 1)])
        free = self._open[either.clip(max=len(scan.ranges))]
        return np.fmin(*free) >= np.abs(local)

    def by_bearing(self, yaw: float, count: int) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """The distance in each of `count` sectors around the lidar, from behind that yaw, and
        whether the lidar has a beam for it. The nearest hit in a sector counts."""
        step, beams = math.tau / count, len(self._distances)
        first = self.lidar.yaw + self.scan.angle_min - yaw + math.pi
        turn = math.tau / abs(self._spacing)  # In beams.
        nearest = (((np.arange(count) * step - first) / self._spacing + 0.5) % turn).astype(int)
        # A lidar that goes all the way round may leave a gap of less than two beams.
        fitted = nearest < (beams if turn > beams + 2 else math.inf)
        distances = np.where(fitted, self._distances[nearest.clip(max=beams - 1)], np.nan)
        if abs(self._spacing) < 0.9 * step:
            sectors = np.round((first + self._spacing * np.arange(beams)) / step).astype(int)
            np.fmin.at(distances, sectors % count, self._distances)
        return distances, fitted
