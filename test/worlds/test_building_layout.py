"""Generated buildings."""

import networkx as nx
import numpy as np
import pytest
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building import shapes
from pbrms_ros.worlds.building.doors import place_doors
from pbrms_ros.worlds.building.layout import generate_building
from pbrms_ros.worlds.building.spaces import Use, divide_building


def building(rooms, seed):
    return generate_building(rooms, np.random.default_rng(seed))


def areas_for(floor, radius_m):
    """The areas in which a disc can move, and which is the largest."""
    clearance_m = (ndimage.distance_transform_edt(floor.free) - 0.5) * floor.resolution
    areas, _ = ndimage.label(clearance_m >= radius_m, np.ones((3, 3)))
    return areas, np.bincount(areas[areas > 0]).argmax()


def test_one_seed_gives_one_building():
    assert np.array_equal(building(6, 1).free, building(6, 1).free)
    assert not np.array_equal(building(6, 1).free, building(6, 2).free)


@pytest.mark.parametrize("rooms", [2, 3, 4, 7, 14, 30])
def test_a_robot_with_room_to_spare_reaches_every_room(rooms):
    for seed in range(100, 106):
        floor = building(rooms, seed)
        spaces = divide_building(rooms, np.random.default_rng(seed))
        assert sum(space.use is not Use.CORRIDOR for space in spaces) == rooms
        assert 23 <= floor.free.sum() * floor.resolution**2 / rooms <= 31
        areas, largest = areas_for(floor, 0.28)
        for space in spaces:
            inside = np.zeros_like(floor.free)
            shapes.paint(inside, space.outline, True)
            assert (areas[inside] == largest).sum() * floor.resolution**2 > 1


def test_corridors_meet_and_form_loops_in_a_large_building():
    rng = np.random.default_rng(0)
    spaces = divide_building(200, rng)
    doors = place_doors(spaces, rng)
    graph = nx.Graph(door.spaces for door in doors)
    corridors = graph.subgraph(i for i, space in enumerate(spaces) if space.use is Use.CORRIDOR)
    assert len(graph) == len(spaces)
    assert nx.is_connected(graph)
    assert nx.is_connected(corridors)
    assert nx.cycle_basis(corridors)
    widths_m = [door.width_m for door in doors if not corridors.has_edge(*door.spaces)]
    assert 0.65 <= min(widths_m) < 0.7
    assert 1.15 < max(widths_m) <= 1.2
    assert any(abs(door.wall.way.real * door.wall.way.imag) > 0.1 for door in doors)
    halls = [shapes.bounds(space.outline) for space in spaces if space.use is Use.HALL]
    assert halls
    assert all(min((high - low).real, (high - low).imag) > 8 for low, high in halls)


def test_there_are_legs_and_cupboard_rooms_that_a_robot_cannot_enter():
    floor = building(30, 0)
    solids, _ = ndimage.label(~floor.free)
    assert (np.bincount(solids.ravel()) <= 4).sum() > 100
    areas, largest = areas_for(floor, 0.18)
    sizes_m2 = np.bincount(areas.ravel()) * floor.resolution**2
    shut_in = np.isin(areas, np.flatnonzero(sizes_m2 > 0.6)) & (areas != largest) & (areas > 0)
    open_floor, _ = ndimage.label(floor.free)
    assert (open_floor[shut_in] == open_floor[areas == largest][0]).any()


@pytest.mark.parametrize("rooms", [1, 2001])
def test_a_size_past_the_limits_is_refused(rooms):
    with pytest.raises(InputError, match=f"2 to 2000 rooms, not {rooms}"):
        building(rooms, 0)
