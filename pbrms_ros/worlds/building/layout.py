"""The floor of a building: a generated one, or a Nav2 map's."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building import shapes
from pbrms_ros.worlds.building.doors import place_doors
from pbrms_ros.worlds.building.furniture import furnish
from pbrms_ros.worlds.building.spaces import MARGIN_M, divide_building
from pbrms_ros.worlds.nav2_map import load_map
from pbrms_ros.worlds.outdoors import find_outdoors

FEWEST_ROOMS = 2
MOST_ROOMS = 2000
WALL_THICKNESS_M = (0.1, 0.22)


@dataclass(frozen=True, eq=False)
class FloorMap:
    """Row 0 of `free` is at the bottom. What is not free, or lies beyond the edge, is solid."""

    free: NDArray[np.bool_]
    resolution: float = shapes.PIXEL_M
    # The x, y and yaw of the lower left corner.
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    # Whether a localiser gives poses in this map's frame. If not, its frame begins at the start.
    is_map_frame: bool = False


def load_floor_map(path: str | Path) -> FloorMap:
    """The indoor floor of a Nav2 map."""
    occupancy = load_map(path)
    x, y, yaw = occupancy.spec.origin
    indoors = occupancy.free & ~find_outdoors(occupancy)
    return FloorMap(indoors[::-1], occupancy.spec.resolution, (x, y, yaw), is_map_frame=True)


def generate_building(rooms: int, rng: np.random.Generator) -> FloorMap:
    """A furnished building with 25 to 30 m² of floor a room, corridors included."""
    if not FEWEST_ROOMS <= rooms <= MOST_ROOMS:
        raise InputError(f"a building has {FEWEST_ROOMS} to {MOST_ROOMS} rooms, not {rooms}")
    spaces = divide_building(rooms, rng)
    wall_m = rng.uniform(*WALL_THICKNESS_M)
    _, top_right = shapes.bounds([corner for space in spaces for corner in space.outline])
    size = (top_right + MARGIN_M * (1 + 1j)) / shapes.PIXEL_M
    free = np.zeros((math.ceil(size.imag), math.ceil(size.real)), bool)

    doors_of = defaultdict(list)
    for door in place_doors(spaces, rng):
        opening = shapes.rectangle(door.wall, complex(door.width_m, wall_m + shapes.PIXEL_M))
        shapes.paint(free, opening, True)
        for index in door.spaces:
            doors_of[index].append(door.wall)
    for index, space in enumerate(spaces):
        floor = shapes.shrunk(space.outline, wall_m / 2)
        shapes.paint(free, floor, True)
        for solid in furnish(floor, space.use, doors_of[index], rng):
            shapes.paint(free, solid, False)
    return FloorMap(free)
