"""Opens the walls between spaces, so that each can be reached."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from pbrms_ros.worlds.building import shapes
from pbrms_ros.worlds.building.shapes import Line
from pbrms_ros.worlds.building.spaces import Space, Use

DOOR_WIDTH_M = (0.65, 1.2)
# The least wall that is left between a door and a corner.
JAMB_M = 0.25


class Door(NamedTuple):
    """`wall` runs along the wall, from the middle of the opening."""

    wall: Line
    width_m: float
    spaces: tuple[int, int]


class _SharedWall(NamedTuple):
    line: Line
    length_m: float
    spaces: tuple[int, int]


def place_doors(spaces: list[Space], rng: np.random.Generator) -> list[Door]:
    """Corridors open into each other. A room opens on to a corridor if it lies by one, and else
    into another room. Some get a second door."""

    def corridors_beside(wall: _SharedWall) -> int:
        return sum(spaces[index].use is Use.CORRIDOR for index in wall.spaces)

    walls = list(_shared_walls(spaces))
    walls.sort(key=lambda wall: rng.random() - corridors_beside(wall))
    joined = DisjointSet(range(len(spaces)))
    doors = []
    for wall in walls:
        if corridors_beside(wall) == 2:
            joined.merge(*wall.spaces)
            centre = Line(wall.line.at(wall.length_m / 2), wall.line.way)
            doors.append(Door(centre, wall.length_m - JAMB_M, wall.spaces))
            continue
        widest_m = min(DOOR_WIDTH_M[1], wall.length_m - 2 * JAMB_M)
        # The steps of a slanted wall's pixels take up to a pixel from its doors.
        is_slanted = abs(wall.line.way.real * wall.line.way.imag) > 1e-6
        narrowest_m = DOOR_WIDTH_M[0] + is_slanted * shapes.PIXEL_M
        if widest_m < narrowest_m:
            continue
        by_hall = any(spaces[index].use is Use.HALL for index in wall.spaces)
        if joined.merge(*wall.spaces) or rng.random() < (0.5 if by_hall else 0.1):
            width_m = rng.uniform(narrowest_m, widest_m)
            play_m = wall.length_m - width_m - 2 * JAMB_M
            along_m = JAMB_M + width_m / 2 + rng.random() * play_m
            doors.append(Door(Line(wall.line.at(along_m), wall.line.way), width_m, wall.spaces))
    return doors


def _shared_walls(spaces: list[Space]) -> Iterator[_SharedWall]:
    for first, second in _neighbours(spaces):
        for start, end in shapes.sides(spaces[first].outline):
            side = shapes.line_through(start, end)
            corners = [side.local(corner) for corner in spaces[second].outline]
            along_m = [corner.real for corner in corners if abs(corner.imag) < 1e-6]
            if len(along_m) < 2:
                continue
            from_m = max(0.0, min(along_m))
            to_m = min(abs(end - start), max(along_m))
            if to_m - from_m > DOOR_WIDTH_M[0]:
                yield _SharedWall(Line(side.at(from_m), side.way), to_m - from_m, (first, second))


def _neighbours(spaces: list[Space]) -> list[tuple[int, int]]:
    """The pairs that may touch, because the boxes around them reach the same square of ground."""
    square_m = 5.0
    squares = defaultdict(list)
    for index, space in enumerate(spaces):
        low, high = shapes.bounds(space.outline)
        for x in range(int(low.real / square_m), int((high.real + 0.01) / square_m) + 1):
            for y in range(int(low.imag / square_m), int((high.imag + 0.01) / square_m) + 1):
                squares[x, y].append(index)
    return sorted({pair for near in squares.values() for pair in combinations(near, 2)})
