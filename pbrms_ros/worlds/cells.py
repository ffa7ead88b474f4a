"""Lays one grid of cells over the ground that a robot can reach. Places and lengths are those of
`Reach`'s lattice, and rows run up."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.grids.kernel import Flags2, Floats2, compiled
from pbrms_ros.worlds.reach import LEAST_CLEARANCE, Mask, Reach, spread_lengths

Places = NDArray[np.complex128]


class Grid(NamedTuple):
    """`angle` is from the map's x axis, and `shift` from its origin, in cells."""

    cell_m: float
    angle: float
    shift: complex


@dataclass(frozen=True)
class Cells:
    """`free` is one connected area, with a blocked rim. Each free cell has a spot: the place
    nearest to its centre where the robot fits."""

    grid: Grid
    centres: Places
    spots: Places
    free: Mask

    def within(self, reach: Reach, drive_m: float, among: Mask | None = None) -> Mask:
        """The lattice points that are no more than this drive from a cell's spot."""
        spots = self.spots[self.free if among is None else among]
        lengths = np.full(reach.room.shape, np.inf, np.float32)
        lengths[spots.imag.astype(int), spots.real.astype(int)] = 0
        spread_lengths(lengths, reach.reachable, drive_m / reach.step_m)
        return np.isfinite(lengths)


class _Ground(NamedTuple):
    room: Floats2
    reachable: Flags2
    # The clearance that is needed at a cell's centre, and on the line to a neighbour's.
    needed: float
    # From one cell's centre to the next along a row.
    step: complex


def lay_cells(reach: Reach, grid: Grid, on_centres: bool) -> Cells:
    """The robot can drive between the spots of any two free neighbours, and no wall stands between
    their centres. If `on_centres`, it can drive straight from one centre to the other."""
    step = cmath.rect(grid.cell_m / reach.step_m, grid.angle)
    centres = _centres(reach, step, grid.shift)
    needed = float(reach.radius) if on_centres else LEAST_CLEARANCE
    ground = _Ground(reach.room, reach.reachable, needed, step)
    spots, room = _find_spots(ground, centres)
    free = np.isfinite(spots)
    _block_splits(free, room, _find_splits(ground, centres, spots, on_centres))
    areas, count = ndimage.label(free)
    if count > 1:
        free = areas == np.bincount(areas[free]).argmax()
    return Cells(grid, centres, spots, free)


def _centres(reach: Reach, step: complex, shift: complex) -> Places:
    """With at least one beyond the lattice on every side."""
    top, right = np.subtract(reach.room.shape, 1)
    first = reach.map_origin + (0.5 + 0.5j + shift) * step
    corners = (np.array([0, right, 1j * top, right + 1j * top]) - first) / step
    columns = np.arange(math.floor(corners.real.min()), math.ceil(corners.real.max()) + 1)
    rows = np.arange(math.floor(corners.imag.min()), math.ceil(corners.imag.max()) + 1)
    return first + (columns + 1j * rows[:, None]) * step


def _block_splits(free: Mask, room: NDArray[np.float64], splits: NDArray[np.int64]) -> None:
    """A wall may be thinner than a cell. Of two neighbours that it splits, the tighter becomes the
    wall, unless the roomier already has."""
    rooms = room.ravel()[splits]
    splits = np.where(rooms[:, :1] <= rooms[:, 1:], splits, splits[:, ::-1])
    cells = free.ravel()
    for tighter, roomier in splits[np.argsort(-rooms.max(axis=1), kind="stable")].tolist():
        if cells[roomier]:
            cells[tighter] = False


@compiled
def _room_at(room: Floats2, place: complex) -> float:
    """Interpolated, and 0 beyond the lattice."""
    if not (0 <= place.imag < room.shape[0] - 1 and 0 <= place.real < room.shape[1] - 1):
        return 0.0
    row = int(place.imag)
    column = int(place.real)
    across = place.real - column
    below = room[row, column] * (1 - across) + room[row, column + 1] * across
    above = room[row + 1, column] * (1 - across) + room[row + 1, column + 1] * across
    return below + (above - below) * (place.imag - row)


@compiled
def _line_is_clear(room: Floats2, start: complex, end: complex, needed: float) -> bool:
    length = abs(end - start)
    along = 0.0
    while along < length:
        spare = _room_at(room, start + (end - start) * (along / length)) - needed
        if spare <= 0:
            return False
        along += max(spare / math.sqrt(2), 0.25)
    return True


@compiled
def _spot_of(ground: _Ground, centre: complex) -> complex:
    """The reachable lattice point in the cell that is nearest to its centre, or infinity."""
    if ground.reachable[round(centre.imag), round(centre.real)]:
        return complex(round(centre.real), round(centre.imag))
    side = abs(ground.step)
    half_side = max(side / 2, 1.0)
    half = math.ceil(half_side * math.sqrt(2))
    rows, columns = ground.reachable.shape
    spot = complex(math.inf, 0)
    for row in range(max(int(centre.imag) - half, 0), min(int(centre.imag) + half + 2, rows)):
        left = max(int(centre.real) - half, 0)
        for column in range(left, min(int(centre.real) + half + 2, columns)):
            if not ground.reachable[row, column]:
                continue
            offset = (complex(column, row) - centre) * ground.step.conjugate() / side
            in_cell = max(abs(offset.real), abs(offset.imag)) <= half_side
            if in_cell and abs(offset) < abs(spot - centre):
                spot = complex(column, row)
    return spot


@compiled
def _find_spots(ground: _Ground, centres: Places) -> tuple[Places, NDArray[np.float64]]:
    """Each cell's spot, or infinity, and the clearance at its centre."""
    spots = np.full(centres.shape, complex(math.inf, 0))
    room = np.zeros(centres.shape)
    for cell, centre in np.ndenumerate(centres):
        room[cell] = _room_at(ground.room, centre)
        if room[cell] > ground.needed:
            spots[cell] = _spot_of(ground, centre)
    return spots, room


@compiled
def _is_short_drive(ground: _Ground, start: complex, end: complex) -> bool:
    """Whether the robot gets from one spot to the other within half a cell of the box that they
    span."""
    margin = math.ceil(abs(ground.step) / 2)
    bottom = max(int(min(start.imag, end.imag)) - margin, 0)
    left = max(int(min(start.real, end.real)) - margin, 0)
    top = int(max(start.imag, end.imag)) + margin + 1
    right = int(max(start.real, end.real)) + margin + 1
    allowed = ground.reachable[bottom:top, left:right].copy()
    lengths = np.full(allowed.shape, np.inf, np.float32)
    lengths[int(start.imag) - bottom, int(start.real) - left] = 0
    spread_lengths(lengths, allowed, math.inf)
    return math.isfinite(lengths[int(end.imag) - bottom, int(end.real) - left])


@compiled
def _is_straight_drive(ground: _Ground, start: complex, end: complex) -> bool:
    steps = max(int(abs(end.real - start.real)), int(abs(end.imag - start.imag)))
    for step in range(1, steps):
        place = start + (end - start) * (step / steps)
        if not ground.reachable[round(place.imag), round(place.real)]:
            return False
    return True


@compiled
def _find_splits(
    ground: _Ground, centres: Places, spots: Places, on_centres: bool
) -> NDArray[np.int64]:
    """The neighbours that have spots and no move between them, as pairs of flat indices."""
    columns = centres.shape[1]
    centres = centres.ravel()
    spots = spots.ravel()
    splits = np.empty((2 * len(spots), 2), np.int64)
    count = 0
    for cell in np.flatnonzero(np.isfinite(spots)):
        for other in (cell + 1, cell + columns):
            if not np.isfinite(spots[other]):
                continue
            if _line_is_clear(ground.room, centres[cell], centres[other], ground.needed) and (
                on_centres
                or _is_straight_drive(ground, spots[cell], spots[other])
                or _is_short_drive(ground, spots[cell], spots[other])
            ):
                continue
            splits[count] = cell, other
            count += 1
    return splits[:count]
