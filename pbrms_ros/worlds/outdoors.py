"""Tells the free ground around a building from the floor inside it. A map does not say which is
which, so this goes by shape, and in doubt takes ground to be floor."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.clearance import clearance
from pbrms_ros.worlds.nav2_map import NO_INFORMATION, OccupancyMap

WIDEST_ENTRANCE_M = 4.0
SMALLEST_BUILDING_M2 = 6.0
# The largest share of a building's outline that is not wall.
_MOST_OPENINGS = 0.15
# Open ground beside a building is outdoors unless it is this many times larger.
_MOST_YARD_PER_FLOOR = 5
_BLOCK_M = 0.1

Mask = NDArray[np.bool_]


def find_outdoors(occupancy: OccupancyMap) -> Mask:
    """The free pixels that lie outdoors, with row 0 at the top."""
    free = occupancy.free
    if not free.any():
        raise InputError(f"{occupancy.path}: no pixel is free; check negate and free_thresh")
    block = max(int(_BLOCK_M / occupancy.spec.resolution + 1e-6), 1)
    wall = _blocks_with_any(~free & (occupancy.values != NO_INFORMATION), block)
    ground = _blocks_with_any(free, block) & ~wall
    outdoors = _outdoors(ground, wall, block * occupancy.spec.resolution)
    if not outdoors.any():
        return np.zeros_like(free)
    # Blocks that hold some wall hold some of the outdoors too.
    seeds = free & _in_pixels(outdoors, block, free.shape)
    limits = free & _in_pixels(outdoors | wall, block, free.shape)
    return ndimage.binary_dilation(seeds, iterations=2 * block, mask=limits)


def _in_pixels(blocks: Mask, block: int, shape: tuple[int, ...]) -> Mask:
    return blocks.repeat(block, axis=0).repeat(block, axis=1)[: shape[0], : shape[1]]


def _blocks_with_any(pixels: Mask, block: int) -> Mask:
    pixels = np.pad(pixels, [(0, -side % block) for side in pixels.shape], mode="edge")
    rows = np.logical_or.reduce([pixels[offset::block] for offset in range(block)])
    return np.logical_or.reduce([rows[:, offset::block] for offset in range(block)])


def _outdoors(ground: Mask, wall: Mask, block_m: float) -> Mask:
    exposed = ground & _swept_from_beyond(wall, WIDEST_ENTRANCE_M / 2 / block_m)
    outdoors = np.zeros_like(ground)
    if not exposed.any():
        return outdoors
    sheltered, _ = ndimage.label(ground & ~exposed)
    sizes = _building_sizes(sheltered, wall, SMALLEST_BUILDING_M2 / block_m**2)
    if not sizes.any():
        return outdoors
    building = sheltered == sizes.argmax()

    areas, _ = ndimage.label(ground)
    area_sizes = np.bincount(areas[ground])
    own_area = areas[building][0]
    is_yard = area_sizes <= _MOST_YARD_PER_FLOOR * area_sizes[own_area]
    is_yard &= 2 * np.bincount(areas[exposed], minlength=len(area_sizes)) > area_sizes
    is_yard[own_area] = False
    outdoors |= is_yard[areas]

    pieces, _ = ndimage.label(exposed)
    around = pieces == np.bincount(pieces[exposed]).argmax()
    # Ground that joins several rooms, none of them the main one, is a hall.
    joined = np.unique(sheltered[ndimage.binary_dilation(around)])
    is_hall = sizes[joined].sum() > 2 * sizes.max()
    if not is_hall and _surrounds(around, building, wall):
        outdoors |= around
        # What only the outdoors leads to, and is no building, is a nook in an outer wall.
        outdoors |= np.isin(sheltered, joined[(sizes[joined] == 0) & (joined > 0)])
        # The disc bulges in through an entrance, and might block a corridor behind it.
        rooms = (sizes > 0)[sheltered]
        bulge = math.ceil(WIDEST_ENTRANCE_M / 2 / block_m)
        outdoors &= ~(ndimage.binary_dilation(rooms, iterations=bulge, mask=ground) & _hull(rooms))
    return outdoors


def _swept_from_beyond(wall: Mask, radius: float) -> Mask:
    """What a disc can cover that comes from beyond the map's edge, and crosses no wall."""
    reach = math.ceil(radius) + 1
    margin = 2 * reach + 1
    passable = np.pad(~wall, margin, constant_values=True)
    fits = clearance(passable, reach)[:-1, :-1] >= radius
    areas, _ = ndimage.label(fits)
    centres = areas == areas[reach, reach]
    swept = clearance(~centres, reach)[:-1, :-1] < radius - 1
    # That leaves a film along the walls, which would join a building through its entrance.
    swept = ndimage.binary_dilation(swept, iterations=3, mask=passable)
    return swept[margin:-margin, margin:-margin]


def _building_sizes(sheltered: NDArray[np.int32], wall: Mask, smallest: float) -> NDArray[np.intp]:
    """The size of each sheltered area that is large enough and nearly all walled in, or else 0."""
    sizes = np.bincount(sheltered.ravel())
    inside = sheltered > 0
    outline = inside & ~ndimage.binary_erosion(inside)
    openings = outline & ~ndimage.binary_dilation(wall)
    outline_lengths = np.bincount(sheltered[outline], minlength=len(sizes))
    opening_lengths = np.bincount(sheltered[openings], minlength=len(sizes))
    sizes[(sizes < smallest) | (opening_lengths > _MOST_OPENINGS * outline_lengths)] = 0
    sizes[0] = 0
    return sizes


def _surrounds(ground: Mask, building: Mask, wall: Mask) -> bool:
    """Whether the ground goes round two sides of the building or more, and mostly has no wall on
    its own far side."""
    if _hull(ground)[building].mean() < 1 / 3:
        return False
    whole = ndimage.binary_fill_holes(ground)
    far_side = whole & ~ndimage.binary_erosion(whole)
    return bool(ndimage.binary_dilation(wall)[far_side].mean() < 0.5)


def _hull(area: Mask) -> Mask:
    """The smallest convex area that holds this one."""
    outline = np.argwhere(area & ~ndimage.binary_erosion(area))[:, ::-1]
    if len(outline) < 4:
        return area
    # QJ lets points that all lie on one line pass.
    corners = outline[ConvexHull(outline, qhull_options="QJ").vertices]
    picture = Image.new("1", (area.shape[1], area.shape[0]))
    ImageDraw.Draw(picture).polygon(corners.ravel().tolist(), fill=1)
    return np.asarray(picture)
