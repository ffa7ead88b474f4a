"""A map as a state sees it: the tiles that the state must not cross block, as obstacles do."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.grid import Grid


class Barring:
    """Keeps a copy of a layer for each set of tile codes that is asked for."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._copies: dict[tuple[str, frozenset[int]], NDArray[np.uint8]] = {}

    def layer(self, name: str, barred: frozenset[int]) -> NDArray[np.uint8]:
        """The grid's layer of that name, with 0 on the barred tiles."""
        source: NDArray[np.uint8] = getattr(self._grid, name)
        if not barred:
            return source
        copy = self._copies.get((name, barred))
        if copy is None or copy.shape != source.shape:
            copy = source * ~np.isin(self._grid.tiles, list(barred))
            self._copies[name, barred] = copy
        return copy

    def follow(self, changes: NDArray[np.int32]) -> None:
        """Takes Context.changes, once the grid has them."""
        if not (self._copies and changes.size):
            return
        grid = self._grid
        cells = changes[:, 0] - grid.top, changes[:, 1] - grid.left
        for (name, barred), copy in self._copies.items():
            if copy.shape == grid.tiles.shape:  # Otherwise it is made anew when it is asked for.
                is_open = ~np.isin(grid.tiles[cells], list(barred))
                copy[cells] = getattr(grid, name)[cells] * is_open
