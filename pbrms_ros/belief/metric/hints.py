"""What the lidar says about people. It shows where to look, and rules nobody out.

A person's own body is an obstacle, so no floor is left there to draw the search to it.
"""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.ground import CELL_M, HINT_CENTRE, HINT_RIM, Ground, KernelLayers
from pbrms_ros.belief.metric.searching import BODY_M
from pbrms_ros.geometry import Points
from pbrms_ros.grids.kernel import kernel
from pbrms_ros.grids.types import PointArray
from pbrms_ros.readings import no_points
from pbrms_ros.snapshots import Array, Stateful

HINT_RANGE_M = 6.0
ROUND_WITHIN_M = 0.03
CROSSINGS_IF_EMPTY = 3
# Corners and chairs look round now and then, and a person does in scan after scan.
SURE_SCANS = 5
LUMP_WEIGHT = 0.15  # Of something on the map that has a person's size, whatever its shape.
LUMPS_EVERY = 10  # Scans.
FORGOTTEN_WEIGHT = 0.005


class Hints(Stateful):
    points: Array  # Where it has shown a person's shape, and the detector has yet to look.
    weights: Array  # From LUMP_WEIGHT to 1, before any look.
    shapes: Array  # Those in the last scan,
    streaks: Array  # and in how many scans in a row each has shown.
    scans: int

    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self.points = no_points()
        self.weights = np.empty(0)
        self.scans = 0
        self.shapes = no_points()
        self.streaks = np.empty(0, np.int64)

    def left(self, missed: float) -> NDArray[np.float64]:
        """Each one's weight, after the looks that it has had."""
        cells = self._ground.indices(self.points)
        solid = self._ground.crossings.take(cells) < CROSSINGS_IF_EMPTY
        # A thing whose heart no beam comes near, though the way looks clear, is no person.
        patience = np.where(self.weights > LUMP_WEIGHT, 7, 3)
        plausible = self._ground.fruitless.take(cells) < patience
        looks = self._ground.looks.take(cells).astype(float)
        return self.weights * (solid & plausible) * missed**looks

    def forget_the_seen(self, missed: float) -> None:
        kept = self.left(missed) > FORGOTTEN_WEIGHT
        self.points, self.weights = self.points[kept], self.weights[kept]

    def take(self, shapes: Points, robot: complex) -> None:
        """Takes the round things of one scan."""
        ground = self._ground
        cells = ground.indices(shapes)
        # Beams pass between a chair's legs, and end in a wall.
        shapes = shapes[(ground.crossings.take(cells) == 0) & (ground.hits.take(cells) == 0)]
        again = np.abs(shapes[:, None] - self.shapes) < BODY_M / 2
        self.streaks = 1 + (again * self.streaks).max(axis=1, initial=0)
        self.shapes = shapes
        for shape in shapes[self.streaks == SURE_SCANS].tolist():
            self._add(shape, 1.0)
        self.scans += 1
        if self.scans % LUMPS_EVERY == 0:
            for cell in _lumps(ground.layers, ground.index(robot)).tolist():
                self._add(ground.point(cell), LUMP_WEIGHT)

    def _add(self, centre: complex, weight: float) -> None:
        ground = self._ground
        row, column = divmod(ground.index(centre), ground.tiles.shape[1])
        if ground.hints[row - 2 : row + 3, column - 2 : column + 3].max() == HINT_CENTRE:
            same = np.abs(self.points - centre) < 2 * BODY_M
            self.weights[same] = np.maximum(self.weights[same], weight)
            return
        rim = ground.disc(centre, BODY_M + CELL_M / 2)
        ground.hints.put(rim, np.maximum(ground.hints.take(rim), HINT_RIM))
        ground.hints[row, column] = HINT_CENTRE
        ground.looks[row, column] = ground.glimpses[row, column]
        self.points = np.append(self.points, centre)
        self.weights = np.append(self.weights, weight)


def has_arrived(ground: Ground, centre: complex) -> bool:
    """Whether a thing stands where beams used to pass, so that it must have moved there."""
    row, column = divmod(ground.index(centre), ground.tiles.shape[1])
    under = ground.crossings[row - 1 : row + 2, column - 1 : column + 2]
    return bool(under.min() >= CROSSINGS_IF_EMPTY)


def round_things(origin: complex, hits: Points) -> Points:
    """The centres of whatever has a person's size and shape."""
    return _round_things(hits - origin) + origin


@kernel
def _lumps(layers: KernelLayers, robot: int) -> NDArray[np.int32]:
    """The cells at the heart of a small obstacle that stands free, and has had few looks."""
    width, reach = layers.tiles.shape[1], int(HINT_RANGE_M / CELL_M)
    evidence, crossings = layers.evidence, layers.crossings
    found = [np.int32(0)][:0]
    for row in range(robot // width - reach, robot // width + reach):
        for column in range(robot % width - reach, robot % width + reach):
            if (
                evidence[row, column]
                or layers.hints[row, column]
                or layers.glimpses[row, column] > 1
            ):
                continue
            if layers.fits[row, column]:  # No obstacle is near.
                continue
            crossed = skin = free = blocked = 0
            for down in range(-4, 5):
                for right in range(-4, 5):
                    at = row + down, column + right
                    distance = abs(complex(right, down) + layers.offsets[at] * (evidence[at] > 0))
                    if evidence[at] > 0:
                        crossed += distance < 1.2
                        skin += 1.2 <= distance < 2.7
                        blocked += 2.7 <= distance < 4
                    elif evidence[at] < 0:
                        crossed += distance < 1.2 and crossings[at] > CROSSINGS_IF_EMPTY
                        free += 2.7 <= distance < 4
            # There are 24 cells in the ring around it.
            if not crossed and skin >= 6 and free >= 13 and blocked <= 5:
                found.append(np.int32(row * width + column))
    return np.array(found, np.int32)


@kernel
def _round_things(hits: PointArray) -> PointArray:
    """Tries a circle behind each hit. Hits are from the lidar, in the order of its beams."""
    count = len(hits)
    centres = np.empty(count, np.complex128)
    errors = np.empty(count)
    found = 0
    for index, hit in enumerate(hits):
        distance = abs(hit)
        if not BODY_M < distance < HINT_RANGE_M:
            continue
        way = hit / distance
        centre = hit + BODY_M * way
        worst = 0.0
        for side in (-1, 1):
            widest = 0.0
            for step in range(1, count // 2):
                near = hits[(index + side * step) % count]
                aside = abs((near * way.conjugate()).imag) / abs(near) * abs(centre)
                if aside > 0.85 * BODY_M or worst > ROUND_WITHIN_M:
                    break
                widest = aside
                worst = max(worst, abs(abs(near - centre) - BODY_M))
            # It must be seen to be wide, and a wall must be seen not to go on from it.
            if widest < 0.45 * BODY_M or (near * way.conjugate()).real < distance + 0.4 * BODY_M:
                worst = 1.0
        if worst > ROUND_WITHIN_M:
            continue
        if found and abs(centres[found - 1] - centre) < 2 * BODY_M:
            if worst > errors[found - 1]:
                continue
            found -= 1
        centres[found], errors[found] = centre, worst
        found += 1
    return centres[:found]
