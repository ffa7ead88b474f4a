"""Cuts an occupancy map into the cells between which a round robot can drive."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.messages import Frame
from pbrms_ros.worlds.nav2_map import OccupancyMap

MAX_SIDE = 2000  # Cells.
_TOUCHING = 1e-4  # Metres.
_SHIFTS = (0.0, 0.2, 0.4, 0.6, 0.8)  # Of the grid from the map's origin, in cells.

Field = NDArray[np.float64]


@dataclass(frozen=True)
class Floor:
    """`free` has a blocked rim, and `frame` places its cells in the map's frame."""

    free: NDArray[np.bool_]
    frame: Frame


def cut_floor(occupancy: OccupancyMap, cell_size: float, robot_radius: float) -> Floor:
    """A robot on the centre of a free cell, or driving from it to a free neighbour, touches no
    pixel that is occupied or unknown.

    A doorway is lost if no line of centres runs through it, so the grid is shifted to where it
    joins up the most ground.
    """
    pixels, spec = occupancy.free[::-1], occupancy.spec  # Here rows run up, as y does.
    if not pixels.any():
        raise InputError(f"{occupancy.path}: no pixel is free; check negate and free_thresh")
    box = ndimage.find_objects(pixels.view(np.uint8))[0]
    scale = cell_size / spec.resolution
    if not 0 < (side := max(pixels[box].shape) / scale) <= MAX_SIDE:
        raise InputError(
            f"{occupancy.path}: cells of {cell_size:g} m make the map {side:.0f} cells across; "
            f"the limit is {MAX_SIDE}"
        )
    field, needed = _clearance(pixels[box]), (robot_radius + _TOUCHING) / spec.resolution
    rows, columns = (
        [_Lines(turned, _centres(span, scale, shift), needed) for shift in _SHIFTS]
        for turned, span in zip((field, field.T), box, strict=True)
    )
    across, up = max(product(rows, columns), key=lambda grid: _largest_region(_free(*grid)))
    top, left = across.at[-1] + box[0].start, up.at[0] + box[1].start
    corner = Frame(spec.resolution, *spec.origin)
    frame = Frame(cell_size, *corner.point(-float(top), float(left)), corner.yaw)
    return Floor(_free(across, up)[::-1].copy(), frame)


class _Lines:
    """The clearance along parallel lines of cell centres, at every pixel."""

    def __init__(self, field: Field, at: Field, needed: float) -> None:
        self.at, self.needed = at, needed
        self._clearance = _between(field, at).astype(np.float32)

    def room(self, crossings: Field) -> Field:
        return _between(self._clearance.T, crossings).T

    def tight(self, crossings: Field) -> NDArray[np.bool_]:
        """Whether the robot would touch something between each crossing and the next."""
        so_far = np.pad((self._clearance <= self.needed).cumsum(1, np.int32), ((0, 0), (1, 0)))
        ticks = np.ceil(crossings).clip(0, self._clearance.shape[1]).astype(int)
        return np.diff(so_far[:, ticks]) > 0


def _free(rows: _Lines, columns: _Lines) -> NDArray[np.bool_]:
    room = rows.room(columns.at)
    free = room > rows.needed
    _block_tight_links(free, room, rows.tight(columns.at))
    _block_tight_links(free.T, room.T, columns.tight(rows.at))
    return free


def _block_tight_links(free: NDArray[np.bool_], room: Field, tight: NDArray[np.bool_]) -> None:
    """A thin wall can stand between two roomy centres. The tighter of the two cells becomes it."""
    split, left_is_tighter = tight & free[:, :-1] & free[:, 1:], room[:, :-1] <= room[:, 1:]
    free[:, :-1] &= ~(split & left_is_tighter)
    free[:, 1:] &= ~(split & ~left_is_tighter)


def _largest_region(free: NDArray[np.bool_]) -> int:
    return int(np.bincount(ndimage.label(free)[0][free], minlength=1).max())


def _centres(span: slice, scale: float, shift: float) -> Field:
    """In pixels from the start of the span, with one centre beyond each end."""
    first, last = (end / scale - 0.5 - shift for end in (span.start, span.stop))
    return (np.arange(math.floor(first), math.ceil(last) + 1) + 0.5 + shift) * scale - span.start


def _clearance(free: NDArray[np.bool_]) -> Field:
    """Pixels from each pixel corner to the nearest pixel that is not free, or to the edge."""
    rim = np.pad(free, 1)
    return ndimage.distance_transform_edt(rim[1:, 1:] & rim[1:, :-1] & rim[:-1, 1:] & rim[:-1, :-1])


def _between(field: NDArray[np.floating], rows: Field) -> Field:
    """Interpolates rows. Those outside get the values of the edge, which are 0."""
    rows = rows.clip(0, len(field) - 1)
    below = np.minimum(rows.astype(int), len(field) - 2)
    share = (rows - below)[:, None]
    return field[below] * (1 - share) + field[below + 1] * share
