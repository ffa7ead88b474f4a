"""Keeps the robot's pose true to its own map.

A localiser's pose strays and jumps back. Drawn by it, a wall would stand twice and close its own
door. So each scan is matched to the map, from where the odometry puts it. The localiser gives
the frame, bounds the slow drift, and finds the robot again if it is carried off.
"""

import math

import numpy as np

from pbrms_ros.belief.metric.aligning import Alignment
from pbrms_ros.belief.metric.ground import CELL_M, Ground, KernelLayers
from pbrms_ros.geometry import Points, Pose, wrap
from pbrms_ros.grids.kernel import kernel
from pbrms_ros.grids.types import Point, PointArray
from pbrms_ros.readings import MAX_RANGE_M, Reading
from pbrms_ros.snapshots import Stateful

ROUNDS = 3
MOST_HITS = 200  # Of a scan, that are matched.
NOISE_CELLS = 0.3  # A hit that is farther than this from its wall counts for less and less.
ODOMETRY_WEIGHT = 4.0  # In hits. It decides along a corridor whose walls say nothing.
# Shares of the hits that lie on the map's obstacles.
GOOD_FIT = 0.6
BAD_FIT = 0.35
# While it differs from the localiser by more than this, each scan is drawn a little toward it.
AGREED_M = 0.5
AGREED_RAD = math.radians(1.2)
NUDGE_M = 0.01
NUDGE_RAD = math.radians(0.1)
# Those nudges keep the map's own drift below this. So a localiser that stays farther off has
# shifted its frame, as it does when it closes a loop, rightly or wrongly.
DISPUTED_M = 0.7
PATIENCE_M = 1.0  # Of driving.
# The frame is left as it is, until the best one is this far from it.
STEADY_M = 0.05
STEADY_RAD = math.radians(0.2)
# Past this, nothing that the localiser said before counts.
REFRAMED_M = 2.0
REFRAMED_RAD = math.radians(15)
# With no localiser, the pose is given up after this far, or this far with scans that do not fit.
TRUSTED_M = 800.0
TRUSTED_UNMATCHED_M = 3.0


class Locator(Stateful):
    pose: Pose  # In the ground's frame.
    anchor: Pose  # The ground's frame in the localiser's.
    odometry: Pose | None  # At the last reading.
    localised: bool  # Whether a localiser has ever spoken.
    travelled_m: float
    unmatched_m: float  # Driven while the scans did not fit the map.
    alignment: Alignment
    disputed_m: float  # Driven since the localiser was last near the pose.

    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self.pose = Pose()
        self.anchor = Pose()
        self.odometry = None
        self.localised = False
        self.travelled_m = 0.0
        self.unmatched_m = 0.0
        self.alignment = Alignment()
        self.disputed_m = 0.0

    @property
    def doubt(self) -> float:
        """From 0 for a pose that a localiser vouches for, to 1 for one that is lost."""
        if self.localised:
            return 0.0
        return min(self.travelled_m / TRUSTED_M + self.unmatched_m / TRUSTED_UNMATCHED_M, 1.0)

    def update(self, reading: Reading) -> None:
        if self.odometry is None:
            self.anchor = reading.odometry
        step = (self.odometry or reading.odometry).inverse().then(reading.odometry)
        self.odometry = reading.odometry
        self.travelled_m += abs(step.at)
        self.pose, fit = self._match(self.pose.then(step), reading.lidar.hits)
        if fit < BAD_FIT and len(reading.lidar.hits):
            self.unmatched_m += abs(step.at)
        if reading.located:
            self._heed(reading.located, reading.lidar.hits, fit, abs(step.at))

    def _heed(self, located: Pose, hits: Points, fit: float, driven_m: float) -> None:
        told = self.anchor.inverse().then(located)
        shift, turn = told.at - self.pose.at, wrap(told.yaw - self.pose.yaw)
        if self.localised and fit < BAD_FIT and self._is_mapped(told.at):
            there, fit_there = self._match(told, hits)
            if fit_there > GOOD_FIT:
                self.pose = there
                return
        if not self.localised or abs(shift) > REFRAMED_M or abs(turn) > REFRAMED_RAD:
            self.alignment.begin(self.pose, located)
            self.anchor = self.alignment.frame
            self.localised = True
        elif driven_m > 0.01:
            self._align(located, driven_m)
            if abs(shift) <= DISPUTED_M:
                nudge = NUDGE_M * shift / abs(shift) if abs(shift) > AGREED_M else 0
                twist = math.copysign(NUDGE_RAD, turn) if abs(turn) > AGREED_RAD else 0
                self.pose = Pose(self.pose.at + nudge, self.pose.yaw + twist)

    def _align(self, located: Pose, driven_m: float) -> None:
        gap = located.at - self.anchor.then(self.pose).at
        self.disputed_m = self.disputed_m + driven_m if abs(gap) > DISPUTED_M else 0.0
        if not self.disputed_m:
            self.alignment.add(self.pose, located, driven_m)
        elif self.disputed_m > PATIENCE_M:
            self.alignment.shift(gap)
        change = self.anchor.inverse().then(best := self.alignment.frame)
        if abs(change.at) > STEADY_M or abs(change.yaw) > STEADY_RAD:
            self.anchor = best

    def _is_mapped(self, point: complex) -> bool:
        place, (height, width) = self._ground.place(point), self._ground.tiles.shape
        return 0 <= place.imag < height and 0 <= place.real < width

    def _match(self, guess: Pose, hits: Points) -> tuple[Pose, float]:
        ground = self._ground
        ground.make_room(guess.at, MAX_RANGE_M)
        start = ground.place(guess.at)
        place, angle, fit = _match(ground.layers, hits.conj() / CELL_M, start, -guess.yaw)
        return Pose(guess.at + (place - start).conjugate() * CELL_M, wrap(-angle)), fit


@kernel
def _normals(hits: PointArray) -> PointArray:
    """Across the surface at each hit, or 0 where its neighbours do not lie on one line with it."""
    normals = np.zeros(len(hits), np.complex128)
    for index, hit in enumerate(hits):
        before = after = index
        while before > 0 and abs(hit - hits[before]) < 1.2:
            before -= 1
        while after < len(hits) - 1 and abs(hits[after] - hit) < 1.2:
            after += 1
        chord = hits[after] - hits[before]
        if 2 < abs(chord) < 8:
            normal = 1j * chord / abs(chord)
            if abs(((hit - hits[before]) * normal.conjugate()).real) < 0.45:
                normals[index] = normal
    return normals


@kernel
def _to_nearest_obstacle(layers: KernelLayers, place: Point) -> complex:
    """From the place. It is long if none of the nine cells around has one."""
    row, column = round(place.imag), round(place.real)
    nearest, least = 9.0 + 0j, 81.0
    for i in range(row - 1, row + 2):
        for j in range(column - 1, column + 2):
            if layers.evidence[i, j] > 0:
                way = complex(j, i) + layers.offsets[i, j] - place
                square = way.real**2 + way.imag**2
                if square < least:
                    nearest, least = way, square
    return nearest


@kernel
def _match(
    layers: KernelLayers, hits: PointArray, start: Point, start_angle: float
) -> tuple[complex, float, float]:
    """Point-to-line ICP. Returns the place, the angle, and the share of hits that fit."""
    normals = _normals(hits)
    stride = len(hits) // MOST_HITS + 1
    place, angle, fitting = start, start_angle, 0
    weights = np.array([ODOMETRY_WEIGHT, ODOMETRY_WEIGHT, 20 * ODOMETRY_WEIGHT])
    for attempt in range(ROUNDS):
        noise = NOISE_CELLS * (3 if attempt == 0 else 1)
        turn = complex(math.cos(angle), math.sin(angle))
        information = np.diag(weights)
        pull = weights * np.array([(start - place).real, (start - place).imag, start_angle - angle])
        fitting = 0
        for index in range(0, len(hits), stride):
            arm = hits[index] * turn
            way = _to_nearest_obstacle(layers, place + arm)
            square = way.real**2 + way.imag**2
            fitting += square < 1
            # A hit on something small, such as a chair's leg, is drawn straight to it.
            small = normals[index] == 0
            if square > 4 or (small and not 0 < square < 0.5):
                continue
            normal = way / math.sqrt(square) if small else normals[index] * turn
            error = (way * normal.conjugate()).real
            weight = (0.2 if small else 1) / (1 + (error / noise) ** 2)
            slopes = normal.real, normal.imag, (1j * arm * normal.conjugate()).real
            for i in range(3):
                pull[i] += weight * slopes[i] * error
                for j in range(3):
                    information[i, j] += weight * slopes[i] * slopes[j]
        move = np.linalg.solve(information, pull)
        place += complex(move[0], move[1])
        angle += move[2]
    return place, angle, stride * fitting / max(len(hits), 1)
