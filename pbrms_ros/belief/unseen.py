"""Where people who were never seen may be.

Every cell starts with a mass of 1. Mass spreads as people walk and is cleared where the agent
looks, so mass times density is the expected number of unseen people. The density is learned from
the people found per mass cleared (a Gamma-Poisson estimate).
"""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.grids.grid import BLOCK
from pbrms_ros.grids.kernel import Bytes, Bytes2, Floats, Floats2, Ints2, kernel
from pbrms_ros.messages import UNKNOWN, Cell, Observation
from pbrms_ros.snapshots import Stateful

PRIOR_PEOPLE, PRIOR_CELLS = 0.5, 150.0
# Only blocks this near the agent spread. The others catch up when it comes back, which keeps the
# work per step constant and loses no mass.
NEAR_BLOCKS = 3
MOVES_PER_STEP = 4
MAX_ARREARS = 80


class Unseen(Stateful):
    hidden: float  # Mass on known floor.
    cleared: float
    area: int  # Cells of known floor.
    found: int

    def __init__(self, grid: BeliefMap) -> None:
        self.grid, tiles = grid, grid.vocabulary.tiles
        self.hidden = self.cleared = 0.0
        self.area = self.found = 0
        self._period = min((t.moves_every for t in tiles.values() if t.moves_every), default=0)
        self._hides = [(tile.code, tile.hides) for tile in tiles.values() if tile.hides]
        self._roamed = grid.vocabulary.table({name: tile.roam for name, tile in tiles.items()})

    @property
    def density(self) -> float:
        return (PRIOR_PEOPLE + self.found) / (PRIOR_CELLS + self.cleared)

    @property
    def findable(self) -> float:
        """Unseen people on known floor and on the unknown cells that border it."""
        return self.density * (max(self.hidden, 0.0) + self.grid.counts.item(UNKNOWN))

    @property
    def expected(self) -> float:
        """Those, and the people in ground further on, such as behind a locked door."""
        beyond = sum(cells * self.grid.counts.item(code) for code, cells in self._hides)
        return self.findable + self.density * beyond

    def follow(self, changes: NDArray[np.int32]) -> None:
        """Counts the cells that became floor or ceased to be."""
        grid = self.grid
        mass, area = _follow(changes, grid.top, grid.left, grid.mass, self._roamed)
        self.hidden += mass
        self.area += area

    def spread(self, position: Cell, step: int) -> None:
        if self._period:
            grid = self.grid
            self.hidden += _spread(
                grid.mass,
                grid.tiles,
                grid.floor,
                grid.clocks,
                *grid.at(position),
                step // self._period,
            )

    def clear(self, seen: Observation) -> None:
        grid, move = self.grid, seen.step // (self._period or 1)
        cleared = _clear(
            seen.cells,
            seen.confidence,
            grid.top,
            grid.left,
            grid.mass,
            grid.floor,
            grid.clocks,
            move,
        )
        self.hidden -= cleared
        self.cleared += cleared

    def add(self, corner: Cell, people: NDArray[np.float32]) -> None:
        """Takes over the probability of someone who is no longer tracked."""
        row, column = self.grid.at(corner)
        patch = np.s_[row : row + people.shape[0], column : column + people.shape[1]]
        mass = people / np.float32(self.density)
        self.grid.mass[patch] += mass
        self.hidden += float((mass * self.grid.floor[patch]).sum())


@kernel
def _follow(changes: Ints2, top: int, left: int, mass: Floats2, roamed: Bytes) -> tuple[float, int]:
    gained, area = 0.0, 0
    for change in changes:
        at = change[0] - top, change[1] - left
        now, before = roamed[change[2]], roamed[change[5]]
        if now != before:
            sign = 1 if now else -1
            gained += sign * mass[at]
            area += sign
        if not now:
            mass[at] = change[2] == UNKNOWN
    return gained, area


@kernel
def _clear(
    cells: Ints2,
    confidence: Floats,
    top: int,
    left: int,
    mass: Floats2,
    floor: Bytes2,
    clocks: Ints2,
    move: int,
) -> float:
    cleared = 0.0
    for index in range(len(cells)):
        row, column = cells[index, 0] - top, cells[index, 1] - left
        if floor[row, column]:
            cleared += mass[row, column]
            mass[row, column] *= 1 - confidence[index]
            cleared -= mass[row, column]
            for i in range((row - 2) // BLOCK, (row + 2) // BLOCK + 1):
                for j in range((column - 2) // BLOCK, (column + 2) // BLOCK + 1):
                    if clocks[i, j] < 0:
                        clocks[i, j] = move
    return cleared


@kernel
def walk(
    mass: Floats2, tiles: Bytes2, floor: Bytes2, awake: Bytes2, top: int, left: int, chance: float
) -> float:
    """One move of a random walk, made with the given chance, among the awake cells of a patch.

    `mass` and `awake` cover the patch, whose corner in the map is (top, left) and whose rim must
    be asleep. Unknown cells count as floor. Returns the mass that known floor gained.
    """
    height, width = awake.shape
    free = np.empty((height, width), np.float32)
    for i in range(height):
        for j in range(width):
            free[i, j] = floor[top + i, left + j] | (tiles[top + i, left + j] == UNKNOWN)
    live, share = free * awake, np.zeros((height, width), np.float32)
    for i in range(1, height - 1):
        for j in range(1, width - 1):
            ways = free[i - 1, j] + free[i + 1, j] + free[i, j - 1] + free[i, j + 1]
            share[i, j] = live[i, j] * mass[i, j] * np.float32(chance) / max(ways, np.float32(1))
    gained = 0.0
    for i in range(1, height - 1):
        for j in range(1, width - 1):
            if live[i, j]:
                ways = live[i - 1, j] + live[i + 1, j] + live[i, j - 1] + live[i, j + 1]
                arriving = share[i - 1, j] + share[i + 1, j] + share[i, j - 1] + share[i, j + 1]
                before = mass[i, j]
                mass[i, j] = max(before - ways * share[i, j], np.float32(0)) + arriving
                if floor[top + i, left + j]:
                    gained += np.float64(mass[i, j]) - before
    return gained


@kernel
def _spread(
    mass: Floats2, tiles: Bytes2, floor: Bytes2, clocks: Ints2, row: int, column: int, move: int
) -> float:
    gained = 0.0
    for _ in range(MOVES_PER_STEP):
        due = [
            (i, j)
            for i in range(row // BLOCK - NEAR_BLOCKS, row // BLOCK + NEAR_BLOCKS + 1)
            for j in range(column // BLOCK - NEAR_BLOCKS, column // BLOCK + NEAR_BLOCKS + 1)
            if 0 <= clocks[i, j] < move
        ]
        if not due:
            break
        top, bottom = due[0][0] * BLOCK - 1, (due[-1][0] + 1) * BLOCK + 1
        columns = [j for _, j in due]
        left, right = min(columns) * BLOCK - 1, (max(columns) + 1) * BLOCK + 1
        awake = np.zeros((bottom - top, right - left), np.uint8)
        for i, j in due:
            clocks[i, j] = max(clocks[i, j], move - MAX_ARREARS) + 1
            awake[i * BLOCK - top :, j * BLOCK - left :][:BLOCK, :BLOCK] = 1
        patch = mass[top:bottom, left:right].copy()
        gained += walk(patch, tiles, floor, awake, top, left, 1.0)
        for i in range(top, bottom):
            for j in range(left, right):
                mass[i, j] = patch[i - top, j - left]
    return gained
