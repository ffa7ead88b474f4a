"""Cells that the robot means to see, and what is left of their value as it looks at them."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.readings import no_points
from pbrms_ros.snapshots import Array, Stateful


class Wanted(Stateful):
    points: Array
    values: Array
    looks: Array  # At each, when it had that value.

    def __init__(self, belief: MetricBelief) -> None:
        self._belief = belief
        self.clear()

    def clear(self) -> None:
        self.points = no_points()
        self.values = np.empty(0, np.float32)
        self.looks = np.empty(0, np.uint16)

    def begin(self, cells: NDArray[np.int32], values: NDArray[np.float32]) -> None:
        self.points = self._belief.grid.points(cells)
        self.values = values
        self.looks = self._belief.grid.looks.take(cells)

    def left(self) -> NDArray[np.float32]:
        ground = self._belief.grid
        looks = ground.looks.take(ground.indices(self.points)).astype(np.float32) - self.looks
        return self.values * np.float32(self._belief.census.missed) ** looks.clip(0, 40)
