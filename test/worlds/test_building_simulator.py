"""The planar simulator's body, senses and people, in scenes whose geometry gives the answers."""

import cmath
import itertools
import math

import numpy as np
import pytest
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.layout import FloorMap, generate_building
from pbrms_ros.worlds.building.people import Place
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.simulator import Simulator
from pbrms_ros.worlds.building.site import Scene

BEHIND, RIGHT, AHEAD, LEFT = 0, 90, 180, 270


def room(width_m=12, height_m=6, wall_at_m=None):
    free = np.ones((20 * height_m, 20 * width_m), bool)
    if wall_at_m:
        free[:, round(20 * wall_at_m)] = False
    return FloorMap(free)


def scene(floor=None, start=(2, 2, 0), people=(), dark=None, **settings):
    settings = BuildingSettings(**{"false_detections": 0, **settings})
    return Simulator(floor or room(), settings, 0, Scene(start, people, dark))


def drive(simulator, linear, angular, periods):
    for _ in range(periods):
        simulator.move(linear, angular)


def test_the_lidar_measures_walls_and_people():
    scan = scene(people=[Place(2 + 5j)]).sense()["scan"]
    assert scan.ranges.dtype == np.float32
    assert scan.angle_min + AHEAD * scan.angle_increment == pytest.approx(0)
    assert scan.ranges[[BEHIND, RIGHT, LEFT]] == pytest.approx([2, 2, 2.8], abs=0.04)
    errors_m = scan.ranges[45:135] - 2 / np.cos(np.radians(np.arange(-45, 45)))
    assert errors_m.std() == pytest.approx(0.01, abs=0.003)


def test_beams_agree_with_a_fine_walk_along_them():
    floor = generate_building(3, np.random.default_rng(4))
    solid = np.pad(~floor.free, 200, constant_values=True)
    along_m = np.arange(0, 8, 0.001)
    for seed in range(3):
        simulator = Simulator(floor, BuildingSettings(people=0), seed)
        ways = np.exp(1j * (simulator.yaw + np.radians(np.arange(-180, 180))))
        points = (simulator.at + np.outer(ways, along_m)) * 20 + 200 + 200j
        hits = solid[points.imag.astype(int), points.real.astype(int)]
        expected_m = np.where(hits.any(axis=1), along_m[hits.argmax(axis=1)], 8)
        ranges_m = np.minimum(simulator.sense()["scan"].ranges, 8)
        # The walk may step over the very corner of a pixel.
        assert (np.abs(ranges_m - expected_m) > 0.05).sum() <= 2


def test_distances_are_true_across_the_bands_in_which_they_are_measured():
    free = np.random.default_rng(0).random((1200, 90)) > 0.0005
    expected = np.minimum(ndimage.distance_transform_edt(np.pad(free, 1)), 34)
    assert np.allclose(Ground(FloorMap(free)).distance, expected)


@pytest.mark.parametrize(
    ("no_return", "nothing", "failure"),
    [("inf", math.inf, math.nan), ("nan", math.nan, math.nan), ("zero", 0, 0)],
)
def test_beams_that_hit_nothing_or_fail(no_return, nothing, failure):
    dark = np.zeros_like(room().free)
    dark[70:80, 20:60] = True
    simulator = scene(dark=dark, no_return=no_return, start=(2, 2, 0))
    np.testing.assert_equal(simulator.sense()["scan"].ranges[[AHEAD, LEFT]], [nothing, failure])
    ranges = scene(room(4, 4), no_return=no_return, failed_beams=0.3).sense()["scan"].ranges
    assert np.isclose(ranges, failure, equal_nan=True).mean() == pytest.approx(0.3, abs=0.08)


def test_a_dark_obstacle_is_solid_and_a_person_before_it_is_seen():
    dark = np.zeros_like(room().free)
    dark[:, 80] = True
    simulator = scene(dark=dark, people=[Place(3 + 3j)])
    assert simulator.sense()["scan"].ranges[AHEAD + 45] == pytest.approx(1.21, abs=0.04)
    drive(simulator, 0.3, 0, 60)
    assert simulator.collisions == 1
    assert 3.75 < simulator.at.real <= 3.82


def test_the_motors_have_limits():
    simulator = scene()
    simulator.move(9, 9)
    assert simulator.metres == pytest.approx(0.8 * 0.2 * 0.2)
    assert simulator.yaw == pytest.approx(4 * 0.2 * 0.2)
    simulator.move(9, 9)
    assert simulator.metres == pytest.approx(0.032 + 0.3 * 0.2)
    assert simulator.yaw == pytest.approx(0.16 + 1.2 * 0.2)
    assert simulator.time == pytest.approx(0.4)
    with pytest.raises(ValueError, match="nan"):
        simulator.move(math.nan, 0)


def test_each_bump_is_one_collision():
    simulator = scene(people=[Place(4 + 2j)])
    drive(simulator, 0.3, 0, 50)
    assert simulator.collisions == 1
    assert 3.55 < simulator.at.real <= 3.62
    assert not simulator.is_home
    drive(simulator, -0.3, 0, 30)
    assert simulator.is_home
    drive(simulator, -0.3, 0, 60)
    assert simulator.collisions == 2
    assert 0.18 <= simulator.at.real < 0.25


def test_a_fast_robot_does_not_hop_over_a_wall():
    simulator = scene(room(wall_at_m=5.3), max_speed=3, max_acceleration=100)
    drive(simulator, 3, 0, 10)
    assert simulator.at.real < 5.3


def test_the_detector_has_a_range_an_angle_and_a_miss_rate():
    beyond_range, beside, behind_wall = Place(2 + 6.2j), Place(0.5 + 3j), Place(3.5 + 5j)
    people = [Place(1.5 + 5j), beyond_range, beside, behind_wall]
    simulator = scene(room(12, 8, wall_at_m=3), (2, 2, math.pi / 2), people)
    found = [each for _ in range(500) for each in simulator.sense()["detections"]]
    assert {label for _, _, label in found} == {"person"}
    assert len(found) / 500 == pytest.approx(0.8, abs=0.06)
    errors_m = np.array([complex(x, y) for x, y, _ in found]) - (3 + 0.5j)
    assert abs(errors_m.mean()) < 0.03
    assert np.abs(errors_m).max() < 0.5


def test_made_up_people_lie_in_view():
    simulator = scene(room(wall_at_m=5), false_detections=0.5)
    found = [complex(x, y) for _ in range(200) for x, y, _ in simulator.sense()["detections"]]
    assert 40 < len(found) < 100
    assert all(at.real < 3 and abs(cmath.phase(at)) <= math.radians(40) for at in found)


def test_the_floor_seen_is_the_detectors_sector():
    simulator = scene(room(12, 12), (6, 6, 1))
    assert simulator.reachable_m2 == pytest.approx(11.4**2, rel=0.01)
    simulator.sense()
    sector_m2 = math.pi * 4**2 * 80 / 360
    assert simulator.floor_seen * simulator.reachable_m2 == pytest.approx(sector_m2, rel=0.05)


def test_floor_behind_a_wall_is_not_seen():
    floor = room(6, 6)
    floor.free[:100, 60] = False
    simulator = scene(floor, (2.5, 1, 0), detector_fov=360, detector_range=9)
    simulator.sense()
    assert simulator.floor_seen == pytest.approx(0.5, abs=0.03)


def test_a_talk_needs_a_standing_robot_close_by_and_no_wall():
    simulator = scene(room(wall_at_m=2.4), people=[Place(2.8 + 2j), Place(2 + 3.1j)])
    assert not simulator.talk()
    simulator = scene(people=[Place(2.9 + 2j), Place(2 + 2.95j)])
    simulator.move(0.3, 0)
    assert not simulator.talk()
    simulator.move(0, 0)
    assert simulator.talk()
    simulator.move(0, 0)
    assert simulator.talk()
    assert [person.met_at for person in simulator.people] == [pytest.approx(0.4), None]
    assert simulator.sense()["scan"].ranges[AHEAD] < 0.8


def test_a_walker_waits_for_the_robot_and_leaves_when_told():
    simulator = scene(people=[Place(2.9 + 2j, walks=True)], missed_detections=0)
    drive(simulator, 0, 0, 20)
    assert simulator.people[0].at == 2.9 + 2j
    assert simulator.talk()
    senses = simulator.sense()
    assert senses["detections"] == []
    assert senses["scan"].ranges[AHEAD] == math.inf
    assert not simulator.talk()


def test_a_walker_wanders_on_the_floor():
    simulator = scene(room(20, 6), (0.4, 0.4, 0), [Place(15 + 3j, walks=True), Place(9 + 3j)])
    path = []
    for _ in range(2000):
        simulator.move(0, 0)
        path.append(simulator.people[0].at)
    assert np.abs(np.diff(path)).sum() / simulator.time == pytest.approx(0.19, abs=0.012)
    assert all(0.25 < at.imag < 5.75 and at.real < 19.75 for at in path)
    assert np.ptp(np.imag(path)) > 3
    assert simulator.people[1].at == 9 + 3j


def test_odometry_drifts():
    simulator = scene(start=(1, 3, 0), pose="odom")
    drive(simulator, 0.3, 0, 167)
    senses = simulator.sense()
    x, y, yaw = senses["odom"]
    assert senses["pose"] is None
    assert abs(math.hypot(x, y) / simulator.metres - 1) == pytest.approx(0.015, abs=0.004)
    assert abs(math.degrees(yaw)) / simulator.metres == pytest.approx(0.5, abs=0.1)


def test_the_slam_pose_strays_and_jumps_back():
    simulator = scene(room(12, 12), (6, 2, 0))
    errors_m = []
    while simulator.metres < 200:
        simulator.move(0.3, 0.08)
        x, y, _ = simulator.sense()["pose"]
        errors_m.append(abs(complex(x, y) - simulator.in_map(simulator.at)))
    assert 0.1 < max(errors_m) < 0.45
    assert 2 <= (np.diff(errors_m) < -0.05).sum() <= 8


def test_a_jump_moves_the_pose_and_not_the_odometry():
    simulator = scene(start=(2, 2, 1), pose="exact")
    simulator.jump(0.25j, 0.1)
    senses = simulator.sense()
    assert senses["pose"] == pytest.approx((0, 0.25, 0.1))
    assert senses["odom"] == (0, 0, 0)


@pytest.mark.parametrize("is_map_frame", [False, True])
def test_the_scan_lies_on_the_plans_walls(is_map_frame):
    free = generate_building(2, np.random.default_rng(0)).free
    floor = FloorMap(free, 0.05, (-3, 7, 0.6), is_map_frame)
    simulator = Simulator(floor, BuildingSettings(people=0, pose="exact"), 3)
    own_pose = (simulator.at.real, simulator.at.imag, simulator.yaw)
    assert simulator.sense()["pose"] == pytest.approx(own_pose if is_map_frame else (0, 0, 0))
    drive(simulator, 0.1, 0.5, 10)
    senses = simulator.sense()
    x, y, yaw = senses["pose"]
    ranges_m = senses["scan"].ranges
    ends = x + 1j * y + ranges_m * np.exp(1j * (yaw + np.radians(np.arange(-180, 180))))
    plan = simulator.plan()
    corner = complex(*plan.origin[:2])
    ends = (ends[ranges_m < 8] - corner) / cmath.rect(plan.resolution, plan.origin[2])
    walls = ndimage.binary_dilation(plan.data == 100, np.ones((3, 3)))
    assert plan.data.dtype == np.int8
    assert walls[ends.imag.astype(int), ends.real.astype(int)].all()


@pytest.mark.parametrize("seed", range(4))
def test_people_can_be_reached_and_block_no_passage(seed):
    floor = generate_building(8, np.random.default_rng(seed))
    simulator = Simulator(floor, BuildingSettings(people=25), seed)
    rows, columns = np.indices(floor.free.shape)
    centres = (columns + 0.5 + 1j * (rows + 0.5)) * 0.05
    roomy = (ndimage.distance_transform_edt(floor.free) - 0.5) * 0.05 >= 0.28
    start = np.unravel_index(np.abs(centres - simulator.at).argmin(), centres.shape)
    away_m = [np.abs(centres - person.at) for person in simulator.people]
    unoccupied = np.min(away_m, axis=0) > 0.48
    before, _ = ndimage.label(roomy, np.ones((3, 3)))
    after, _ = ndimage.label(roomy & unoccupied, np.ones((3, 3)))
    lost = (before == before[start]) & unoccupied & (after != after[start])
    assert len(simulator.people) == 25
    assert lost.sum() * 0.05**2 < 0.3
    assert all(each[after == after[start]].min() < 0.6 for each in away_m)


def test_how_many_people_there_are():
    people = Simulator(room(60, 60), BuildingSettings(), 0).people
    assert len(people) == round(59.4**2 / 40)
    assert 10 < sum(person.walks for person in people) < 35
    assert all(abs(a.at - b.at) > 1 for a, b in itertools.combinations(people, 2))
    assert len(Simulator(room(6, 6), BuildingSettings(), 0).people) == 3
    assert len(Simulator(room(1, 1), BuildingSettings(), 0).people) == 0
    with pytest.raises(InputError, match="500 people do not fit on 29 m²"):
        Simulator(room(6, 6), BuildingSettings(people=500), 0)


def test_a_scene_that_cannot_be_is_refused():
    with pytest.raises(InputError, match=r"robot does not fit at \(0.1, 2\)"):
        scene(start=(0.1, 2, 0))
    with pytest.raises(InputError, match=r"person at \(40, 2\) is not on the floor"):
        scene(people=[Place(40 + 2j)])
    with pytest.raises(InputError, match=r"radius 0\.5 m"):
        Simulator(room(1, 1), BuildingSettings(robot_radius=0.5), 0)


def test_one_seed_gives_one_episode():
    def episode(seed):
        simulator = Simulator(room(), BuildingSettings(walkers=1), seed)
        drive(simulator, 0.3, 0.4, 50)
        senses = simulator.sense()
        places = [person.at for person in simulator.people]
        return senses.pop("scan").ranges.tolist(), senses, places

    assert episode(5) == episode(5)
    assert episode(5) != episode(6)
