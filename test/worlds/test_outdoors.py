"""Which free ground counts as outdoors."""

import numpy as np
import pytest
from drawn_maps import hall, offices, save_map, two_rooms
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building.layout import load_floor_map
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.simulator import Simulator
from pbrms_ros.worlds.nav2_map import load_map
from pbrms_ros.worlds.outdoors import find_outdoors

DOORS = [0.8] * 4


def indoors(folder, pixels, **settings):
    occupancy = load_map(save_map(folder, pixels, **settings))
    return occupancy.free & ~find_outdoors(occupancy)


def differing_m2(mask, other):
    return (mask ^ other).sum() / 400


def room_walls(left, bottom, right, top, door=0.9):
    return [
        (left + 0.5 + door, bottom, right, bottom + 0.1),
        (left, bottom, left + 0.5, bottom + 0.1),
        (left, top - 0.1, right, top),
        (left, bottom, left + 0.1, top),
        (right - 0.1, bottom, right, top),
    ]


@pytest.mark.parametrize("degrees", [0, 30, 45])
@pytest.mark.parametrize("entrance", [0, 1, 3])
@pytest.mark.parametrize("margin_px", [4, 30, 600])
def test_white_ground_around_a_building_is_outdoors(tmp_path, degrees, entrance, margin_px):
    pixels, _ = offices(DOORS, degrees, outside=254, entrance=entrance)
    floor = offices(DOORS, degrees)[0] > 0
    [box] = ndimage.find_objects((pixels == 0).astype(int))
    crop = tuple(slice(max(side.start - margin_px, 0), side.stop + margin_px) for side in box)
    assert differing_m2(indoors(tmp_path, pixels[crop].copy()), floor[crop]) < 0.1 + 0.3 * entrance


def test_mapped_ground_around_a_building_is_outdoors_though_unknown_lies_beyond(tmp_path):
    pixels, _ = offices(DOORS, 20, outside=254, entrance=1)
    pixels = np.pad(pixels, 50, constant_values=205)
    assert differing_m2(indoors(tmp_path, pixels), np.pad(offices(DOORS, 20)[0] > 0, 50)) < 1


def test_a_yard_on_one_side_is_outdoors_though_it_is_larger(tmp_path):
    pixels = hall(20, 6, *room_walls(0, 0, 6, 6, door=0))
    assert indoors(tmp_path, pixels).sum() / 400 == pytest.approx(5.8**2)


def cropped_to_its_inner_walls():
    pixels, _ = offices(DOORS)
    [box] = ndimage.find_objects((pixels > 0).astype(int))
    return pixels[box].copy()


def hall_with_an_office_and_an_unmapped_wall():
    pixels = hall(20, 14, *room_walls(0, 0, 20, 14, door=7), *room_walls(8, 5, 12, 9))
    return np.pad(pixels, 60, constant_values=205)


@pytest.mark.parametrize(
    "pixels",
    [
        hall(8, 4),
        two_rooms(),
        cropped_to_its_inner_walls(),
        hall_with_an_office_and_an_unmapped_wall(),
        hall(20, 14, *((x, 3, x + 0.5, 11) for x in range(4, 17, 2))),
        hall(20, 8, *(wall for x in (2, 8, 14) for wall in room_walls(x, 3, x + 4, 7))),
    ],
    ids=["no walls", "two rooms", "cropped", "unmapped wall", "shelves", "booths in a hall"],
)
def test_floor_that_is_open_to_the_maps_edge_is_still_floor(tmp_path, pixels):
    assert np.array_equal(indoors(tmp_path, pixels), pixels == 254)


def test_the_planar_simulator_runs_indoors_in_the_maps_frame(tmp_path):
    pixels, _ = offices(DOORS, outside=254, entrance=1)
    floor = load_floor_map(save_map(tmp_path, pixels, origin=[100, 50, 0]))
    simulator = Simulator(floor, BuildingSettings(), 0)
    x, y, _ = simulator.sense()["pose"]
    assert differing_m2(floor.free, offices(DOORS)[0][::-1] > 0) < 1
    assert complex(x, y) == pytest.approx(simulator.at)
    assert 109 < x < 121 and 62 < y < 68
    with pytest.raises(InputError, match="no pixel is free"):
        load_floor_map(save_map(tmp_path, hall(2, 2), negate=1))
