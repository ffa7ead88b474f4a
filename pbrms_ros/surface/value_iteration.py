"""The learned surface's two kernels.

Both take `values` for the whole map, and a row for each pose to solve: its index in `values`, its
tile, and for each move the pose that it lands on and a weight. `chances` are by tile, action and
move. Values only rise, which keeps those that were set at the target.
"""

from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import Bytes, Ints, Ints2, kernel

Doubles = Annotated[NDArray[np.float64], numba.float64[::1]]
Doubles2 = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
Doubles3 = Annotated[NDArray[np.float64], numba.float64[:, :, ::1]]

MAX_SWEEPS = 400
TOLERANCE = 2e-6  # Of a value's relative change in one sweep.


@kernel
def settle(
    values: Doubles, poses: Ints, tiles: Bytes, chances: Doubles3, landed: Ints2, weights: Doubles2
) -> None:
    """In place. Poses come nearest first, so one sweep carries the target's value to all."""
    for _ in range(MAX_SWEEPS):
        settled = True
        for row, pose in enumerate(poses):
            best = values[pose]
            for action in range(chances.shape[1]):
                onward = staying = 0.0
                for move in range(chances.shape[2]):
                    weight = chances[tiles[row], action, move] * weights[row, move]
                    if landed[row, move] == pose:
                        staying += weight
                    else:
                        onward += weight * values[landed[row, move]]
                best = max(best, onward / (1 - staying))  # It repeats the action until it moves.
            settled &= best <= values[pose] * (1 + TOLERANCE)
            values[pose] = best
        if settled:
            return


@kernel
def count_down(
    values: Doubles,
    poses: Ints,
    tiles: Bytes,
    chances: Doubles3,
    landed: Ints2,
    weights: Doubles2,
    steps: int,
) -> NDArray[np.float64]:
    """The poses' values with each number of steps left, from 0 to `steps`."""
    table = np.empty((steps + 1, len(poses)))
    for left in range(steps + 1):
        for row, pose in enumerate(poses):
            best = values[pose]
            for action in range(chances.shape[1] if left else 0):
                expected = 0.0
                for move in range(chances.shape[2]):
                    weight = chances[tiles[row], action, move] * weights[row, move]
                    expected += weight * values[landed[row, move]]
                best = max(best, expected)
            table[left, row] = best
        for row, pose in enumerate(poses):
            values[pose] = table[left, row]
    return table
