"""What is solid in a building, and where a robot fits. Points are in the floor map's frame."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building import pixels
from pbrms_ros.worlds.building.layout import FloorMap

# Floor is reachable where the robot has this much to spare on each side.
SPARE_M = 0.1
EIGHT_NEIGHBOURS = np.ones((3, 3), bool)
_FURTHEST_M = 1.6
_BAND_ROWS = 512


class Ground:
    """Its arrays have a solid border, one pixel wide, around the floor map's."""

    def __init__(self, floor_map: FloorMap, dark: NDArray[np.bool_] | None = None) -> None:
        free = np.asarray(floor_map.free, bool)
        if dark is not None and dark.shape != free.shape:
            raise InputError(f"the dark mask is {dark.shape} pixels, and the floor {free.shape}")
        self.pixel_m = floor_map.resolution
        x, y, yaw = floor_map.origin
        # Turns and scales a way in metres into one in pixels.
        self.pixels_per_m = cmath.rect(1 / self.pixel_m, -yaw)
        self.corner = complex(x, y) - (1 + 1j) / self.pixels_per_m
        self.dark = None if dark is None else np.pad(dark.astype(bool), 1)
        free = np.pad(free, 1)
        if self.dark is not None:
            free &= ~self.dark
        self.distance = _distance_to_solid(free, math.ceil(_FURTHEST_M / self.pixel_m) + 2)

    def in_pixels(self, at: complex) -> complex:
        return (at - self.corner) * self.pixels_per_m

    def pixel_of(self, at: complex) -> tuple[int, int]:
        """Its row and column. A point beyond the edge gets the border's."""
        point = self.in_pixels(at)
        rows, columns = self.distance.shape
        return min(max(int(point.imag), 0), rows - 1), min(max(int(point.real), 0), columns - 1)

    def centre_of(self, row: int, column: int) -> complex:
        return self.corner + complex(column + 0.5, row + 0.5) / self.pixels_per_m

    def is_free(self, at: complex) -> bool:
        return bool(self.distance[self.pixel_of(at)] > 0)

    def fits(self, at: complex, radius_m: float) -> bool:
        return self.is_free(at) and not pixels.disc_touches(
            self.distance, self.in_pixels(at), radius_m / self.pixel_m
        )

    def in_sight(self, eye: complex, point: complex) -> bool:
        """Whether nothing solid lies between them. `eye` must be on the floor."""
        way = (point - eye) * self.pixels_per_m
        if way == 0:
            return True
        wall = pixels.cast_ray(self.distance, self.in_pixels(eye), way / abs(way), abs(way))
        return math.isinf(wall)

    def clear_by(self, metres: float) -> NDArray[np.bool_]:
        """The pixels whose centres are at least this far from anything solid."""
        return self.distance >= metres / self.pixel_m + 0.5

    def reachable(self, radius_m: float, start: complex | None) -> NDArray[np.bool_]:
        """Where the robot's centre can go: in the area nearest to `start`, or the largest one."""
        roomy = self.clear_by(radius_m + SPARE_M)
        areas, count = ndimage.label(roomy, EIGHT_NEIGHBOURS)
        if count == 0:
            raise InputError(
                f"nowhere on the floor does a robot of radius {radius_m:g} m have "
                f"{SPARE_M:g} m to spare"
            )
        if start is None:
            return np.asarray(areas == np.bincount(areas[roomy]).argmax())
        row, column = self.pixel_of(start)
        rows, columns = np.nonzero(roomy)
        nearest = np.argmin((rows - row) ** 2 + (columns - column) ** 2)
        return np.asarray(areas == areas[rows[nearest], columns[nearest]])


def _distance_to_solid(free: NDArray[np.bool_], furthest: int) -> NDArray[np.float32]:
    """In pixels, and at most `furthest`. SciPy takes some 30 bytes a pixel, so it gets a band of
    rows at a time."""
    distance = np.empty(free.shape, np.float32)
    for first in range(0, len(free), _BAND_ROWS):
        below = min(first, furthest)
        band = ndimage.distance_transform_edt(free[first - below : first + _BAND_ROWS + furthest])
        distance[first : first + _BAND_ROWS] = band[below : below + _BAND_ROWS]
    return np.minimum(distance, furthest, out=distance)
