"""The compiled loops over a building's pixels. Lengths are in pixels, and a point is
column + row * 1j. Every array has a solid border, so no loop checks its bounds."""

import math
from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import Flags2, Floats2, kernel

Point = Annotated[complex, numba.complex128]
Points = Annotated[NDArray[np.complex128], numba.complex128[::1]]
Lengths = Annotated[NDArray[np.float64], numba.float64[::1]]

# Two points can be this much nearer than the centres of their pixels.
_DIAGONAL = math.sqrt(2)
# Takes a ray just over a pixel's edge.
_NUDGE = 1e-6


@kernel
def cast_ray(distance: Floats2, start: Point, way: Point, reach: float) -> float:
    """How far along the unit vector `way` the first solid pixel begins, or infinity if beyond
    `reach`. `distance` runs from each pixel's centre to the nearest solid one's."""
    per_column = 1 / max(abs(way.real), 1e-12)
    per_row = 1 / max(abs(way.imag), 1e-12)
    along = 0.0
    while along <= reach:
        x = start.real + along * way.real
        y = start.imag + along * way.imag
        column = int(x)
        row = int(y)
        clear = distance[row, column]
        if clear > 2:
            along += clear - _DIAGONAL
        elif clear == 0:
            return along
        else:
            to_column = (column + 1 - x if way.real >= 0 else x - column) * per_column
            to_row = (row + 1 - y if way.imag >= 0 else y - row) * per_row
            along += min(to_column, to_row) + _NUDGE
    return math.inf


@kernel
def cast_rays(distance: Floats2, start: Point, ways: Points, reach: float) -> Lengths:
    lengths = np.empty(len(ways))
    for beam in range(len(ways)):
        lengths[beam] = cast_ray(distance, start, ways[beam], reach)
    return lengths


@kernel
def disc_touches(distance: Floats2, centre: Point, radius: float) -> bool:
    """Whether the disc overlaps the square of a solid pixel."""
    if distance[int(centre.imag), int(centre.real)] > radius + _DIAGONAL:
        return False
    rows, columns = distance.shape
    left = max(int(centre.real - radius), 0)
    right = min(int(centre.real + radius) + 1, columns)
    for row in range(max(int(centre.imag - radius), 0), min(int(centre.imag + radius) + 1, rows)):
        gap_y = max(abs(row + 0.5 - centre.imag) - 0.5, 0.0)
        for column in range(left, right):
            gap_x = max(abs(column + 0.5 - centre.real) - 0.5, 0.0)
            if distance[row, column] == 0 and gap_x**2 + gap_y**2 < radius**2:
                return True
    return False


@kernel
def cross_off_seen(
    unseen: Flags2, distance: Floats2, stride: int, eye: Point, gaze: Point, half_view: float
) -> int:
    """Clears the samples in view, and counts them. `unseen` samples every `stride`th pixel, and
    `gaze` is as long as the view is deep."""
    reach = abs(gaze)
    least_cosine = math.cos(half_view)
    rows, columns = unseen.shape
    bottom = max(int((eye.imag - reach) / stride), 0)
    top = min(int((eye.imag + reach) / stride) + 1, rows)
    left = max(int((eye.real - reach) / stride), 0)
    right = min(int((eye.real + reach) / stride) + 1, columns)
    count = 0
    for row in range(bottom, top):
        for column in range(left, right):
            if not unseen[row, column]:
                continue
            offset = complex(column * stride + 0.5, row * stride + 0.5) - eye
            length = math.sqrt(offset.real**2 + offset.imag**2)
            ahead = (offset * gaze.conjugate()).real / reach
            if length > reach or ahead < least_cosine * length:
                continue
            if length == 0 or math.isinf(cast_ray(distance, eye, offset / length, length)):
                unseen[row, column] = False
                count += 1
    return count
