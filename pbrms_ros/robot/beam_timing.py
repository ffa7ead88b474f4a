"""Learns when a lidar really measures each beam.

A LaserScan says that beam 0 came at its stamp, and the others after it. But TurtleBot 3's lidar
and RPLIDARs fill `ranges` against the order of measuring, some drivers stamp the end of the sweep,
and simulators measure all beams at once. In a turn, the wrong reading bends every wall. So scans
from the first turns are laid on one from just before, under each reading, and the best is kept.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from pbrms_ros.geometry import Pose, wrap
from pbrms_ros.robot.pose import PoseTrack
from pbrms_ros.robot.scan import Scan, Sweep

STRAIGHT_RAD = 0.01  # With less of a turn in one sweep, all readings agree.
TELLING_RAD = 0.06
COMPARABLE_M = 0.5  # Scans from farther apart, or
COMPARABLE_S = 3.0  # longer apart, differ for other reasons.
LEAST_HITS = 30
MISFIT_M = 0.15  # A hit that is farther from the earlier scan counts as this far.
CLEARLY_BETTER = 0.75  # Another reading is taken up at this share of the stated one's misfit.
TRIALS = 20


class Timing(NamedTuple):
    """When the first and the last of `ranges` were measured, in sweeps after the stamp."""

    first: float
    last: float

    def applied(self, scan: Scan) -> Scan:
        sweep_s = scan.last_stamp - scan.stamp
        return replace(
            scan,
            stamp=scan.stamp + self.first * sweep_s,
            time_increment=scan.time_increment * (self.last - self.first),
        )


AS_STATED = Timing(0, 1)
TIMINGS = (AS_STATED, Timing(1, 0), Timing(-1, 0), Timing(0, -1), Timing(0, 0))


class BeamTiming:
    def __init__(self, track: PoseTrack) -> None:
        self._track = track
        self.timing = AS_STATED
        self._misfits = np.zeros(len(TIMINGS))
        self._trials = 0
        self._straight: Sweep | None = None  # The last one with no turn, by odometry.

    def corrected(self, scan: Scan, mount: Pose) -> Scan:
        if scan.time_increment and self._trials < TRIALS and self._track.has_begun:
            self._learn(scan, mount)
        return scan if self.timing is AS_STATED else self.timing.applied(scan)

    def _learn(self, scan: Scan, mount: Pose) -> None:
        sweep_s = scan.last_stamp - scan.stamp
        before, robot, after = (self._track.reckoned(scan.stamp + n * sweep_s) for n in (-1, 0, 1))
        turn_rad = max(abs(wrap(robot.yaw - before.yaw)), abs(wrap(after.yaw - robot.yaw)))
        straight = self._straight
        if turn_rad < STRAIGHT_RAD:
            self._straight = self._placed(self.timing.applied(scan), mount)
        elif (
            turn_rad > TELLING_RAD
            and straight
            and abs(scan.stamp - straight.scan.stamp) < COMPARABLE_S
            and abs(robot.at - straight.lidar.at) < COMPARABLE_M + abs(mount.at)
        ):
            self._try_each(scan, mount, straight)

    def _try_each(self, scan: Scan, mount: Pose, straight: Sweep) -> None:
        readings = [self._placed(timing.applied(scan), mount).hits for timing in TIMINGS]
        if min(len(readings[0]), len(straight.hits)) < LEAST_HITS:
            return
        walls = KDTree(straight.hits.view(float).reshape(-1, 2))
        for index, hits in enumerate(readings):
            distances, _ = walls.query(hits.view(float).reshape(-1, 2))
            self._misfits[index] += np.minimum(distances, MISFIT_M).mean()
        self._trials += 1
        clearly = self._misfits.min() < CLEARLY_BETTER * self._misfits[0]
        self.timing = TIMINGS[self._misfits.argmin()] if clearly else AS_STATED

    def _placed(self, scan: Scan, mount: Pose) -> Sweep:
        ends = (self._track.reckoned(stamp).then(mount) for stamp in (scan.stamp, scan.last_stamp))
        return Sweep(scan, *ends)
