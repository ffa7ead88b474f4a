"""Tells a beam that hit nothing from one that failed. Many drivers report both as 0 or NaN.

A silent beam is presumed to be clear unless it should have hit something that was seen there, or
has not been shown to work for a while. Something dark may then stand in its way.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.geometry import Points, Pose, wrap
from pbrms_ros.grids.kernel import Flags, kernel
from pbrms_ros.grids.types import Doubles, record
from pbrms_ros.readings import BEARINGS, MAX_RANGE_M, Lidar, no_points
from pbrms_ros.robot.scan import Sweep

STEP_RAD = math.tau / BEARINGS
DIRECTIONS = np.exp(1j * (np.arange(BEARINGS) * STEP_RAD - math.pi))
PROOF_LASTS_M = 3.0  # Of driving, since a beam last came back.
FADING_SHARE = 0.6  # Of the range. Silence beside a hit this far off is the lidar's limit.
EXPECTED_SHARE = 0.85  # Of the range. What was seen nearer than this must be seen again.
DARK_WIDTH_M = 0.2  # A dark thing is taken to be at least this wide, which says how near it is.
STRAY_BEAMS = 2  # So few silent ones side by side mean nothing, and so do those at a gap's edge.
SUDDEN_BEAMS = 10  # If so many fail at once, all the silent ones beside them must prove themselves.
MOST_REMEMBERED = 2000
AHEAD = slice(BEARINGS // 2 - 25, BEARINGS // 2 + 26)
COVERED_BEAMS = 15  # Of those ahead. With this many dead, the robot does not move.


class _Beams(NamedTuple):
    """By bearing."""

    distances: Doubles
    silent: Flags
    expected: Flags  # Something was seen there, and no beam has passed it since.
    was_silent: Flags  # In the scan before.
    was_expected: Flags
    unproven_m: Doubles  # Driven since the beam was last shown to work.


class Silence:
    def __init__(self, robot_radius: float) -> None:
        self._nearest_shadow_m = robot_radius + 0.03
        self._remembered = no_points()  # In the odometry's frame.
        self._unproven_m = np.full(BEARINGS, math.inf)
        self._silent = np.ones(BEARINGS, np.bool_)
        self._expected = np.zeros(BEARINGS, np.bool_)
        self._turned_rad = np.zeros(BEARINGS)  # Since each beam began to fail.
        self._odometry: Pose | None = None
        self._says_infinity = False  # Of a beam that hit nothing. Silence is then a failure.
        self.covered = False  # The lidar is blind ahead, and a turn has not helped.

    def read(self, sweep: Sweep, robot: Pose, odometry: Pose) -> Lidar:
        """`robot` is in the sweep's frame, and `odometry` is the same pose in the odometry's."""
        origin = (sweep.lidar.at - robot.at) / robot.facing
        hits = robot.inward(sweep.hits)
        hits = hits[np.abs(hits - origin) < MAX_RANGE_M]
        distances, fitted = sweep.by_bearing(robot.yaw, BEARINGS)
        silent = fitted & np.isnan(distances)
        was_silent, self._silent = self._silent, silent
        reach_m = min(sweep.scan.range_max, MAX_RANGE_M)
        turned = self._note_motion(odometry, silent)
        ranges = np.fmax(np.minimum(distances, reach_m), 0).astype(np.float32)
        self._says_infinity |= bool((distances == math.inf).any())
        if not silent.any():
            self._remembered = odometry.outward(hits)
            self._turned_rad[:] = 0
            self.covered = bool(np.count_nonzero(~fitted[AHEAD]) >= COVERED_BEAMS)
            return Lidar(origin, hits, ranges, fitted)

        if self._says_infinity:
            self._unproven_m[silent] = math.inf
        was_expected = self._expected & was_silent
        self._expected = self._expect(odometry, origin, hits, silent, reach_m)
        beams = _Beams(
            distances, silent, self._expected, was_silent, was_expected, self._unproven_m
        )
        clear, widths = _judge(beams, reach_m)
        ranges[clear] = reach_m
        failed = widths > 0
        if (np.abs(self._turned_rad[~silent]) > math.tau).any():
            self._turned_rad[:] = 0  # A dead beam is back, so the others get a new chance.
        self._turned_rad = (self._turned_rad + turned) * failed
        dead = np.abs(self._turned_rad) > math.tau
        self.covered = bool(np.count_nonzero((dead | ~fitted)[AHEAD]) >= COVERED_BEAMS)
        dead[AHEAD] = False  # Elsewhere they are the robot's own body, and no obstacle.
        dark = failed & ~dead
        shadows_m = np.maximum(DARK_WIDTH_M / widths[dark], self._nearest_shadow_m)
        return Lidar(origin, hits, ranges, fitted & ~silent, origin + DIRECTIONS[dark] * shadows_m)

    def _note_motion(self, odometry: Pose, silent: NDArray[np.bool_]) -> float:
        last, self._odometry = self._odometry or odometry, odometry
        self._unproven_m = np.where(silent, self._unproven_m + abs(odometry.at - last.at), 0)
        return wrap(odometry.yaw - last.yaw)

    def _expect(
        self, odometry: Pose, origin: complex, hits: Points, silent: NDArray[np.bool_], reach: float
    ) -> NDArray[np.bool_]:
        ways = odometry.inward(self._remembered) - origin
        bearings = np.round(np.angle(ways) / STEP_RAD + BEARINGS / 2).astype(int) % BEARINGS
        kept = silent[bearings] & (np.abs(ways) < EXPECTED_SHARE * reach)
        older = self._remembered[kept][:MOST_REMEMBERED]
        self._remembered = np.concatenate([odometry.outward(hits), older])
        return np.bincount(bearings[kept], minlength=BEARINGS) > 0


@kernel
def _judge(beams: Annotated[_Beams, record(_Beams)], reach_m: float) -> tuple[Flags, Doubles]:
    """Which silent beams are clear, and for each that failed, the angle of its failed sector."""
    clear = np.zeros(BEARINGS, np.bool_)
    failed = np.zeros(BEARINGS, np.bool_)
    for first in range(BEARINGS):
        if not beams.silent[first] or beams.silent[first - 1]:
            continue
        length = 1
        while beams.silent[(first + length) % BEARINGS]:
            length += 1
        if length <= STRAY_BEAMS:
            continue
        gap = (first + np.arange(length)) % BEARINGS
        inner = gap[STRAY_BEAMS : length - STRAY_BEAMS]
        failed[inner] = beams.expected[inner]
        # A wall that runs into the gap is being swallowed, even by beams that were silent before.
        swallows = len(inner) > 0 and (failed[inner[0]] or failed[inner[-1]])
        known = beams.was_expected if swallows else beams.was_silent
        if (failed[inner] & ~known[inner]).sum() >= SUDDEN_BEAMS:
            beams.unproven_m[gap] = np.inf
        if len(inner) and 3 * failed[inner].sum() >= len(inner):
            failed[gap] = True
            continue
        before, after = beams.distances[first - 1], beams.distances[(first + length) % BEARINGS]
        fades = before > FADING_SHARE * reach_m or after > FADING_SHARE * reach_m
        for beam in gap:
            if fades and beams.unproven_m[beam] <= PROOF_LASTS_M:
                beams.unproven_m[beam] = 0
            failed[beam] |= beams.unproven_m[beam] > PROOF_LASTS_M
            clear[beam] = not failed[beam]
    widths = np.zeros(BEARINGS)
    for first in range(BEARINGS):
        if failed[first] and not failed[first - 1]:
            length = 1
            while failed[(first + length) % BEARINGS]:
                length += 1
            widths[(first + np.arange(length)) % BEARINGS] = length * STEP_RAD
    return clear, widths
