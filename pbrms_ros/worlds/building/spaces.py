"""Divides a building's outline into corridors and rooms, all of them convex."""

import cmath
import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from pbrms_ros.worlds.building import shapes
from pbrms_ros.worlds.building.shapes import Line, Polygon

# Walls and furniture take about an eighth of this.
OUTLINE_M2_PER_ROOM = (29.5, 32.5)
MARGIN_M = 0.3
CORRIDOR_WIDTH_M = (1.4, 2.4)
# A block that is deeper or longer than this gets a corridor through it.
BLOCK_DEPTH_M = 10.5
BLOCK_LENGTH_M = (20.0, 45.0)
HALL_SIDE_M = 8.5
SLANT_DEGREES = (8.0, 25.0)


class Use(Enum):
    CORRIDOR = auto()
    ROOM = auto()
    HALL = auto()


@dataclass(frozen=True)
class Space:
    """Its outline runs along the middle of its walls."""

    outline: Polygon
    use: Use


def divide_building(rooms: int, rng: np.random.Generator) -> list[Space]:
    """The corridors, then exactly `rooms` rooms and halls."""
    outline = _draw_outline(rooms, rng)
    if rooms < 4:
        return [Space(room, Use.ROOM) for room in _cut_rooms(outline, rooms, rng)]
    corridors, blocks = _lay_corridors(outline, rng)
    spaces = [Space(corridor, Use.CORRIDOR) for corridor in corridors]
    if rooms >= 10:
        halls, blocks = _set_halls_aside(blocks, rng)
        spaces += [Space(hall, Use.HALL) for hall in halls]
        rooms -= len(halls)
    for block, count in zip(blocks, _share_out(rooms, blocks), strict=True):
        spaces += [Space(room, Use.ROOM) for room in _cut_rooms(block, count, rng)]
    return spaces


def _draw_outline(rooms: int, rng: np.random.Generator) -> Polygon:
    """A rectangle, some of whose corners are cut off."""
    area_m2 = rooms * rng.uniform(*OUTLINE_M2_PER_ROOM)
    depth_m = math.sqrt(area_m2 / rng.uniform(1.0, 2.2))
    size_m = complex(area_m2 / depth_m, depth_m)
    box = shapes.rectangle(Line(size_m / 2 + MARGIN_M * (1 + 1j), 1), size_m)
    outline = box
    for index, corner in enumerate(box):
        if rng.random() < 0.2:
            back_m, on_m = rng.uniform(0.5, 1, 2) * min(depth_m / 3, 4.0)
            start = shapes.line_through(corner, box[index - 1]).at(float(back_m))
            end = shapes.line_through(corner, box[(index + 1) % 4]).at(float(on_m))
            outline = shapes.left_part(outline, shapes.line_through(start, end))
    return outline


def _lay_corridors(
    outline: Polygon, rng: np.random.Generator
) -> tuple[list[Polygon], list[Polygon]]:
    """The corridors, and the blocks between them. Each runs right across a block, so it meets an
    earlier one, and closes a loop if it meets two."""
    corridors: list[Polygon] = []
    blocks = []
    # Each block, with the directions of the corridors beside it.
    waiting: list[tuple[Polygon, set[complex]]] = [(outline, set())]
    while waiting:
        block, ways = waiting.pop()
        depth_m, length_m = sorted(_size_m(block))
        too_long = length_m > rng.uniform(*BLOCK_LENGTH_M)
        if corridors and depth_m <= BLOCK_DEPTH_M and not too_long:
            blocks.append(block)
            continue
        share = rng.uniform(0.4, 0.6)
        axis = _cut_line(block, share)
        would_meet_one = bool(ways - {axis.way})
        if not would_meet_one:
            axis = _cut_line(block, share, lengthwise=True)
        ways = ways | {axis.way}
        if would_meet_one and length_m > 2 * BLOCK_DEPTH_M > depth_m and rng.random() < 0.25:
            axis = _slanted(axis, rng, most_degrees=15.0)
        half_width_m = rng.uniform(*CORRIDOR_WIDTH_M) / 2
        left = axis.moved_left(half_width_m)
        right = axis.reversed().moved_left(half_width_m)
        waiting += [(shapes.left_part(block, side), ways) for side in (left, right)]
        between = shapes.left_part(block, left.reversed())
        corridors.append(shapes.left_part(between, right.reversed()))
    return corridors, blocks


def _set_halls_aside(
    blocks: list[Polygon], rng: np.random.Generator
) -> tuple[list[Polygon], list[Polygon]]:
    """The halls, and what is left of the blocks."""
    halls: list[Polygon] = []
    rest = []
    for block in blocks:
        depth_m, length_m = sorted(_size_m(block))
        wanted = len(halls) <= len(blocks) // 20 and rng.random() < 0.3
        if depth_m < HALL_SIDE_M or not wanted:
            rest.append(block)
            continue
        hall_length_m = rng.uniform(HALL_SIDE_M, 13.0)
        if length_m < hall_length_m + 4:
            halls.append(block)
            continue
        wall = _cut_line(block, hall_length_m / length_m)
        halls.append(shapes.left_part(block, wall))
        rest.append(shapes.left_part(block, wall.reversed()))
    return halls, rest


def _share_out(rooms: int, blocks: list[Polygon]) -> list[int]:
    """One room for each block, and each further one for the block whose rooms are largest."""
    areas_m2 = np.array([shapes.area_m2(block) for block in blocks])
    counts = np.ones(len(blocks), int)
    for _ in range(rooms - len(blocks)):
        counts[np.argmax(areas_m2 / (counts + 0.5))] += 1
    return [int(count) for count in counts]


def _cut_rooms(block: Polygon, rooms: int, rng: np.random.Generator) -> list[Polygon]:
    if rooms == 1:
        return [block]
    first_rooms = rooms // 2
    share = first_rooms / rooms + rng.uniform(-0.3, 0.3) / rooms
    wall = _cut_line(block, share)
    depth_m, length_m = sorted(_size_m(block))
    # A long slanted wall between narrow rooms would cut one of them to a point.
    if depth_m < 2.5 * length_m / rooms and rng.random() < 0.2:
        wall = _slanted(wall, rng, most_degrees=SLANT_DEGREES[1])
    first = _cut_rooms(shapes.left_part(block, wall), first_rooms, rng)
    return first + _cut_rooms(shapes.left_part(block, wall.reversed()), rooms - first_rooms, rng)


def _size_m(block: Polygon) -> tuple[float, float]:
    low, high = shapes.bounds(block)
    return high.real - low.real, high.imag - low.imag


def _cut_line(block: Polygon, share: float, lengthwise: bool = False) -> Line:
    """Across the block unless `lengthwise`, with about `share` of the block on its left."""
    width_m, height_m = _size_m(block)
    centre = shapes.middle(block)
    if (width_m >= height_m) != lengthwise:
        return Line(centre + (share - 0.5) * width_m, 1j)
    return Line(centre + (share - 0.5) * height_m * 1j, -1)


def _slanted(line: Line, rng: np.random.Generator, most_degrees: float) -> Line:
    degrees = rng.choice([-1, 1]) * rng.uniform(SLANT_DEGREES[0], most_degrees)
    return Line(line.point, line.way * cmath.rect(1, math.radians(degrees)))
