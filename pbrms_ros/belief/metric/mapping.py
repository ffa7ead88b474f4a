"""Draws scans, and a map that the robot was given, on the ground."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.belief.metric.ground import CELL_M, FREE, Ground, KernelLayers, influence_cells
from pbrms_ros.geometry import Pose
from pbrms_ros.grids.grid import BLOCK
from pbrms_ros.grids.kernel import Flags, Flags2, Floats, kernel
from pbrms_ros.grids.types import Point, PointArray
from pbrms_ros.readings import BEARINGS, GivenMap, Lidar

HIT_EVIDENCE = 3  # A beam that passes through an obstacle takes 1 away.
MOST_EVIDENCE = 9
MOST_HITS = 100  # The mean of a cell's hits forgets the older ones past this.
GRAZING_CELLS = 0.3  # A beam must pass this near to an obstacle to speak against it.
STRIDE_CELLS = 0.7
STRAY_M = 0.3  # A beam that passes both its neighbours by this much may be a reflection.
# Of a given map's values, as Nav2 has them.
FREE_BELOW = 25
OCCUPIED_FROM = 65


def draw_scan(ground: Ground, robot: Pose, lidar: Lidar, radius: float) -> NDArray[np.float32]:
    """Returns the lidar's ranges, with each presumed one cut at the first known obstacle."""
    ranges = _without_strays(lidar.ranges)
    hits = lidar.hits[_borne_out(lidar.hits - lidar.origin, ranges)]
    ranges /= np.float32(CELL_M)
    origin = ground.place(robot.at + lidar.origin * robot.facing)
    layers, influence = ground.layers, influence_cells(radius)
    _draw_hits(layers, ground.places(robot.outward(hits)), influence)
    _draw_beams(layers, origin, robot.yaw, ranges, lidar.measured, influence)
    return ranges * np.float32(CELL_M)


def draw_given_map(ground: Ground, given: GivenMap, anchor: Pose, radius: float) -> None:
    """Fills in the cells that no beam has reached, so weakly that one scan overrules it.
    `anchor` is the pose of the ground's frame in the map's."""
    corner = anchor.inverse().then(given.origin)
    height, width = given.values.shape
    for x, y in ((0, 0), (width, 0), (0, height), (width, height)):
        ground.make_room(corner.at + complex(x, y) * given.resolution * corner.facing, 2.0)
    free = (given.values >= 0) & (given.values < FREE_BELOW)
    faces = (given.values >= OCCUPIED_FROM) & ndimage.binary_dilation(free)
    pixel = given.resolution * corner.facing
    first = ground.place(corner.at + (0.5 + 0.5j) * pixel)
    along = pixel.conjugate() / CELL_M
    _draw_pixels(ground.layers, free, faces, first, along, influence_cells(radius))


@kernel
def _without_strays(ranges: Floats) -> NDArray[np.float32]:
    """One false beam would draw floor and an obstacle behind a wall, where no true one follows."""
    trusted = ranges.copy()
    for beam in range(BEARINGS):
        beside = max(ranges[beam - 1], ranges[(beam + 1) % BEARINGS])
        if beside > 0 and ranges[beam] > beside + STRAY_M:
            trusted[beam] = beside
    return trusted


@kernel
def _borne_out(hits: PointArray, ranges: Floats) -> NDArray[np.bool_]:
    """Whether a trusted beam gets about as far as each hit. Hits are from the lidar."""
    answers = np.empty(len(hits), np.bool_)
    for index, hit in enumerate(hits):
        beam = (
            round(math.atan2(hit.imag, hit.real) / math.tau * BEARINGS) + BEARINGS // 2
        ) % BEARINGS
        farthest = max(ranges[beam - 1], ranges[beam], ranges[(beam + 1) % BEARINGS])
        answers[index] = abs(hit) <= farthest + STRAY_M
    return answers


@kernel
def _touch(dirty: Flags2, row: int, column: int, reach: int) -> None:
    for block_row in range((row - reach) // BLOCK, (row + reach) // BLOCK + 1):
        for block_column in range((column - reach) // BLOCK, (column + reach) // BLOCK + 1):
            dirty[block_row, block_column] = True


@kernel
def _draw_hits(layers: KernelLayers, hits: PointArray, influence: int) -> None:
    for hit in hits:
        row, column = round(hit.imag), round(hit.real)
        evidence = max(layers.evidence[row, column], 0)
        count = min(layers.hits[row, column] + 1, MOST_HITS) if evidence else 1
        offset = layers.offsets[row, column]
        layers.offsets[row, column] += (hit - complex(column, row) - offset) / count
        layers.hits[row, column] = count
        layers.evidence[row, column] = min(evidence + HIT_EVIDENCE, MOST_EVIDENCE)
        if count in (1, 6, 50):  # In between, the mean moves too little to change a cost.
            _touch(layers.dirty, row, column, influence)


@kernel
def _draw_beams(
    layers: KernelLayers, origin: Point, yaw: float, ranges: Floats, measured: Flags, influence: int
) -> None:
    evidence, crossings = layers.evidence, layers.crossings
    for beam in range(BEARINGS):
        angle = -(yaw + math.tau * beam / BEARINGS - math.pi)
        way = complex(math.cos(angle), math.sin(angle))
        # A beam that grazes a wall has a neighbour that hits it, and must not wear it away.
        surely_clear = min(ranges[beam - 1], ranges[beam], ranges[(beam + 1) % BEARINGS]) - 1
        last_erased = (0, 0)
        for stride in range(int((ranges[beam] - 0.8) / STRIDE_CELLS) + 1 if ranges[beam] else 0):
            place = origin + way * (stride * STRIDE_CELLS)
            at = round(place.imag), round(place.real)
            if evidence[at] <= 0:
                crossings[at] += crossings[at] < 255
                if evidence[at] == 0:
                    evidence[at] = FREE
                    layers.dirty[at[0] // BLOCK, at[1] // BLOCK] = True
                continue
            obstacle = (complex(at[1], at[0]) + layers.offsets[at] - origin) * way.conjugate()
            if not measured[beam]:
                if abs(obstacle.imag) < 2 * GRAZING_CELLS:
                    ranges[beam] = max(obstacle.real, 0)
                    break
            elif abs(obstacle.imag) < GRAZING_CELLS and obstacle.real < surely_clear:
                evidence[at] -= at != last_erased
                last_erased = at
                if evidence[at] == 0:
                    evidence[at] = FREE
                    _touch(layers.dirty, at[0], at[1], influence)


@kernel
def _draw_pixels(
    layers: KernelLayers, free: Flags2, faces: Flags2, first: Point, along: Point, influence: int
) -> None:
    """`first` is the place of pixel (0, 0), and `along` the way to the next in its row."""
    parts = math.ceil(abs(along) / 0.6)  # A large pixel must reach each cell under it.
    for y in range(free.shape[0]):
        for x in range(free.shape[1]):
            for part in range(parts * parts if free[y, x] or faces[y, x] else 0):
                within = complex(part % parts - (parts - 1) / 2, part // parts - (parts - 1) / 2)
                place = first + (complex(x, y) + within / parts).conjugate() * along
                at = round(place.imag), round(place.real)
                if layers.crossings[at] or layers.evidence[at] > 0:
                    continue
                layers.evidence[at] = 2 if faces[y, x] else FREE
                layers.offsets[at] = place - complex(at[1], at[0])
                _touch(layers.dirty, at[0], at[1], influence if faces[y, x] else 0)
