"""Where people who walk may be, though they were never seen.

Each particle stands for the walkers who began on a patch of floor. It wanders as they do, and
loses weight while the detector has it in view. So it carries them back into searched ground.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.ground import CELL_M, CELL_M2, Ground, KernelLayers
from pbrms_ros.grids.kernel import Floats, Floats2, kernel
from pbrms_ros.grids.types import Counts, Point, PointArray
from pbrms_ros.snapshots import Array, Stateful

CELLS_PER_PARTICLE = 11
STRIDE_S = 1.0
SPEED_M_S = 0.25
STRAIGHT_S = 5.0  # The mean time between two turns.
SCATTERED = 40  # Particles for a person who was lost from view.


class Walkers(Stateful):
    points: Array
    ways: Array  # Each one's last stride.
    weights: Array  # In m² of floor that was never searched.
    looks: Array  # The count of looks at its cell, when it came there.
    strides: int

    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self.points = np.empty(0, np.complex128)
        self.ways = np.empty(0, np.complex128)
        self.weights = np.empty(0, np.float32)
        self.looks = np.empty(0, np.uint16)
        self.strides = 0

    def settle(self, new_floor: NDArray[np.int32]) -> None:
        """Takes the row and column of each cell that has turned out to be floor."""
        rows, columns = new_floor[:, 0], new_floor[:, 1]
        chosen = (3 * rows + columns) % CELLS_PER_PARTICLE == 0
        if chosen.any():
            points = (columns[chosen] - 1j * rows[chosen]) * CELL_M
            self._add(points, CELLS_PER_PARTICLE * CELL_M2, np.zeros(len(points), np.uint16))

    def scatter(self, point: complex, weight_m2: float) -> None:
        """For someone who was near the point, and is now out of view somewhere around it."""
        ground = self._ground
        cells = ground.disc(point, 3.0)
        cells = cells[ground.costs.take(cells) > 0]
        if cells.size:
            cells = np.random.default_rng(self.strides).choice(cells, SCATTERED)
            self._add(ground.points(cells), weight_m2 / SCATTERED, ground.looks.take(cells))

    def advance(self, seconds: float, missed: float) -> None:
        """To this many seconds after the start."""
        due = int(seconds / STRIDE_S)
        # After a long pause, more strides would hardly mix them further.
        for stride in range(max(self.strides, due - 60), due):
            draws = np.random.default_rng(stride).random((len(self.points), 2), np.float32)
            state = self.points, self.ways, self.weights, self.looks
            _stride(self._ground.layers, self._ground.place(0j), *state, draws, missed)
        self.strides = max(due, self.strides)

    def _add(
        self, points: NDArray[np.complex128], weight: float, looks: NDArray[np.uint16]
    ) -> None:
        self.points = np.concatenate([self.points, points])
        self.ways = np.concatenate([self.ways, np.zeros_like(points)])
        self.weights = np.concatenate([self.weights, np.full(len(points), weight, np.float32)])
        self.looks = np.concatenate([self.looks, looks])


@kernel
def _stride(
    layers: KernelLayers,
    origin: Point,
    points: PointArray,
    ways: PointArray,
    weights: Floats,
    looks: Counts,
    draws: Floats2,
    missed: float,
) -> None:
    for index in range(len(points)):
        if weights[index] < 1e-6:
            continue
        place = origin + points[index].conjugate() / CELL_M
        here = round(place.imag), round(place.real)
        weights[index] *= missed ** max(np.int64(layers.looks[here]) - looks[index], 0)
        if ways[index] == 0 or draws[index, 0] < STRIDE_S / STRAIGHT_S:
            angle = math.tau * draws[index, 1]
            ways[index] = SPEED_M_S * STRIDE_S * complex(math.cos(angle), math.sin(angle))
        place += ways[index].conjugate() / CELL_M
        there = round(place.imag), round(place.real)
        if layers.costs[there]:
            points[index] += ways[index]
            here = there
        else:
            ways[index] = 0
        looks[index] = layers.looks[here]
