"""Turns what is seen and felt of a hazard into the tiles that the map should believe."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.grids.kernel import Bytes, Bytes2, Ints2, kernel
from pbrms_ros.messages import HEADINGS, NO_ID, UNKNOWN, Observation
from pbrms_ros.specs.vocabulary import Hazard

WARNING = 8  # Steps before a spread at which the cells that it will take count as taken.


class Readings:
    """A reading counts only straight after the probe's action. An alarm is remembered."""

    def __init__(self, grid: BeliefMap, hazard: Hazard) -> None:
        words, self.grid, self.probe = grid.vocabulary, grid, hazard.probe
        codes = {name: tile.code for name, tile in words.tiles.items()}
        self._hazard, self._alarm, self._all_clear, self._action = codes[hazard.tile], -1, -1, -1
        self._plain = np.arange(UNKNOWN + 1, dtype=np.uint8)
        for name, tile in words.tiles.items():
            self._plain[tile.code] = codes[tile.reading_of or name]
        self.stops = words.table(dict.fromkeys(hazard.stopped_by, 1))
        self.delays = {self._hazard: 0}  # By the tiles that betray it: spreads until it is there.
        if probe := hazard.probe:
            self._alarm, self._all_clear = codes[probe.alarm], codes[probe.all_clear]
            self._action = words.actions[probe.action].code
            self.delays[self._alarm] = (probe.ahead + 1) // 2

    def flare(self, seen: Observation) -> int:
        """The spreads set off by the last action, if it opened a tile that had given an alarm."""
        if not self.probe:
            return 0
        down, right = HEADINGS[seen.heading or 0]
        ahead = seen.position[0] + down, seen.position[1] + right
        if self.grid.tiles.item(self.grid.at(ahead)) != self._alarm:
            return 0
        shown = seen.cells[(seen.cells[:, :2] == ahead).all(axis=1), 2].tolist()
        shut = self._plain[self._alarm], self._hazard
        return self.probe.flare * any(self._plain[code] not in shut for code in shown)

    def interpret(
        self, seen: Observation, spreads: int, imminent: bool
    ) -> tuple[NDArray[np.int32], bool]:
        """Notes the cells that are clear. Returns the cells to believe, and whether one was
        clear against the forecast."""
        grid, cells = self.grid, seen.cells.copy()
        surprised = _interpret(
            cells,
            grid.top,
            grid.left,
            grid.tiles,
            grid.clear,
            grid.due,
            self._plain,
            self._hazard,
            self._alarm,
            spreads,
        )
        if self.probe and seen.last_action == self._action:
            shown = seen.cells[:, 2]
            felt = (shown == self._alarm) | (shown == self._all_clear)
            cells[felt, 2] = shown[felt]
            if self._all_clear in shown:
                at, probe = grid.at(seen.position), self.probe
                top, bottom, left, right = probed(*at, seen.heading or 0, probe.ahead, probe.side)
                grid.clear[top:bottom, left:right], surprised = spreads, True
        if imminent:
            cells[self._next_to_go(seen.cells), 2:] = self._hazard, NO_ID
        return cells, surprised

    def _next_to_go(self, cells: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Cells beside the hazard in view, and those that were so at an earlier look."""
        grid, burning = self.grid, cells[cells[:, 2] == self._hazard, :2]
        beside = (np.abs(cells[:, None, :2] - burning).sum(axis=2) == 1).any(axis=1)
        believed = grid.tiles[cells[:, 0] - grid.top, cells[:, 1] - grid.left]
        return (beside > self.stops.take(cells[:, 2], mode="clip")) | (believed == self._hazard)


@kernel
def probed(row: int, column: int, heading: int, ahead: int, side: int) -> tuple[int, int, int, int]:
    """The ground that a probe covers from a pose: top, bottom, left and right, as slice bounds."""
    down, right = HEADINGS[heading]
    rows, columns = (row + down, row + ahead * down), (column + right, column + ahead * right)
    tall, wide = side * abs(right), side * abs(down)
    return min(rows) - tall, max(rows) + tall + 1, min(columns) - wide, max(columns) + wide + 1


@kernel
def _interpret(
    cells: Ints2,
    top: int,
    left: int,
    tiles: Bytes2,
    clear: Ints2,
    due: Ints2,
    plain: Bytes,
    hazard: int,
    alarm: int,
    spreads: int,
) -> bool:
    surprised = False
    for cell in cells:
        at, code = (cell[0] - top, cell[1] - left), cell[2]
        if code != hazard and 0 <= code < UNKNOWN:
            surprised |= due[at] <= spreads
            clear[at] = spreads
            cell[2] = alarm if tiles[at] == alarm and plain[code] == plain[alarm] else plain[code]
    return surprised
