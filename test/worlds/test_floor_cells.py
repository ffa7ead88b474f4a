import math

import numpy as np
import pytest
from drawn_maps import hall, offices, save_map, two_rooms
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building.layout import generate_building
from pbrms_ros.worlds.clearance import clearance
from pbrms_ros.worlds.floor import Cutting
from pbrms_ros.worlds.nav2_map import load_map
from pbrms_ros.worlds.reach import Reach


def cut(folder, pixels, cell_size=0.5, radius=0.2, on_centres=False, **settings):
    reach = Reach(load_map(save_map(folder, pixels, **settings)), cell_size, radius)
    return Cutting(reach, cell_size, on_centres).floor


def centres(floor):
    x, y = floor.frame.point(*np.argwhere(floor.free).T)
    return x + 1j * y


def moves(floor):
    """The x and y of points all along the lines between free neighbours."""
    free = floor.free
    along = np.linspace(0, 1, 41)[:, None, None]
    down = np.argwhere(free[:-1] & free[1:])
    right = np.argwhere(free[:, :-1] & free[:, 1:])
    places = [np.argwhere(free), *(down + along * [1, 0]), *(right + along * [0, 1])]
    return floor.frame.point(*np.concatenate(places).T)


@pytest.mark.parametrize("radius", [0, 0.2])
@pytest.mark.parametrize("transposed", [False, True])
def test_a_thin_wall_between_two_centres_is_kept(tmp_path, radius, transposed):
    pixels = two_rooms(door=0)
    floor = cut(tmp_path, pixels[::-1].T[::-1].copy() if transposed else pixels, radius=radius)
    assert 4.4 < (centres(floor).imag if transposed else centres(floor).real).max() < 5


@pytest.mark.parametrize("at", [1.0, 1.1, 1.2, 1.3, 1.45])
def test_a_door_is_open_if_the_robot_fits_wherever_it_lies(tmp_path, at):
    assert centres(cut(tmp_path, two_rooms(0.45, at))).real.max() > 7
    assert centres(cut(tmp_path, two_rooms(0.45, at), radius=0.23)).real.max() < 5.2


@pytest.mark.parametrize("degrees", [0, 7, 30, 45, 71])
def test_every_room_with_a_wide_enough_door_is_kept_at_any_angle(tmp_path, degrees):
    doors = [0.75, 0.5, 0.3, 0.6, 0.55, 0.75]
    pixels, middles = offices(doors, degrees)
    cells = centres(cut(tmp_path, pixels))
    assert [np.abs(cells - middle).min() < 0.5 for middle in middles] == [d > 0.4 for d in doors]


@pytest.mark.parametrize(("seed", "degrees"), [(0, 0), (1, 12), (2, 30), (3, 45), (4, 68)])
def test_cells_cover_a_furnished_building_and_no_move_crosses_a_wall(tmp_path, seed, degrees):
    image = Image.fromarray(generate_building(8, np.random.default_rng(seed)).free)
    free = np.asarray(image.rotate(degrees, expand=True))
    floor = cut(tmp_path, free[::-1] * np.uint8(254))
    room_m = (ndimage.distance_transform_edt(free) - 0.5) / 20
    areas, _ = ndimage.label(room_m > 0.23, np.ones((3, 3)))
    reachable = np.argwhere(areas == np.bincount(areas[areas > 0]).argmax())
    cells = centres(floor)
    gaps_m, _ = KDTree(np.c_[cells.imag, cells.real]).query((reachable + 0.5) / 20)
    assert gaps_m.max() < 0.8
    assert (gaps_m < 0.5).mean() > 0.99
    assert ndimage.label(floor.free)[1] == 1
    x, y = moves(floor)
    assert free[(20 * y).astype(int), (20 * x).astype(int)].all()


def test_no_move_passes_a_gap_that_the_robot_can_only_drive_round(tmp_path):
    fence = [(4, y, 4.05, y + 0.05) for y in np.arange(0, 5, 0.35)]
    floor = cut(tmp_path, hall(8, 6, *fence, (4, 5.4, 4.05, 6)))
    x, y = moves(floor)
    assert x.max() > 7
    assert y[np.abs(x - 4.025) < 0.02].min() > 4.4


def test_the_grid_turns_with_the_walls_unless_a_robot_drives_on_it(tmp_path):
    pixels, _ = offices([0.6] * 5, 30)
    assert math.degrees(cut(tmp_path, pixels).frame.yaw) == pytest.approx(30, abs=0.5)
    frame = cut(tmp_path, pixels, on_centres=True).frame
    assert (frame.cell_size, frame.yaw) == (0.5, 0)


@pytest.mark.parametrize("free_thresh", [0.196, 0.25])
def test_unknown_ground_is_blocked(tmp_path, free_thresh):
    pixels = hall(4, 2)
    pixels[:, 40:] = 205
    assert cut(tmp_path, pixels, free_thresh=free_thresh).free.sum() == 16


def test_cells_are_placed_by_the_origin_and_its_yaw(tmp_path):
    pixels = hall(2, 1, (0, 0, 1.5, 1), (0, 0, 2, 0.5))  # Free around (1.75, 0.75) alone.
    floor = cut(tmp_path, pixels, origin=[10, -3, math.pi / 2])
    [cell] = np.argwhere(floor.free).tolist()
    assert floor.frame.point(*cell) == pytest.approx((10 - 0.75, -3 + 1.75))
    assert floor.frame.cell(9.3, -1.3) == tuple(cell)


@given(
    seed=st.integers(0, 999),
    cell_size=st.sampled_from([0.04, 0.17, 0.25, 0.5, 0.83]),
    radius=st.sampled_from([0, 0.1, 0.22]),
)
def test_a_driven_robot_touches_nothing_between_free_cells(tmp_path, seed, cell_size, radius):
    pixels = hall(3, 2)
    pixels[np.random.default_rng(seed).random(pixels.shape) < 0.003] = 0
    floor = cut(tmp_path, pixels, cell_size, radius, on_centres=True)
    free = floor.free
    assert not (free[[0, -1]].any() or free[:, [0, -1]].any())
    x, y = moves(floor)
    room = np.minimum(np.minimum(x, 3 - x), np.minimum(y, 2 - y))
    for row, column in np.argwhere(pixels[::-1] == 0):
        gaps = np.abs(np.array([x, y]).T - [(column + 0.5) / 20, (row + 0.5) / 20]) - 0.025
        room = np.minimum(room, np.hypot(*gaps.clip(0).T))
    # Clearance is interpolated on the lattice, which is true to a fifth of a pixel.
    assert (room > max(radius - 0.01, 0)).all()


def test_maps_that_give_no_grid_are_refused(tmp_path):
    with pytest.raises(InputError, match="no pixel is free; check negate"):
        cut(tmp_path, hall(2, 2), negate=1)
    with pytest.raises(InputError, match="3000 cells across; the limit is 2000"):
        cut(tmp_path, hall(30, 1), cell_size=0.01)


@given(
    shape=st.tuples(st.integers(1, 60), st.integers(1, 60)),
    clutter=st.sampled_from([0, 0.002, 0.05, 0.6]),
    reach=st.integers(1, 70),
)
def test_clearance_is_scipys_distance_as_far_as_it_reaches(shape, clutter, reach):
    free = np.random.default_rng(reach).random(shape) >= clutter
    rim = np.pad(free, 1)
    corners = rim[1:, 1:] & rim[1:, :-1] & rim[:-1, 1:] & rim[:-1, :-1]
    expected = np.minimum(ndimage.distance_transform_edt(corners), reach)
    np.testing.assert_allclose(clearance(free, reach), expected, 1e-6)
