"""Reads rescue-gridworld's observation dict. This needs no simulator to be imported."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.grids.kernel import Ints2, kernel
from pbrms_ros.messages import NO_ID, UNKNOWN, Cell

OCCLUDED = 100


def read_window(
    obs: Mapping[str, Any], position: Cell
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The cells and the confidence of an Observation."""
    try:
        tiles, ids = np.array(obs["grid"], np.int32), np.array(obs["chain_grid"], np.int32)
    except (KeyError, TypeError, IndexError):
        raise InputError("an observation is a dict with 'grid' and 'chain_grid'") from None
    side = tiles.shape[-1] if tiles.ndim else 0
    if side % 2 == 0 or not tiles.size == ids.size == side * side:
        raise InputError(
            f"'grid' and 'chain_grid' should be square with an odd side, not {tiles.shape} "
            f"and {ids.shape}"
        )
    return _visible(tiles.reshape(side, side), ids.reshape(side, side), *position)


@kernel
def _visible(
    tiles: Ints2, ids: Ints2, row: int, column: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    cells, count, radius = np.empty((tiles.size, 4), np.int32), 0, len(tiles) // 2
    for i in range(len(tiles)):
        for j in range(len(tiles)):
            if tiles[i, j] != OCCLUDED and tiles[i, j] != UNKNOWN:
                cells[count, 0], cells[count, 1] = row + i - radius, column + j - radius
                cells[count, 2], cells[count, 3] = tiles[i, j], max(ids[i, j], NO_ID)
                count += 1
    return cells[:count], np.ones(count, np.float32)
