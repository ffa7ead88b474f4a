import math

import numpy as np
import pytest
from drawn_maps import hall, save_map, two_rooms
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.clearance import clearance
from pbrms_ros.worlds.floor import cut_floor
from pbrms_ros.worlds.nav2_map import load_map


def cut(folder, pixels, cell_size=0.5, radius=0.2, **settings):
    return cut_floor(load_map(save_map(folder, pixels, **settings)), cell_size, radius)


def regions(floor):
    return ndimage.label(floor.free)[1]


@pytest.mark.parametrize("radius", [0, 0.2])
@pytest.mark.parametrize("turned", [False, True])
def test_a_thin_wall_between_two_centres_is_kept(tmp_path, radius, turned):
    pixels = two_rooms(door=0)
    assert regions(cut(tmp_path, pixels.T.copy() if turned else pixels, radius=radius)) == 2


@pytest.mark.parametrize("at", [1.0, 1.1, 1.2, 1.3, 1.45])
def test_a_door_is_open_if_the_robot_fits_wherever_it_lies(tmp_path, at):
    assert regions(cut(tmp_path, two_rooms(0.6, at))) == 1
    assert regions(cut(tmp_path, two_rooms(0.6, at), radius=0.31)) == 2


def test_unknown_ground_is_blocked(tmp_path):
    pixels = hall(4, 2)
    pixels[:, 40:] = 205
    assert cut(tmp_path, pixels).free.sum() == 16
    assert cut(tmp_path, pixels, free_thresh=0.25).free.sum() == 32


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
def test_the_robot_touches_nothing_between_free_neighbours(tmp_path, seed, cell_size, radius):
    pixels = hall(3, 2)
    pixels[np.random.default_rng(seed).random(pixels.shape) < 0.003] = 0
    floor = cut(tmp_path, pixels, cell_size, radius)
    free = floor.free
    assert not (free[[0, -1]].any() or free[:, [0, -1]].any())
    along = np.linspace(0, 1, 21)[:, None, None]
    down, right = np.argwhere(free[:-1] & free[1:]), np.argwhere(free[:, :-1] & free[:, 1:])
    places = [np.argwhere(free), *(down + along * [1, 0]), *(right + along * [0, 1])]
    x, y = floor.frame.point(*np.concatenate(places).T)
    room = np.minimum(np.minimum(x, 3 - x), np.minimum(y, 2 - y))
    for row, column in np.argwhere(pixels[::-1] == 0):
        gaps = np.abs(np.array([x, y]).T - [(column + 0.5) / 20, (row + 0.5) / 20]) - 0.025
        room = np.minimum(room, np.hypot(*gaps.clip(0).T))
    # Clearance is interpolated between pixel corners, which is true to a fifth of a pixel.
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
