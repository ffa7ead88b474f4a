"""Refuses targets from which the agent could not get out ahead of the hazard."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.belief import Belief
from pbrms_ros.belief.readings import WARNING, probed
from pbrms_ros.control.exclusions import Exclusions
from pbrms_ros.grids.kernel import Bytes, Bytes2, Ints, Ints2, kernel
from pbrms_ros.messages import HEADINGS, Cell
from pbrms_ros.snapshots import Stateful

PACE = 1.3  # Steps per unit of cost, which allows for turning.
ERRAND = 6  # Steps spent at a target.
LOOKAHEAD = 50  # A place that is safe for this much longer ends later searches early.

_OPEN, _SHUT, _EXIT = 1, 2, 3


class WayOut(Stateful):
    refuge: tuple[Cell, int] | None  # A cell, and a step at which one can still get out from it.
    judged: tuple[int, int]  # The spreads and the known exits at the last review.
    kept: bool  # Whether the mission asks for a way out at present.

    def __init__(self, belief: Belief, exclusions: Exclusions) -> None:
        self.belief, words = belief, belief.vocabulary
        self._exclusions = exclusions
        self.refuge = None
        self.judged = (0, 0)
        self.kept = True
        passable = {name: tile for name, tile in words.tiles.items() if tile.cost}
        self._kinds = words.table(
            {n: _EXIT if t.ends else _SHUT if t.opened_by else _OPEN for n, t in passable.items()}
        )
        self._exits = np.flatnonzero(self._kinds == _EXIT).tolist()
        probe = words.hazard and words.hazard.probe
        self._probe = (probe.ahead, probe.side) if probe else (1, 0)
        self._visited: NDArray[np.uint8] = np.empty((0, 0), np.uint8)
        self._queue = np.empty(0, np.int32)

    def review(self, kept: bool) -> None:
        """Call this once a step, before choosing."""
        belief, grid = self.belief, self.belief.grid
        if belief.forecast.stale:
            self.refuge = None
        now = belief.forecast.spreads, sum(map(grid.counts.item, self._exits))
        if now != self.judged or not kept:
            self._exclusions.release_cut_off()
        self.judged, self.kept = now, kept

    def allows(self, target: Cell) -> bool:
        """If it does not, it excludes all the ground that would be cut off with the target."""
        belief, grid = self.belief, self.belief.grid
        if not (self.kept and belief.forecast.zone.size):
            return True
        if self._kinds[grid.tiles.item(grid.at(target))] == _EXIT:
            return True
        (row, column), step = belief.position, belief.step
        leaving = step + ERRAND + round(PACE * (abs(target[0] - row) + abs(target[1] - column)))
        if self.refuge and self._trapped(target, leaving, self.refuge, LOOKAHEAD) is None:
            return True
        if self._trapped(target, leaving + LOOKAHEAD) is None:
            self.refuge = target, leaving + LOOKAHEAD
            return True
        cut_off = self._trapped(target, leaving)
        # With no way out left to keep, the best hope is to search on for another.
        if cut_off is None or self._trapped(belief.position, step - ERRAND) is not None:
            return True
        self._exclusions.add_cut_off(cut_off)
        return False

    def _trapped(
        self, cell: Cell, step: int, refuge: tuple[Cell, int] | None = None, within: int = 2**30
    ) -> NDArray[np.int32] | None:
        """The ground that one could reach from a cell, leaving at `step`, unless it leads out."""
        grid, forecast = self.belief.grid, self.belief.forecast
        if self._visited.shape != grid.tiles.shape:
            self._visited = np.zeros(grid.tiles.shape, np.uint8)
            self._queue = np.empty(2 * grid.tiles.size, np.int32)
        haven, until = refuge or (cell, -(2**30))
        count = _escape(
            grid.tiles,
            grid.due,
            grid.vocabulary.costs,
            self._kinds,
            self._visited,
            self._queue,
            *grid.at(cell),
            step,
            *grid.at(haven),
            until,
            within,
            forecast.period,
            forecast.flares,
            *self._probe,
        )
        return self._queue[: 2 * count : 2].copy() if count else None


@kernel
def _escape(
    tiles: Bytes2,
    due: Ints2,
    costs: Bytes,
    kinds: Bytes,
    visited: Bytes2,
    queue: Ints,
    row: int,
    column: int,
    step: int,
    haven_row: int,
    haven_column: int,
    until: int,
    within: int,
    period: int,
    flares: int,
    ahead: int,
    side: int,
) -> int:
    """Returns 0 on getting out, or else how many pairs of cell and distance are in the queue."""
    width = tiles.shape[1]
    queue[0], queue[1], visited[row, column] = row * width + column, 0, 1
    head, count, out = 0, 1, False
    while head < count and not out:
        cell, distance = queue[2 * head], queue[2 * head + 1]
        row, column, now = cell // width, cell % width, step + PACE * distance
        head += 1
        taken = (now + WARNING) // period + flares  # The last spread that counts by then.
        kind = kinds[tiles[row, column]]
        if due[row, column] <= taken or distance > within or (head > 1 and not kind):
            continue
        out = kind == _EXIT or (row == haven_row and column == haven_column and now <= until)
        for way in range(4):
            i, j = row + HEADINGS[way][0], column + HEADINGS[way][1]
            if visited[i, j]:
                continue
            if kinds[tiles[i, j]] == _SHUT:  # It is no way out once it would give an alarm.
                top, bottom, left, right = probed(row, column, way, ahead, side)
                if due[top:bottom, left:right].min() <= taken:
                    continue
            queue[2 * count], queue[2 * count + 1] = i * width + j, distance + costs[tiles[i, j]]
            visited[i, j] = 1
            count += 1
    for index in range(count):
        visited[queue[2 * index] // width, queue[2 * index] % width] = 0
    return 0 if out else count
