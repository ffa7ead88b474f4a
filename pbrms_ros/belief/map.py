"""The believed tile of every cell, weighed from the evidence."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.grids.grid import BLOCK, Grid, Layer
from pbrms_ros.grids.kernel import Bytes, Bytes2, Floats, Floats2, Ints, Ints2, kernel
from pbrms_ros.grids.walls import walled
from pbrms_ros.messages import HEADINGS, NO_ID, UNKNOWN, Cell, Observation
from pbrms_ros.snapshots import Array
from pbrms_ros.specs.vocabulary import Vocabulary

MAX_SUPPORT = 5.0  # Log-odds. The cap lets a few sightings overturn any old belief.
NEVER = 2**30

# The kinds of tile code.
_ALIEN, _FIXED, _ROAMED, _MOVER = range(4)


class BeliefMap(Grid):
    LAYERS: ClassVar[dict[str, Layer]] = Grid.LAYERS | {
        "ids": Layer(np.int32, NO_ID),
        "support": Layer(np.float32, 0),
        "floor": Layer(np.uint8, 0),
        "mass": Layer(np.float32, 1),
        "clocks": Layer(np.int32, -1, BLOCK),
        "marks": Layer(np.uint64, 0),
        "clear": Layer(np.int32, -NEVER),
        "due": Layer(np.int32, NEVER),
    }
    ids: Array
    support: Array  # Log-odds for the believed tile.
    floor: Array  # 1 where people are known to be able to walk.
    mass: Array  # See Unseen.
    clocks: Array
    marks: Array  # One bit per state that has an instance's target here.
    clear: Array  # The last spread after which the cell was sensed to be free of the hazard,
    due: Array  # and the one that should bring it. See Forecast.
    counts: Array  # Cells by tile code. For UNKNOWN, the sides that it shares with walkable cells.
    reach: int  # How far the sensor has been seen to see.

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.vocabulary = vocabulary
        if not vocabulary.hazard:
            del self._layers["clear"], self._layers["due"]
        self.counts, self.reach = np.zeros(UNKNOWN + 1, np.int32), 1
        tiles = vocabulary.tiles.items()
        self._kinds = vocabulary.table(
            {n: _MOVER if t.moves_every else _ROAMED if t.roam else _FIXED for n, t in tiles}
        )
        self._under_movers = next((tile.code for _, tile in tiles if tile.roam), UNKNOWN)

    def observe(self, seen: Observation) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Returns the changes, and the rows of `seen.cells` that show a person.

        A change is: row, column, tile, cost, id, the old tile, its cost, and its id.
        """
        self.reach = max(self.reach, self.cover(seen.position, seen.cells))
        return self._weigh(seen.cells, seen.confidence)

    def forget(self, cells: list[Cell]) -> NDArray[np.int32]:
        """Makes cells unknown again, and returns the changes."""
        rows = np.array([(*cell, UNKNOWN, NO_ID) for cell in cells], np.int32).reshape(-1, 4)
        return self._weigh(rows, np.ones(len(rows), np.float32))[0]

    def _weigh(
        self, cells: NDArray[np.int32], confidence: NDArray[np.float32]
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        changes, movers, alien = _weigh(
            cells,
            confidence,
            self.top,
            self.left,
            self.tiles,
            self.ids,
            self.costs,
            self.floor,
            self.support,
            self.walls,
            self.counts,
            self.vocabulary.bare_codes,
            self.vocabulary.wall_sides,
            self._kinds,
            self.vocabulary.costs,
            self._under_movers,
        )
        if alien >= 0:
            raise InputError(
                f"the world shows tile code {cells[alien, 2]}, which the mission's vocabulary "
                f"{self.vocabulary.world!r} does not have"
            )
        return changes, movers


@kernel
def _open_sides(tiles: Bytes2, costs: Bytes2, walls: Bytes2, row: int, column: int) -> int:
    """How many of a cell's sides lie between walkable and unknown ground."""
    sides = 0
    for way, (down, right) in enumerate(HEADINGS):
        near = row + down, column + right
        if walled(walls, row * tiles.shape[1] + column, way):
            continue
        if tiles[row, column] == UNKNOWN:
            sides += costs[near] > 0
        elif costs[row, column]:
            sides += tiles[near] == UNKNOWN
    return sides


@kernel
def _weigh(
    cells: Ints2,
    confidence: Floats,
    top: int,
    left: int,
    tiles: Bytes2,
    ids: Ints2,
    costs: Bytes2,
    floor: Bytes2,
    support: Floats2,
    walls: Bytes2,
    counts: Ints,
    bare_codes: Bytes,
    wall_sides: Bytes,
    kinds: Bytes,
    tile_costs: Bytes,
    under_movers: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], int]:
    changes, movers = np.empty((len(cells), 8), np.int32), np.empty(len(cells), np.int32)
    changed = moving = 0
    for index in range(len(cells)):
        if not 0 <= cells[index, 2] <= UNKNOWN or kinds[bare_codes[cells[index, 2]]] == _ALIEN:
            return changes[:0], movers[:0], index
    for index in range(len(cells)):
        row, column, shown, label = cells[index]
        tile = bare_codes[shown]
        sides = wall_sides[shown]
        at = row - top, column - left
        old, sure = tiles[at], confidence[index]
        if kinds[tile] == _MOVER:
            movers[moving] = index
            moving += 1
            if old != UNKNOWN:  # A person hides what they stand on.
                continue
            tile, label = under_movers, NO_ID
        weight = 2 * MAX_SUPPORT if sure >= 1 else -math.log1p(-sure)
        if tile == old and label == ids[at] and (not walls.size or sides == walls[at]):
            support[at] = min(support[at] + weight, MAX_SUPPORT)
            continue
        support[at] -= weight
        if old != UNKNOWN and support[at] >= 0:
            continue
        support[at] = 0 if tile == UNKNOWN else min(-support[at], MAX_SUPPORT)
        cost = tile_costs[tile]
        change = changes[changed]
        change[0], change[1], change[2], change[3], change[4] = row, column, tile, cost, label
        change[5], change[6], change[7] = old, costs[at], ids[at]
        changed += 1
        counts[UNKNOWN] -= _open_sides(tiles, costs, walls, *at)
        counts[old] -= old != UNKNOWN
        tiles[at], ids[at], costs[at], floor[at] = tile, label, cost, kinds[tile] == _ROAMED
        counts[tile] += tile != UNKNOWN
        if walls.size:
            walls[at] = sides
        counts[UNKNOWN] += _open_sides(tiles, costs, walls, *at)
    return changes[:changed], movers[:moving], -1
