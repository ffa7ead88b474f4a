"""Where a spreading hazard is, and when it will reach each cell near it.

Time is counted in spreads: the hazard grows by a cell at every multiple of its period, and by
more at each flare. The forecast floods out from where it was seen, across unknown ground too, and
is held back wherever the agent has since seen or felt that it had not arrived.
"""

import heapq

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.map import NEVER, BeliefMap
from pbrms_ros.belief.readings import WARNING, Readings
from pbrms_ros.grids.kernel import Bytes, Bytes2, Ints2, kernel
from pbrms_ros.messages import HEADINGS, UNKNOWN, Cell, Observation
from pbrms_ros.snapshots import Array, Stateful

HORIZON = 8  # Spreads that the forecast looks ahead.
MAX_RADIUS = 40  # Cells from a sighting. This bounds the work, and fits in the map's margin.
# Added to a cell's cost if the hazard should be there by now, after one spread, or after two.
SURCHARGES = np.array([30, 3, 1], np.uint8)
NO_CHANGES = np.empty((0, 4), np.int32)


class Forecast(Stateful):
    """Keeps the map's `clear` and `due` layers, and the costs that follow from them."""

    spreads: int
    flares: int  # How many of the spreads were flares.
    sources: Array  # Row, column, and the spread by which the hazard was there.
    zone: Array  # The cells that have a forecast.
    stale: bool

    def __init__(self, grid: BeliefMap) -> None:
        self.grid, self.spec = grid, grid.vocabulary.hazard
        self.spreads, self.flares, self.stale = 0, 0, False
        self.sources, self.zone = np.empty((0, 3), np.int32), np.empty((0, 2), np.int32)
        if self.spec:
            self.period, self.readings = self.spec.spreads_every, Readings(grid, self.spec)
            self._stops = self.readings.stops
            self._betrays = np.isin(np.arange(UNKNOWN + 1), list(self.readings.delays))

    def interpret(self, seen: Observation) -> Observation:
        """The observation as the map should take it in. Call this first."""
        grid, readings = self.grid, self.readings
        grid.cover(seen.position, seen.cells)
        self.flares += readings.flare(seen)
        spreads = seen.step // self.period + self.flares
        self.stale, self.spreads = spreads != self.spreads, spreads
        imminent = self.period - seen.step % self.period <= WARNING
        cells, surprised = readings.interpret(seen, spreads, imminent)
        self.stale |= surprised
        pose, senses = (seen.position, seen.heading), (cells, seen.confidence)
        return Observation(seen.episode, seen.step, *pose, *senses, seen.last_action, seen.frame)

    def update(self, changes: NDArray[np.int32]) -> NDArray[np.int32]:
        """Takes the map's changes. Returns the cells with a new cost, as Context.changes."""
        grid, delays = self.grid, self.readings.delays
        found = [
            (row, column, self.spreads + delays[code])
            for row, column, code in changes[:, :3].tolist()
            if code in delays
        ]
        if found:
            self.sources = np.concatenate([self.sources, np.array(found, np.int32)])
        if not self.sources.size:
            return NO_CHANGES
        self.stale |= bool(found) or bool((grid.due[self._index(changes)] < NEVER).any())
        if not self.stale:
            return NO_CHANGES
        self.sources = self.sources[self._betrays.take(grid.tiles[self._index(self.sources)])]
        corner = np.array([grid.top, grid.left, 0], np.int32)
        before = np.ravel_multi_index(self._index(self.zone), grid.due.shape)
        grid.due.put(before, NEVER)
        zone = _forecast(
            self.sources - corner, grid.tiles, self._stops, grid.clear, grid.due, self.spreads
        )
        self.zone = grid.listing(zone)[:, :2].copy()
        left = before[grid.due.take(before) == NEVER]
        return grid.listing(self._reprice(np.concatenate([left, zone])))

    def clearance(self, position: Cell) -> int:
        """How far the hazard must be from a cell, by what was sensed since it last spread."""
        if not self.spec:
            return 0
        grid = self.grid
        return _clearance(grid.tiles, self._stops, grid.clear, self.spreads, *grid.at(position))

    def _reprice(self, cells: NDArray[np.int64]) -> NDArray[np.int64]:
        """A forecast makes a way costly but never blocks it, since it may be wrong."""
        grid = self.grid
        cells = cells[grid.costs.take(cells) > 0]
        wait = np.clip(grid.due.take(cells) - self.spreads, 0, len(SURCHARGES))
        costs = grid.vocabulary.costs[grid.tiles.take(cells)] + np.append(SURCHARGES, 0)[wait]
        changed = costs != grid.costs.take(cells)
        grid.costs.put(cells, costs)
        return cells[changed]

    def _index(self, cells: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return cells[:, 0] - self.grid.top, cells[:, 1] - self.grid.left


@kernel
def _forecast(
    sources: Ints2, tiles: Bytes2, stops: Bytes, clear: Ints2, due: Ints2, spreads: int
) -> NDArray[np.int64]:
    """Fills `due`, and returns the flat indices that it filled."""
    width, size, radii, last = due.shape[1], due.size, MAX_RADIUS + 1, spreads + HORIZON
    # One number orders the heap by spread, radius and cell, faster than a tuple would.
    heap = [
        np.int64(max(spread, clear[row, column] + 1)) * radii * size + row * width + column
        for row, column, spread in sources
    ]
    heapq.heapify(heap)
    zone = []
    while heap:
        rank, cell = divmod(heapq.heappop(heap), size)
        (spread, radius), (row, column) = divmod(rank, radii), divmod(cell, width)
        if due[row, column] < NEVER or spread > last:
            continue
        due[row, column] = spread
        zone.append(cell)
        for down, right in HEADINGS:
            i, j = row + down, column + right
            later, free = max(spread, clear[i, j]) + 1, not stops[tiles[i, j]]
            if free and radius < MAX_RADIUS and later <= last and due[i, j] == NEVER:
                heapq.heappush(heap, (later * radii + radius + 1) * size + i * width + j)
    return np.array(zone, np.int64)


@kernel
def _clearance(
    tiles: Bytes2, stops: Bytes, clear: Ints2, spreads: int, row: int, column: int
) -> int:
    queued = np.zeros((2 * MAX_RADIUS + 1, 2 * MAX_RADIUS + 1), np.bool_)
    queue, queued[MAX_RADIUS, MAX_RADIUS] = [(0, 0, 0)], True
    head = 0
    while head < len(queue):
        i, j, distance = queue[head]
        head += 1
        if distance == MAX_RADIUS or clear[row + i, column + j] < spreads:
            return distance
        for down, right in HEADINGS:
            near = i + down + MAX_RADIUS, j + right + MAX_RADIUS
            if not (queued[near] or stops[tiles[row + i + down, column + j + right]]):
                queued[near] = True
                queue.append((i + down, j + right, distance + 1))
    return MAX_RADIUS
