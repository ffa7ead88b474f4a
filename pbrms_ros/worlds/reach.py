"""Where on a map a round robot can drive, on a lattice that is finer than the map's pixels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.grids.kernel import Flags2, Floats2, kernel
from pbrms_ros.messages import Frame
from pbrms_ros.worlds.clearance import clearance
from pbrms_ros.worlds.nav2_map import OccupancyMap
from pbrms_ros.worlds.outdoors import find_outdoors

MAX_SIDE_CELLS = 2000
_TOUCHING_M = 1e-4
_FINE_ENOUGH_M = 0.03
# Pixels are not divided into more lattice points than this.
_MOST_POINTS = 12_000_000
# Less clearance than this, in lattice steps, cannot be told from a slanted wall.
LEAST_CLEARANCE = 0.5

Mask = NDArray[np.bool_]


class Reach:
    """The lattice's rows run up, as y does. A place on it is column + row * 1j, and lengths are in
    its steps. `room` is each point's clearance, and `reachable` is where the robot's centre can be.

    The area is that of the first of the `listed` points, or else the largest one indoors. A listed
    point outdoors makes the outdoors count as floor.
    """

    def __init__(
        self,
        occupancy: OccupancyMap,
        cell_size: float,
        robot_radius: float,
        listed: Sequence[tuple[float, ...]] = (),
    ) -> None:
        self.occupancy = occupancy
        free = occupancy.free
        outdoors = find_outdoors(occupancy)
        listed_pixels = [occupancy.pixel_at(*point) for point in listed]
        if any(pixel and outdoors[pixel] for pixel in listed_pixels):
            outdoors[:] = False
        self.indoors = free & ~outdoors

        pixels = self.indoors[::-1]
        rows = _span(pixels)
        columns = _span(pixels.T)
        self._pixels = pixels[rows, columns]
        pixel_m = occupancy.spec.resolution
        side_cells = max(self._pixels.shape) * pixel_m / cell_size
        if not 0 < side_cells <= MAX_SIDE_CELLS:
            raise InputError(
                f"{occupancy.path}: cells of {cell_size:g} m make the map {side_cells:.5g} cells "
                f"across; the limit is {MAX_SIDE_CELLS}"
            )
        wanted = max(math.ceil(8 * pixel_m / cell_size), 2 if pixel_m > _FINE_ENOUGH_M else 1)
        self._per_pixel = max(min(wanted, math.isqrt(_MOST_POINTS // self._pixels.size)), 1)
        self.step_m = pixel_m / self._per_pixel
        # The place of the image's lower left corner.
        self.map_origin = -complex(columns.start, rows.start) * self._per_pixel
        self._map_frame = Frame(self.step_m, *occupancy.spec.origin)

        fine = self._pixels.repeat(self._per_pixel, axis=0).repeat(self._per_pixel, axis=1)
        radius = (robot_radius + _TOUCHING_M) / self.step_m
        self.radius = min(max(radius, LEAST_CLEARANCE), *fine.shape)
        # Of two cells with a tight spot between them, one is within half a cell of it.
        furthest = min(self.radius + cell_size / self.step_m / 2, *fine.shape)
        self.room = clearance(fine, math.ceil(furthest) + 3)
        self.reachable = self._choose_area(listed)

    def place_of(self, x: float, y: float) -> complex:
        frame = self._map_frame
        return self.map_origin + complex(x - frame.x, y - frame.y) / complex(*frame.along)

    def point_of(self, place: complex) -> tuple[float, float]:
        offset = place - self.map_origin
        return self._map_frame.point(-offset.imag, offset.real)

    def walk_from(self, place: complex, furthest: float) -> "Walk":
        return Walk(self.room, place, furthest)

    def fits_near(self, place: complex) -> complex | None:
        """The nearest place where the robot fits, if its body would be at or beside this one."""
        walk = self.walk_from(place, 2 * self.radius + 2)
        return walk.nearest(self.room[walk.window] > self.radius)

    def floor_m2(self, centres: Mask) -> float:
        """The floor under a robot at these lattice points, with the corners beside it."""
        step = self._per_pixel
        pixels = centres[:-1:step, :-1:step] | centres[step // 2 : -1 : step, step // 2 : -1 : step]
        spread = math.ceil(2 * self.radius / step) + 2
        floor = ndimage.binary_dilation(pixels, iterations=spread, mask=self._pixels)
        return np.count_nonzero(floor) * self.occupancy.spec.resolution**2

    def wall_angle(self) -> float:
        """The way that most walls run, within an eighth of a turn of the map's x axis. It is 0 if
        they run along that axis, or every way."""
        stride = max(math.isqrt(self._pixels.size // 500_000), 1)
        shade = np.pad(self._pixels[::stride, ::stride], 8).astype(np.float32)
        across = ndimage.gaussian_filter(shade, 2, order=(0, 1))
        up = ndimage.gaussian_filter(shade, 2, order=(1, 0))
        # The fourth power makes walls at right angles agree.
        votes = np.square(np.square(across + 1j * up))
        angle = float(np.angle(votes.sum())) / 4
        agreed = abs(votes.sum()) > 0.1 * np.abs(votes).sum()
        return angle if agreed and abs(angle) > math.radians(0.5) else 0.0

    def _choose_area(self, listed: Sequence[tuple[float, ...]]) -> Mask:
        fits = self.room > self.radius
        areas, count = ndimage.label(fits, np.ones((3, 3)))
        anchor = self.fits_near(self.place_of(*listed[0])) if listed else None
        if anchor is not None:
            return areas == areas[int(anchor.imag), int(anchor.real)]
        if count <= 1:
            return fits
        floor = np.zeros(count + 1)
        for labels, room in zip(areas, self.room, strict=True):
            # At an area's edge, the robot's body covers a radius more.
            covers = 1 + self.radius * (room <= self.radius + 1)
            floor += np.bincount(labels, covers, minlength=count + 1)
        return areas == 1 + floor[1:].argmax()


class Walk:
    """How far it is on foot from one place to those in a `window` of the lattice around it."""

    def __init__(self, room: NDArray[np.float32], start: complex, furthest: float) -> None:
        half = math.ceil(furthest)
        bottom = max(round(start.imag) - half, 0)
        left = max(round(start.real) - half, 0)
        top = max(round(start.imag) + half + 1, 0)
        right = max(round(start.real) + half + 1, 0)
        self.window = slice(bottom, top), slice(left, right)
        self._corner = complex(left, bottom)
        walkable = room[self.window] > 0
        self._lengths: Floats2 = np.full_like(room[self.window], np.inf)
        points = np.argwhere(walkable)
        gaps = np.abs(self._corner + points[:, 1] + 1j * points[:, 0] - start)
        # A start right by a wall may lie among lattice points that all touch it.
        if len(gaps) and gaps.min() < 1.5:
            self._lengths[tuple(points[gaps.argmin()])] = 0
            spread_lengths(self._lengths, walkable, furthest)

    def length_to(self, place: complex) -> float:
        row = round((place - self._corner).imag)
        column = round((place - self._corner).real)
        height, width = self._lengths.shape
        inside = 0 <= row < height and 0 <= column < width
        return float(self._lengths[row, column]) if inside else math.inf

    def nearest(self, wanted: Mask) -> complex | None:
        """`wanted` is shaped like the window."""
        lengths = np.where(wanted, self._lengths, np.inf)
        if not np.isfinite(lengths).any():
            return None
        row, column = divmod(int(lengths.argmin()), lengths.shape[1])
        return self._corner + complex(column, row)


@kernel
def spread_lengths(lengths: Floats2, allowed: Flags2, furthest: float) -> None:
    """From the finite `lengths`, fills in those of the shortest ways over `allowed` points, as far
    as `furthest`. It sweeps up and down until nothing changes, and so needs no queue."""
    rows, columns = lengths.shape
    # Only a row beside one that changed can change.
    changed_in_sweep = np.zeros(rows + 2, np.int64)
    sweep = 0
    while sweep < changed_in_sweep.max() + 2:
        sweep += 1
        way = 1 if sweep % 2 else -1
        for row in range(rows):
            row = row if way == 1 else rows - 1 - row
            if changed_in_sweep[row : row + 3].max() < sweep - 2:
                continue
            last_row = min(max(row - way, 0), rows - 1)
            for column in range(columns):
                column = column if way == 1 else columns - 1 - column
                if not allowed[row, column]:
                    continue
                last = min(max(column - way, 0), columns - 1)
                following = min(max(column + way, 0), columns - 1)
                straight = min(lengths[row, last], lengths[last_row, column]) + 1
                slanted = min(lengths[last_row, last], lengths[last_row, following]) + math.sqrt(2)
                length = min(straight, slanted)
                if length <= furthest and length < lengths[row, column] - 0.01:
                    lengths[row, column] = length
                    changed_in_sweep[row + 1] = sweep


def _span(pixels: Mask) -> slice:
    """The rows from the first that has a pixel set to the last."""
    first, last = np.flatnonzero(pixels.any(axis=1))[[0, -1]].tolist()
    return slice(first, last + 1)
