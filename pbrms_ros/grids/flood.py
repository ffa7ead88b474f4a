"""Geodesic distance (Equation 1), computed only as far out as it is needed."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.kernel import Bytes2, Flags, Ints, Ints2, kernel
from pbrms_ros.grids.walls import NO_WALLS, walled
from pbrms_ros.messages import Cell

FAR = 2**30  # The distance of a cell that the flood has not reached.


class Flood:
    """Distances from one start, summing the cost of each cell entered.

    A blocked cell next to a reached one is one step further, so it can be a target, but no path
    goes through it. Every cell within `limit` has its exact distance.
    """

    def __init__(self, grid: Grid | None = None) -> None:
        """No path crosses the walls between the cells of `grid`."""
        self._grid = grid
        self.distances: NDArray[np.int32] = np.empty((0, 0), np.int32)
        self._order = self._queue = np.empty(0, np.int32)
        self._count = 0
        self.limit = -1

    @property
    def reached(self) -> NDArray[np.int32]:
        """Flat indices, each after a neighbour that leads to it."""
        return self._order[: self._count]

    def fill(self, costs: NDArray[np.uint8], start: Cell, limit: int) -> None:
        if costs.shape != self.distances.shape:
            self.distances = np.full(costs.shape, FAR, np.int32)
            self._order, self._queue = np.empty((2, costs.size), np.int32)
            self._count = 0
        walls = self._grid.walls if self._grid else NO_WALLS
        self._count, self.limit = _fill(
            costs, walls, self.distances, self._order, self._queue, self._count, *start, limit
        )

    def nearest(
        self,
        costs: NDArray[np.uint8],
        start: Cell,
        wanted: Callable[[Ints], Flags],
        limit: int = FAR,
    ) -> tuple[int | None, int]:
        """The nearest wanted cell's flat index and distance, or None and a distance that it has
        at least. The flood widens in stages, so that a near target costs little."""
        radius = 12
        while True:
            self.fill(costs, start, min(radius, limit))
            reached = self.reached
            found, distance = _first_nearest(reached, wanted(reached), self.distances)
            if found >= 0 and distance <= self.limit:
                return found, distance
            if self.limit >= limit:
                return None, self.limit + 1
            radius *= 3

    def between(self, costs: NDArray[np.uint8], start: Cell, end: Cell, limit: int) -> int:
        """The distance from one cell to another, or FAR if that is more than the limit."""
        goal = end[0] * costs.shape[1] + end[1]
        found, distance = self.nearest(costs, start, lambda cells: cells == goal, limit)
        return FAR if found is None else distance


@kernel
def _first_nearest(cells: Ints, wanted: Flags, distances: Ints2) -> tuple[int, int]:
    found, distance = -1, FAR
    for index, cell in enumerate(cells):
        if wanted[index] and distances.flat[cell] < distance:
            found, distance = cell, distances.flat[cell]
    return found, distance


@kernel
def _fill(
    costs: Bytes2,
    walls: Bytes2,
    distances: Ints2,
    order: Ints,
    queue: Ints,
    count: int,
    row: int,
    column: int,
    limit: int,
) -> tuple[int, int]:
    width, size = costs.shape[1], costs.size
    cost, distance = costs.reshape(size), distances.reshape(size)
    for index in range(count):
        distance[order[index]] = FAR
    has_walls = walls.size > 0
    start = row * width + column
    distance[start], order[0], queue[0] = 0, start, start
    count, head, tail, waiting = 1, 0, 1, 1
    for level in range(limit):
        for _ in range(waiting):
            cell = queue[head]
            head = head + 1 if head + 1 < size else 0
            waiting -= 1
            if distance[cell] > level:  # A costly cell waits in the queue for its turn.
                queue[tail] = cell
                tail = tail + 1 if tail + 1 < size else 0
                waiting += 1
                continue
            for near, way in ((cell - width, 0), (cell + width, 2), (cell - 1, 3), (cell + 1, 1)):
                if distance[near] == FAR and not (has_walls and walled(walls, cell, way)):
                    distance[near] = level + max(cost[near], 1)
                    order[count] = near
                    count += 1
                    if cost[near]:
                        queue[tail] = near
                        tail = tail + 1 if tail + 1 < size else 0
                        waiting += 1
        if not waiting:
            return count, FAR
    return count, limit
