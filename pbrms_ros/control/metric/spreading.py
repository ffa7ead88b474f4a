"""Picks cells that are spread evenly over some ground."""

import numpy as np

from pbrms_ros.grids.kernel import Bytes2, Ints, kernel


@kernel
def spread_out(costs: Bytes2, cells: Ints, spacing: int, shift: int) -> Ints:
    """Of each square of the map, the most open and central of the cells, in their order."""
    height, width = costs.shape
    slots = np.zeros((height // spacing + 2, width // spacing + 2), np.int32)
    best = np.empty(len(cells) + 1, np.int32)
    worst = np.empty(len(cells) + 1, np.int32)
    count = 0
    for cell in cells:
        row, column = divmod(cell, width)
        square_row, down = divmod(row + shift, spacing)
        square_column, across = divmod(column + shift, spacing)
        badness = costs[row, column] + abs(down - spacing // 2)
        badness += abs(across - spacing // 2)
        slot = slots[square_row, square_column]
        if slot == 0:
            count += 1
            slot = slots[square_row, square_column] = count
        elif badness >= worst[slot]:
            continue
        best[slot], worst[slot] = cell, badness
    return best[1 : count + 1].copy()
