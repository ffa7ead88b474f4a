"""Geodesic distance for an agent that has a heading, and spends a step on each quarter turn."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.kernel import Bytes2, Ints, Ints2, kernel
from pbrms_ros.grids.walls import NO_WALLS, walled
from pbrms_ros.messages import HEADINGS, Cell


class TurningFlood:
    """Steps from each pose to one target: `distances[row, column, heading]`.

    A blocked target is reached by facing it and acting. A blocked cell has the distance of
    stepping off it. Every pose within `limit` has its exact distance.
    """

    def __init__(self, grid: Grid | None = None) -> None:
        """No path crosses the walls between the cells of `grid`."""
        self._grid = grid
        self.distances: NDArray[np.int32] = np.empty((0, 0, 4), np.int32)
        self._order = self._queue = np.empty(0, np.int32)
        self._plane: NDArray[np.int32] = np.empty((0, 0), np.int32)
        self._count = 0
        self.limit = -1

    def fill(self, costs: NDArray[np.uint8], target: Cell, limit: int) -> None:
        if costs.shape != self._plane.shape:
            self.distances = np.full((*costs.shape, 4), FAR, np.int32)
            self._order, self._queue = np.empty((2, self.distances.size), np.int32)
            self._plane, self._count = np.empty(costs.shape, np.int32), 0
        walls = self._grid.walls if self._grid else NO_WALLS
        distances = self.distances.ravel()
        self._count, self.limit = _fill(
            costs, walls, distances, self._order, self._queue, self._count, *target, limit
        )

    def around(
        self, costs: NDArray[np.uint8], at: Cell, heading: int, radius: int
    ) -> NDArray[np.int32]:
        """One distance per cell, filled in only within `radius` of a pose.

        A cell in line with the agent counts the turns that face it, so the neighbours on a
        shortest path are one step better than the agent's own cell, and no others are.
        """
        _around(costs, self.distances.ravel(), self._plane, *at, heading, radius)
        return self._plane


@kernel
def _fill(
    costs: Bytes2,
    walls: Bytes2,
    distance: Ints,
    order: Ints,
    queue: Ints,
    count: int,
    row: int,
    column: int,
    limit: int,
) -> tuple[int, int]:
    width, cost, size = costs.shape[1], costs.reshape(costs.size), len(queue)
    for index in range(count):
        distance[order[index]] = FAR
    target, forward = row * width + column, (-width, 1, width, -1)
    for way in range(4):
        distance[4 * target + way] = 0
        order[way] = queue[way] = 4 * target + way
    count, head, tail, waiting = 4, 0, 4, 4
    for level in range(limit):
        for _ in range(waiting):
            pose = queue[head]
            head = (head + 1) % size
            if distance[pose] > level:  # It waits in the queue for its turn.
                queue[tail] = pose
                tail = (tail + 1) % size
                continue
            waiting -= 1
            cell, way = pose // 4, pose % 4
            entry = max(cost[cell], 1) if cell == target else cost[cell]
            if walls.size and walled(walls, cell, (way + 2) % 4):
                entry = 0
            for before, steps in (
                (4 * cell + (way + 1) % 4, 1),
                (4 * cell + (way + 3) % 4, 1),
                (4 * (cell - forward[way]) + way, np.int64(entry)),
            ):
                if steps and level + steps < distance[before]:
                    if distance[before] == FAR:
                        order[count] = queue[tail] = before
                        count, tail, waiting = count + 1, (tail + 1) % size, waiting + 1
                    distance[before] = level + steps
        if not waiting:
            return count, FAR
    return count, limit


@kernel
def _around(
    costs: Bytes2, distance: Ints, plane: Ints2, row: int, column: int, heading: int, radius: int
) -> None:
    poses = distance.reshape((costs.shape[0], costs.shape[1], 4))
    for i in range(row - radius, row + radius + 1):
        for j in range(column - radius, column + radius + 1):
            plane[i, j] = poses[i, j].min()
    plane[row, column] = poses[row, column, heading]
    for way in range(4):
        turns = min((way - heading) % 4, (heading - way) % 4)
        for steps in range(1, radius + 1):
            i, j = row + steps * HEADINGS[way][0], column + steps * HEADINGS[way][1]
            plane[i, j] = min(poses[i, j, way] + turns + max(costs[i, j], 1) - 1, FAR)
