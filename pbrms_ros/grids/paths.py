"""Shortest paths in eight directions, over cells whose cost is 10 for open floor and 0 to block.

Cells are flat indices. A distance sums the cost of each cell entered, times √2 on a diagonal.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.kernel import Bytes2, Ints, Ints2, kernel
from pbrms_ros.grids.types import record
from pbrms_ros.snapshots import Array, Stateful

OPEN_COST = 10
_BUCKETS = 64  # Each is OPEN_COST wide, and together they span more than the dearest step.
_NONE = -1


class Bounds(NamedTuple):
    """A flood stops at whichever of these it meets first."""

    distance: int = FAR
    cells: int = FAR
    goal: int = _NONE


class _Work(NamedTuple):
    distances: Ints2
    owners: Ints2
    order: Ints
    queued: Ints  # The queue's entries, as linked lists: each one's cell,
    links: Ints  # and the entry after it.


class Paths(Stateful):
    distances: Array  # From the nearest source, or FAR.

    def __init__(self) -> None:
        self.distances = np.empty((0, 0), np.int32)
        self._restored()

    @property
    def reached(self) -> NDArray[np.int32]:
        """Roughly from near to far."""
        return self._work.order[: self._count]

    @property
    def owners(self) -> NDArray[np.int32]:
        """For each reached cell, the index of its nearest source."""
        return self._work.owners

    def flood(self, costs: NDArray[np.uint8], sources: NDArray[np.int32], bounds: Bounds) -> bool:
        """Returns whether it reached all that can be reached."""
        if costs.shape == self.distances.shape:
            self.distances.put(self.reached, FAR)
        else:
            self.distances = np.full(costs.shape, FAR, np.int32)
            self._allocate()
        self._count = 0
        return self.extend(costs, sources, bounds)

    def extend(self, costs: NDArray[np.uint8], sources: NDArray[np.int32], bounds: Bounds) -> bool:
        """Adds sources to the last flood. Only the cells that they bring nearer are visited."""
        self._count, whole = _flood(costs, self._work, self._count, sources, bounds)
        return whole

    def descend(self, cell: int, most_cells: int = FAR) -> NDArray[np.int32]:
        """The path from a reached cell to its source, with both ends."""
        return _descend(self.distances, cell, most_cells)

    def _allocate(self) -> None:
        size = self.distances.size
        self._work = _Work(
            self.distances,
            owners=np.empty(self.distances.shape, np.int32),
            order=np.empty(size, np.int32),
            queued=np.empty(2 * size, np.int32),
            links=np.empty(2 * size, np.int32),
        )

    def _restored(self) -> None:
        self._allocate()
        reached = np.flatnonzero(self.distances < FAR)
        self._count = len(reached)
        self._work.order[: self._count] = reached


@kernel
def _flood(
    costs: Bytes2,
    work: Annotated[_Work, record(_Work)],
    count: int,
    sources: Ints,
    bounds: Annotated[Bounds, record(Bounds)],
) -> tuple[int, bool]:
    """Dijkstra's algorithm with Dial's buckets. No step is cheaper than a bucket is wide."""
    width = costs.shape[1]
    cost = costs.reshape(-1)
    distances = work.distances.reshape(-1)
    owners = work.owners.reshape(-1)
    order, queued, links = work.order, work.queued, work.links
    steps = np.array([-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1])
    heads = np.full(_BUCKETS, _NONE, np.int32)
    spare = _NONE  # The list of entries that are free again.
    used = 0
    for owner, source in enumerate(sources):
        if distances[source] == FAR:
            order[count] = source
            count += 1
        if distances[source] > 0:
            distances[source] = 0
            owners[source] = owner
            queued[used] = source
            links[used] = heads[0]
            heads[0] = used
            used += 1
    waiting = used
    level = 0
    while waiting:
        past_goal = bounds.goal != _NONE and distances[bounds.goal] < level * OPEN_COST
        if past_goal or level * OPEN_COST > bounds.distance or count > bounds.cells:
            break
        bucket = level % _BUCKETS
        while heads[bucket] != _NONE:
            entry = heads[bucket]
            cell = queued[entry]
            heads[bucket] = links[entry]
            links[entry] = spare
            spare = entry
            waiting -= 1
            here = distances[cell]
            if here < level * OPEN_COST:  # A shorter way to it was found after this entry.
                continue
            for side in range(8):
                near = cell + steps[side]
                price = np.int32(cost[near])
                there = here + (price if side < 4 else price * 181 >> 7)
                if price == 0 or there >= distances[near]:
                    continue
                if distances[near] == FAR:
                    order[count] = near
                    count += 1
                distances[near] = there
                owners[near] = owners[cell]
                if spare == _NONE:
                    entry = used
                    used += 1
                else:
                    entry = spare
                    spare = links[entry]
                later = there // OPEN_COST % _BUCKETS
                queued[entry] = near
                links[entry] = heads[later]
                heads[later] = entry
                waiting += 1
        level += 1
    return count, waiting == 0


@kernel
def _descend(distances: Ints2, cell: int, most_cells: int) -> NDArray[np.int32]:
    width = distances.shape[1]
    flat = distances.reshape(-1)
    path = [cell]
    while flat[cell] > 0 and len(path) < most_cells:
        here = cell
        steepest = 0.0
        for down in (-1, 0, 1):
            for right in (-1, 0, 1):
                near = here + down * width + right
                slope = (flat[here] - flat[near]) * (0.707 if down and right else 1.0)
                if slope > steepest:
                    steepest = slope
                    cell = near
        if cell == here:
            break
        path.append(cell)
    return np.array(path, np.int32)
