"""Shows the policy what blocks besides tiles: walls between cells, and what a state forbids."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.grid import Grid
from pbrms_ros.messages import HEADINGS, OBSTACLE, POTENTIAL, SLOPE, TILE, UNKNOWN, Cell


def show_barred(crop: NDArray[np.float32], barred: frozenset[int]) -> None:
    """The target may be such a tile too. It has a slope, and so stays free."""
    for code in barred:
        is_barred = crop[TILE] == np.float32(code / UNKNOWN)
        crop[OBSTACLE][is_barred & (crop[SLOPE] == -1)] = 1


def show_walls(crop: NDArray[np.float32], grid: Grid, position: Cell, heading: int) -> None:
    """A neighbour behind a wall shows as an obstacle. Further cells just lie lower."""
    centre = crop.shape[1] // 2
    for turns, (down, right) in enumerate(HEADINGS):
        if grid.walled(position, (heading + turns) % 4):
            neighbour = crop[:, centre + down, centre + right]
            neighbour[OBSTACLE] = 1
            neighbour[SLOPE] = -1
            neighbour[POTENTIAL] = 0
