"""Finds the gaps through which the lidar saw floor that the robot could not reach."""

import numpy as np
from scipy import ndimage

from pbrms_ros.belief.knowledge import Gap
from pbrms_ros.belief.metric.ground import CELL_M2, Ground
from pbrms_ros.belief.metric.survey import Survey
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.paths import OPEN_COST, Bounds, Paths
from pbrms_ros.messages import UNKNOWN

LEAST_M2 = 0.3  # Of unsearched floor behind a gap. Less is the room under a chair.
LONGEST_CELLS = 80


def find_gaps(ground: Ground, survey: Survey, missed: float) -> list[Gap]:
    reached = survey.paths.distances < FAR
    cut_off = (ground.tiles == ground.floor) & (ground.fits > 0) & ~reached
    cut_off |= (ground.tiles == ground.floor) & (ground.strikes > 0) & ~reached
    parts, count = ndimage.label(cut_off, np.ones((3, 3)))
    cells = np.flatnonzero(cut_off).astype(np.int32)
    owners = parts.take(cells)
    width = ground.tiles.shape[1]
    # A cell beside unknown ground stands for more that lies beyond it.
    beyond = sum(ground.tiles.take(cells + step) == UNKNOWN for step in (-1, 1, -width, width))
    unsearched = missed ** ground.looks.take(cells).astype(float)
    at_stake = np.bincount(owners, (unsearched + beyond) * CELL_M2, count + 1)
    sizes = np.bincount(owners, minlength=count + 1) * CELL_M2

    # The way through a gap keeps off the walls, and so does not slip through a slanted one.
    by_wall = ndimage.maximum_filter(ground.tiles == ground.wall, 3)
    costs = np.where(by_wall, 12 * OPEN_COST, OPEN_COST) * (ground.tiles == ground.floor)
    paths = Paths()
    paths.flood(costs.astype(np.uint8), survey.paths.reached, Bounds(LONGEST_CELLS * OPEN_COST))
    gaps: dict[tuple[int, int], Gap] = {}
    for part in np.flatnonzero(at_stake >= LEAST_M2).tolist():
        own = cells[owners == part]
        nearest = own.item(paths.distances.take(own).argmin())
        if paths.distances.item(nearest) < FAR:
            way = paths.descend(nearest)
            cell = ground.cell(way.item(len(way) // 2))
            gaps[cell] = Gap(cell, round(sizes.item(part), 1))
    return sorted(gaps.values(), key=lambda gap: -gap.floor_seen_m2)
