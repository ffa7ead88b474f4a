"""Cuts an occupancy map into the cells between which a round robot can drive."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.messages import Frame
from pbrms_ros.worlds.clearance import clearance
from pbrms_ros.worlds.nav2_map import OccupancyMap

MAX_SIDE = 2000  # Cells.
_TOUCHING = 1e-4  # Metres.
_SHIFTS = (0.0, 0.2, 0.4, 0.6, 0.8)  # Of the grid from the map's origin, in cells.

Field = NDArray[np.float32]
Mask = NDArray[np.bool_]
Centres = NDArray[np.float64]  # Of cells along one axis, in pixels.


@dataclass(frozen=True)
class Floor:
    """`free` has a blocked rim, and `frame` places its cells in the map's frame."""

    free: Mask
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
    box = _span(pixels), _span(pixels.T)
    scale = cell_size / spec.resolution
    if not 0 < (side := max(pixels[box].shape) / scale) <= MAX_SIDE:
        raise InputError(
            f"{occupancy.path}: cells of {cell_size:g} m make the map {side:.5g} cells across; "
            f"the limit is {MAX_SIDE}"
        )
    needed = (robot_radius + _TOUCHING) / spec.resolution
    # Of two cells with a tight spot between them, one is within half a cell of it.
    reach = min(needed + scale / 2, *pixels[box].shape)
    field, needed = clearance(pixels[box], math.ceil(reach) + 3), min(needed, reach)
    rows, columns = ([_centres(span, scale, shift) for shift in _SHIFTS] for span in box)
    free, up, across = max(
        _grids(field, rows, columns, needed), key=lambda grid: _largest_region(grid[0])
    )
    top, left = up[-1] + box[0].start, across[0] + box[1].start
    corner = Frame(spec.resolution, *spec.origin)
    frame = Frame(cell_size, *corner.point(-float(top), float(left)), corner.yaw)
    return Floor(free[::-1].copy(), frame)


def _grids(
    field: Field, all_rows: list[Centres], all_columns: list[Centres], needed: float
) -> Iterator[tuple[Mask, Centres, Centres]]:
    """The free cells of each pairing of rows and columns."""
    tight_up_columns = [(_between(field, each, 1) <= needed).T.copy() for each in all_columns]
    for rows in all_rows:
        along_rows = _between(field, rows, 0)
        tight_along_rows = along_rows <= needed
        for columns, tight_up in zip(all_columns, tight_up_columns, strict=True):
            room = _between(along_rows, columns, 1)
            free = room > needed
            _block_tight_links(free, room, _any_between(tight_along_rows, columns))
            _block_tight_links(free.T, room.T, _any_between(tight_up, rows))
            yield free, rows, columns


def _block_tight_links(free: Mask, room: Field, tight: Mask) -> None:
    """A thin wall can stand between two roomy centres. The tighter of the two cells becomes it."""
    split, left_is_tighter = tight & free[:, :-1] & free[:, 1:], room[:, :-1] <= room[:, 1:]
    free[:, :-1] &= ~(split & left_is_tighter)
    free[:, 1:] &= ~(split & ~left_is_tighter)


def _largest_region(free: Mask) -> int:
    return int(np.bincount(ndimage.label(free)[0][free], minlength=1).max())


def _span(pixels: Mask) -> slice:
    """The rows from the first that has a pixel set to the last."""
    first, last = np.flatnonzero(pixels.any(axis=1))[[0, -1]].tolist()
    return slice(first, last + 1)


def _centres(span: slice, scale: float, shift: float) -> Centres:
    """In pixels from the start of the span, with one centre beyond each end."""
    first, last = (end / scale - 0.5 - shift for end in (span.start, span.stop))
    return (np.arange(math.floor(first), math.ceil(last) + 1) + 0.5 + shift) * scale - span.start


def _between(field: Field, at: Centres, axis: int) -> Field:
    """Interpolates along an axis. Points outside get the values of the edge, which are 0."""
    last = field.shape[axis] - 1
    at = at.clip(0, last)
    before = np.minimum(at.astype(int), last - 1)
    share = np.expand_dims(at - before, 1 - axis).astype(np.float32)
    low, high = field.take(before, axis), field.take(before + 1, axis)
    return low + (high - low) * share


def _any_between(lines: Mask, centres: Centres) -> Mask:
    """For each line, whether a pixel is set between each centre and the next."""
    ticks = np.ceil(centres).clip(0, lines.shape[1] - 1).astype(int)
    return np.logical_or.reduceat(lines, ticks, axis=1)[:, :-1] & (np.diff(ticks) > 0)
