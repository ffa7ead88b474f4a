"""The cells that are not to be chosen as targets for now, by the reason why."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.grid import Grid
from pbrms_ros.messages import Cell
from pbrms_ros.snapshots import Array, Members, Stateful


class Exclusions(Stateful):
    given_up: Members[Cell]  # The agent stalled on the way to each, again and again.
    cut_off: Array  # Rows and columns from which the hazard would leave no way out.
    releases: int  # Counts the times that any could be chosen again.

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self.given_up = set()
        self.cut_off = np.empty((0, 2), np.int32)
        self.releases = 0
        self._restored()

    @property
    def mask(self) -> NDArray[np.bool_]:
        """Both kinds, as a layer over the map."""
        grid = self._grid
        if self._mask.shape != grid.tiles.shape:
            self._mask: NDArray[np.bool_] = np.zeros(grid.tiles.shape, np.bool_)
            self._mark(self.cut_off, True)
            self._mark_given_up()
        return self._mask

    def give_up(self, cell: Cell) -> None:
        self.given_up.add(cell)
        self.mask[self._grid.at(cell)] = True

    def add_cut_off(self, flat_indices: NDArray[np.int32]) -> None:
        new = flat_indices[~self.mask.take(flat_indices)]
        self.mask.put(new, True)
        self.cut_off = np.concatenate([self.cut_off, self._grid.listing(new)[:, :2]])

    def release_cut_off(self) -> None:
        if self.cut_off.size:
            self._mark(self.cut_off, False)
            self._mark_given_up()
            self.cut_off = self.cut_off[:0]
            self.releases += 1

    def clear(self) -> bool:
        """Returns whether anything was excluded."""
        had_any = bool(self.given_up or self.cut_off.size)
        if had_any:
            self.given_up.clear()
            self.cut_off = self.cut_off[:0]
            self.releases += 1
            self._restored()
        return had_any

    def _mark(self, cells: NDArray[np.int32], excluded: bool) -> None:
        grid = self._grid
        self.mask[cells[:, 0] - grid.top, cells[:, 1] - grid.left] = excluded

    def _mark_given_up(self) -> None:
        self._mark(np.array(list(self.given_up), np.int32).reshape(-1, 2), True)

    def _restored(self) -> None:
        self._mask = np.empty((0, 0), np.bool_)
