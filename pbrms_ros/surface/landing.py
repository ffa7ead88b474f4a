"""Where a move ends among obstacles. Learning a model and planning with it share this rule."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import Bytes, Bytes2, Ints, Ints2, kernel
from pbrms_ros.grids.walls import walled
from pbrms_ros.surface.dynamics import BLOCKS, ENDS

NO_GOAL = -1


@kernel
def turned(down: int, right: int, heading: int) -> tuple[int, int]:
    """An offset in the agent's frame, on the map."""
    for _ in range(heading):
        down, right = right, -down
    return down, right


@kernel
def land(
    tiles: Bytes2, walls: Bytes2, effects: Bytes, goal: int, cell: int, down: int, right: int
) -> int:
    """Walks the rows and then the columns, from and to a flat index. An obstacle ends the leg that
    meets it. A tile that ends the episode ends both, and so does the cell `goal`."""
    width = tiles.shape[1]
    legs = (abs(down), 2 if down > 0 else 0), (abs(right), 1 if right > 0 else 3)
    for length, heading in legs:
        for _ in range(length):
            near = cell + (-width, 1, width, -1)[heading]
            effect = ENDS if near == goal else effects[tiles.flat[near]]
            if effect == BLOCKS or walled(walls, cell, heading):
                break
            cell = near
            if effect == ENDS:
                return cell
    return cell


@kernel
def landings(
    tiles: Bytes2,
    walls: Bytes2,
    effects: Bytes,
    goal: int,
    cells: Ints,
    moves: Ints2,
    headings: int,
) -> NDArray[np.int32]:
    """The pose after each move, from each pose on the cells."""
    poses = np.empty((len(cells) * headings, len(moves)), np.int32)
    for row in range(len(poses)):
        cell = cells[row // headings]
        heading = row % headings
        for move in range(len(moves)):
            down, right = turned(moves[move, 0], moves[move, 1], heading)
            landed = land(tiles, walls, effects, goal, cell, down, right)
            poses[row, move] = landed * headings + (heading + moves[move, 2]) % headings
    return poses
