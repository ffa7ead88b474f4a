"""How far each point of a map is from the nearest obstacle, as far as that matters."""

import numpy as np
from numpy.typing import NDArray

_STRIP = 100_000  # Pixels that are worked on at once, so that they stay in the cache.


def clearance(free: NDArray[np.bool_], reach: int) -> NDArray[np.float32]:
    """Pixels from each pixel corner to the nearest pixel that is not free, or to the edge.

    Distances stop at `reach`. That makes this several times quicker and smaller than SciPy's
    transform, which has no such limit.
    """
    field = np.zeros(np.add(free.shape, 1), np.float32)
    for row in range(1, len(free)):
        both = free[row - 1] & free[row]
        field[row, 1:-1] = np.minimum(field[row - 1, 1:-1] + 1, reach) * (both[1:] & both[:-1])
    for row in range(len(free) - 1, 0, -1):
        np.minimum(field[row], field[row + 1] + 1, out=field[row])
    # So far each distance is to an obstacle in the same column.
    for strip in np.array_split(field, min(len(field), 1 + field.size // _STRIP)):
        in_column = strip**2
        nearest = in_column.copy()
        for aside in range(1, min(int(strip.max()), strip.shape[1] // 2 + 1)):
            other = in_column + aside**2
            np.minimum(nearest[:, aside:], other[:, :-aside], out=nearest[:, aside:])
            np.minimum(nearest[:, :-aside], other[:, aside:], out=nearest[:, :-aside])
        np.sqrt(nearest, out=strip)
    return field
