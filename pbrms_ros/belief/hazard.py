"""Where a spreading hazard is, and when it will reach each cell near it.

Time is counted in spreads: the hazard grows by a cell at every multiple of its period, and by
more at each flare. The forecast floods out from where it was seen, across unknown ground too, and
is held back wherever the agent has since seen or felt that it had not arrived.
"""

import heapq
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.map import NEVER, BeliefMap
from pbrms_ros.belief.readings import WARNING, Readings
from pbrms_ros.grids.kernel import Bytes, Bytes2, Ints2, kernel
from pbrms_ros.messages import HEADINGS, Cell, Observation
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
            self._stops = grid.vocabulary.table(dict.fromkeys(self.spec.stopped_by, 1))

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
        return replace(seen, cells=cells)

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
        self.sources = self.sources[np.isin(grid.tiles[self._index(self.sources)], list(delays))]
        corner = np.array([grid.top, grid.left, 0], np.int32)
        before = np.ravel_multi_index(self._index(self.zone), grid.due.shape)
        grid.due.put(before, NEVER)
        zone = _forecast(
            self.sources - corner, grid.tiles, self._stops, grid.clear, grid.due, self.spreads
        )
        self.zone = grid.listing(zone)[:, :2].copy()
        return grid.listing(self._reprice(np.union1d(before, zone)))

    def clearance(self, position: Cell) -> int:
        """How far the hazard must be from a cell, by what was sensed since it last spread."""
        grid = self.grid
        ring = known = {grid.at(position)}
        for distance in range(MAX_RADIUS):
            if not self.spec or any(grid.clear.item(cell) < self.spreads for cell in ring):
                return distance
            ring = {
                (row + down, column + right) for row, column in ring for down, right in HEADINGS
            }
            ring = {cell for cell in ring - known if not self._stops[grid.tiles.item(cell)]}
            known = known | ring
        return MAX_RADIUS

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
    heap = [
        (np.int64(max(spread, clear[row, column] + 1)), 0, np.int64(row), np.int64(column))
        for row, column, spread in sources
    ]
    heapq.heapify(heap)
    zone = []
    while heap:
        spread, radius, row, column = heapq.heappop(heap)
        if due[row, column] < NEVER or spread > spreads + HORIZON:
            continue
        due[row, column] = spread
        zone.append(row * due.shape[1] + column)
        for down, right in HEADINGS:
            i, j = row + down, column + right
            if radius < MAX_RADIUS and due[i, j] == NEVER and not stops[tiles[i, j]]:
                heapq.heappush(heap, (max(spread, clear[i, j]) + 1, radius + 1, i, j))
    return np.array(zone, np.int64)
