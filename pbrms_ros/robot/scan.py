"""One sweep of a lidar, read as REP 117 says."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.robot.pose import Points, Pose, wrap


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

    def distances(self) -> NDArray[np.float64]:
        """+inf is nothing within range, and -inf is something too near to measure. NaN, and any
        number outside the limits, says nothing."""
        ranges = self.ranges.astype(float)
        measured = (ranges >= self.range_min) & (ranges <= self.range_max)
        return np.where(measured | np.isinf(ranges), np.maximum(ranges, self.range_min), np.nan)


class Sweep:
    """A scan, placed on the map by where the lidar was at its first beam and at its last."""

    def __init__(self, scan: Scan, first: Pose, last: Pose | None = None) -> None:
        last, gaps = last or first, max(len(scan.ranges) - 1, 1)
        self.scan, self.lidar = scan, Pose((first.at + last.at) / 2, first.yaw)
        self._spacing = scan.angle_increment + wrap(last.yaw - first.yaw) / gaps
        distances = scan.distances()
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
