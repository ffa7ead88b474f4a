"""Walls that lie between cells.

A layer of walls has a bit for each side of each cell, numbered as headings are. A wall shuts the
way in both directions, whichever of its two cells shows it.
"""

import numpy as np

from pbrms_ros.grids.kernel import Bytes2, kernel

NO_WALLS = np.empty((0, 0), np.uint8)  # The layer of a world that has none.


@kernel
def walled(walls: Bytes2, cell: int, heading: int) -> bool:
    """Whether a wall shuts the move from a cell, which is given by its flat index."""
    if not walls.size:
        return False
    width = walls.shape[1]
    near = cell + (-width, 1, width, -1)[heading]
    ours = walls.flat[cell] >> heading
    theirs = walls.flat[near] >> (heading + 2) % 4
    return bool((ours | theirs) & 1)
