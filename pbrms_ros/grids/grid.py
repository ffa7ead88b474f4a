"""Layers over a map of unknown size, which grow in any direction."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.grids.kernel import Ints2, kernel
from pbrms_ros.grids.walls import NO_WALLS, walled
from pbrms_ros.messages import UNKNOWN, Cell
from pbrms_ros.snapshots import Array, Stateful
from pbrms_ros.specs.vocabulary import Vocabulary

BLOCK = 8
MARGIN = 48  # Unknown cells kept around all that was seen, so that kernels check no bounds.
MAX_SIDE = 8192


class Layer(NamedTuple):
    dtype: type
    fill: float
    scale: int = 1  # Cells to the side of one element.


class Grid(Stateful):
    """Element [0, 0] of each layer is the cell (top, left)."""

    LAYERS: ClassVar[dict[str, Layer]] = {
        "tiles": Layer(np.uint8, UNKNOWN),
        "costs": Layer(np.uint8, 0),
    }
    top: int
    left: int
    tiles: Array
    costs: Array
    walls: Array = NO_WALLS  # Between cells. It grows only in a world that has them.

    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self.top = self.left = 0
        self._layers = dict(self.LAYERS)  # Those that grow. The others stay empty.
        for name, layer in self.LAYERS.items():
            setattr(self, name, np.empty((0, 0), layer.dtype))
        self._words_for_walls = vocabulary if vocabulary and vocabulary.walls else None
        if self._words_for_walls:
            self._layers["walls"] = Layer(np.uint8, 0)

    def at(self, cell: Cell) -> Cell:
        """A cell's index in the layers."""
        return cell[0] - self.top, cell[1] - self.left

    def cell(self, flat_index: int) -> Cell:
        row, column = divmod(int(flat_index), self.tiles.shape[1])
        return row + self.top, column + self.left

    def walled(self, cell: Cell, heading: int) -> bool:
        """Whether a wall between cells shuts that way from a cell."""
        if not self.walls.size:
            return False
        row, column = self.at(cell)
        return walled(self.walls, row * self.walls.shape[1] + column, heading)

    def cover(self, centre: Cell, cells: NDArray[np.int32]) -> int:
        """Makes room around `centre` for the cells. Returns how far from it they reach."""
        reach = _reach(cells, *centre)
        if not self.tiles.size:
            self.top, self.left = centre
        (row, column), (height, width), need = self.at(centre), self.tiles.shape, reach + MARGIN
        if not (need <= row < height - need and need <= column < width - need):
            self._grow(_padding(row, need, height), _padding(column, need, width))
        return reach

    def seen(self) -> tuple[slice, slice]:
        """The part of the layers that holds known cells. This reads the whole map."""
        known = self.tiles != UNKNOWN
        rows, columns = np.flatnonzero(known.any(axis=1)), np.flatnonzero(known.any(axis=0))
        if not rows.size:
            return slice(0, 0), slice(0, 0)
        return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)

    def listing(self, flat_indices: NDArray[Any]) -> NDArray[np.int32]:
        """Cells in the form of Context.changes."""
        at = np.unravel_index(flat_indices, self.tiles.shape)
        columns = (at[0] + self.top, at[1] + self.left, self.tiles[at], self.costs[at])
        return self.add_walls(np.column_stack(columns).astype(np.int32))

    def add_walls(self, changes: NDArray[np.int32]) -> NDArray[np.int32]:
        """Adds each cell's walls to its tile code, as messages have it."""
        if words := self._words_for_walls:
            sides = self.walls[changes[:, 0] - self.top, changes[:, 1] - self.left]
            changes[:, 2] += words.added_by_walls[sides]
        return changes

    def take_walls(self, changes: NDArray[np.int32]) -> tuple[NDArray[np.int32], bool]:
        """Moves the walls of Context.changes into the layer. Returns the changes with bare tile
        codes, and whether any wall came or went."""
        if not (self._words_for_walls and changes.size):
            return changes, False
        cells = changes[:, 0] - self.top, changes[:, 1] - self.left
        sides = self._words_for_walls.wall_sides[changes[:, 2]]
        moved = bool((self.walls[cells] != sides).any())
        self.walls[cells] = sides
        bare = changes.copy()
        bare[:, 2] = self._words_for_walls.bare_codes[changes[:, 2]]
        return bare, moved

    def _grow(self, rows: tuple[int, int], columns: tuple[int, int]) -> None:
        height, width = self.tiles.shape
        if max(height + sum(rows), width + sum(columns)) > MAX_SIDE:
            raise InputError(
                f"the map would pass the limit of {MAX_SIDE} cells a side; has the pose jumped?"
            )
        for name, layer in self._layers.items():
            padding = np.array([rows, columns]) // layer.scale
            setattr(self, name, np.pad(getattr(self, name), padding, constant_values=layer.fill))
        self.top -= rows[0]
        self.left -= columns[0]


def _padding(index: int, need: int, size: int) -> tuple[int, int]:
    # Growing by a share of the size keeps the copying constant per cell seen.
    extra = max(4 * BLOCK, size // 4)
    before, after = (
        (short + extra) // BLOCK * BLOCK if short > 0 else 0
        for short in (need - index, index + need + 1 - size)
    )
    return before, after


@kernel
def _reach(cells: Ints2, row: int, column: int) -> int:
    reach = 0
    for index in range(len(cells)):
        reach = max(reach, abs(cells[index, 0] - row), abs(cells[index, 1] - column))
    return reach
