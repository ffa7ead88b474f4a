"""Scans and detections become cells."""

import math
from dataclasses import replace

import numpy as np
import pytest
from kinematic import NOISY, Kinematic, robot_settings

from pbrms_ros.belief.belief import Belief
from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Frame
from pbrms_ros.robot.grid import to_cells, to_metres
from pbrms_ros.robot.pose import Odometry, PoseTrack
from pbrms_ros.robot.scan import Scan, Sweep
from pbrms_ros.robot.senses import Detection, Senses
from pbrms_ros.robot.sight import Sight, observation

FLOOR, WALL, DOOR, KEY, PERSON = 0, 5, 10, 60, 70
ANGLES = np.radians(np.arange(-180, 180))


def sweep(ranges):
    ranges = np.broadcast_to(np.asarray(ranges, float), 360)
    return Sweep(Scan(0, -math.pi, math.tau / 360, 0.1, 8.0, ranges), Pose())


OPEN = sweep(np.inf)
# A wall across the way, 1.2 m ahead: the face of column 2.
WALLED = sweep(np.where(np.cos(ANGLES) > 0.2, 1.2 / np.cos(ANGLES), np.inf))


class Watch:
    """A robot that stands at the origin, and the belief that it feeds."""

    def __init__(self, mission, **changes):
        self.sight = Sight(robot_settings(**changes), mission.vocabulary)
        self.belief, self.step = Belief(mission), 0

    def look(self, view, *detections, times=1):
        for _ in range(times):
            self.sight.look(view, Pose(), detections)
        listed = self.sight.report((0, 0))
        self.belief.update(replace(observation((0, 0), listed, Frame()), step=self.step))
        self.step += 1
        return {cell: it.tile for cell, it in listed.items()}

    def believed(self, cell):
        return self.belief.grid.tiles[self.belief.grid.at(cell)]


@pytest.mark.parametrize(
    ("reading", "hits", "reached"),
    [
        (3.0, 360, True),
        (1.0, 360, False),
        (np.inf, 0, True),
        (-np.inf, 360, False),
        (np.nan, 0, False),
        (0.0, 0, False),
        (9.0, 0, False),
    ],
)
def test_ranges_are_read_as_rep_117_says(reading, hits, reached):
    read = sweep(reading)
    assert len(read.hits) == hits
    assert read.reaches(np.array([2 + 0j, -2 + 0j, -2 - 1e-3j, 2j])).tolist() == [reached] * 4
    assert not read.reaches(np.array([8.5 + 0j])).any()


@pytest.mark.parametrize(("first", "step"), [(-1.0, 0.01), (1.0, -0.01), (math.tau - 1, 0.01)])
def test_a_narrow_lidar_sees_only_ahead(first, step):
    read = Sweep(Scan(0, first, step, 0.1, 8.0, np.full(201, np.inf)), Pose(1 + 1j, math.pi / 2))
    assert read.reaches(np.array([1 + 3j, 2 + 3j, 3j, 3 + 1j, 1 - 1j])).tolist() == [1, 1, 1, 0, 0]


def test_a_scan_that_takes_time_is_placed_beam_by_beam():
    """Five sweeps a second of a round room, from a robot that drives and turns."""
    senses, twist, times = Senses(robot_settings()), Twist(1.0, 1.5), np.arange(360) * 0.2 / 360
    poses = [Pose(1 + 0j).after(twist, time) for time in times]
    rays = np.exp(1j * (ANGLES + [pose.yaw for pose in poses]))
    offsets = np.array([pose.at for pose in poses]) / rays
    ranges = np.sqrt(9 - offsets.imag**2) - offsets.real
    senses.take_odometry(0.0, Odometry(0.0, poses[0], twist))
    senses.take_scan(0.2, Scan(0.0, -math.pi, math.tau / 360, 0.1, 8.0, ranges, 0.2 / 360))
    assert abs(senses.sweep().hits) == pytest.approx(3, abs=0.01)
    assert "scan" not in senses.stale(0.45)  # The next one comes at 0.4.
    assert "scan" in senses.stale(0.55)


def test_grid_conversions_agree_with_the_frame():
    frame, places = Frame(0.5, 1.0, -2.0, 0.7), np.array([3 + 4j, -2 + 1j])
    points = to_metres(frame, places)
    assert points[0] == pytest.approx(complex(*frame.point(3, 4)))
    assert to_cells(frame, points) == pytest.approx(places)


def test_only_what_the_detector_covers_counts_as_searched(rescue):
    cells = Watch(rescue).look(OPEN)
    assert cells == {(row, column): FLOOR for row in range(-3, 4) for column in range(-3, 4)}
    ahead = Watch(rescue, detector_fov=90).look(OPEN)
    assert {(0, 3), (0, -1)} <= ahead.keys()
    assert not {(0, -2), (3, 0)} & ahead.keys()


def test_a_wall_hides_what_is_behind_it(rescue):
    cells = Watch(rescue).look(WALLED, Detection(1.6 + 0.8j, DOOR, 4))
    assert [cells.get((0, column)) for column in range(4)] == [FLOOR, FLOOR, WALL, None]
    assert cells[-1, 2] == DOOR


def test_legs_are_no_wall(rescue):
    legs = sweep(np.where(abs(ANGLES) < 0.1, 1.45, np.inf))
    watch = Watch(rescue)
    assert watch.look(legs, Detection(1.6 + 0j, PERSON))[0, 2] == PERSON
    assert watch.believed((0, 2)) == FLOOR


def test_a_person_who_takes_a_step_is_one_person(rescue):
    watch = Watch(rescue, **NOISY)
    watch.look(OPEN, Detection(1.6 + 0j, PERSON), times=5)
    watch.sight.look(OPEN, Pose(), [Detection(1.6 + 0j, PERSON)])
    watch.look(OPEN, Detection(2.4 + 0j, PERSON), times=2)
    assert [track.last_seen for track in watch.belief.tracks.tracks.values()] == [(0, 3)]


@pytest.mark.parametrize("noise", [NOISY, {"missed_detections": 0.1, "false_detections": 0.002}])
def test_one_false_or_missed_detection_changes_no_belief(rescue, noise):
    watch = Watch(rescue, **noise)
    things = Detection(0.8j, KEY, 1), Detection(1.6 + 0.8j, DOOR, 1)
    for _ in range(3):
        watch.look(WALLED, *things, times=3)
    watch.look(WALLED, *things, Detection(-0.8 + 0j, PERSON), Detection(1.6 + 0j, KEY, 2))
    watch.look(WALLED)
    watch.look(OPEN, *things)
    assert [watch.believed(cell) for cell in ((0, 2), (-1, 2), (-1, 0))] == [WALL, DOOR, KEY]
    assert list(watch.belief.instances.all) == ["chain 1"]
    assert not watch.belief.instances.inventory


def test_a_made_up_person_who_fades_within_reach_was_not_helped(rescue):
    watch = Watch(rescue, **NOISY)
    watch.look(OPEN, Detection(0.8 + 0j, PERSON), times=2)
    assert list(watch.belief.instances.all) == ["rescue 0"]
    for _ in range(4):
        watch.look(OPEN, times=3)
    assert not watch.belief.instances.all


def test_a_door_that_was_glimpsed_once_is_not_called_a_wall(rescue):
    watch = Watch(rescue, **NOISY)
    watch.sight.look(WALLED, Pose(), [Detection(1.6 + 0j, DOOR, 1)])
    cells = watch.look(WALLED, times=3)
    assert (cells.get((0, 2)), cells[1, 2]) == (None, WALL)


def test_two_false_detections_among_five_looks_make_no_key(rescue):
    watch = Watch(rescue, **NOISY)
    for _ in range(3):
        watch.sight.look(OPEN, Pose(), [])
    assert (0, 1) not in watch.look(OPEN, Detection(0.8 + 0j, KEY, 1), times=2)
    assert watch.look(OPEN, Detection(0.8 + 0j, KEY, 1))[0, 1] == KEY


def test_a_key_that_is_picked_up_is_held_after_one_long_look(rescue):
    watch = Watch(rescue, **NOISY)
    for _ in range(3):
        watch.look(OPEN, Detection(0j, KEY, 1), times=4)
    watch.sight.look_afresh()
    while not watch.sight.ready:
        watch.sight.look(OPEN, Pose(), [])
    watch.look(OPEN, times=0)
    assert watch.belief.instances.inventory == {"key": {1: 1}}


@pytest.mark.parametrize("seed", range(3))
def test_what_is_listed_is_true_despite_noise(seed):
    robot = Kinematic(seed, {"people": 0}, lidar_noise=0.03, **NOISY)
    robot.observe()
    for action in ["up"] * 8 + ["left"] * 8:
        rows, columns, tiles, _ = robot.do(action).cells.T
        assert len(tiles) > 8
        assert (robot.building.env.grid[rows, columns] == tiles).all()


def test_a_jittery_pose_is_smoothed_and_a_jump_is_followed():
    rng, track, true = np.random.default_rng(0), PoseTrack(0.05, 0.035), Pose()
    errors, twist = [], Twist(1.0, 0.5)
    for stamp in np.arange(1, 200) * 0.2:
        true = true.after(twist, 0.2)
        track.add(
            Odometry(stamp, Pose(true.at + complex(*rng.normal(0, 0.05, 2)), true.yaw), twist)
        )
        errors.append(abs(track.at(stamp + 0.1).at - true.after(twist, 0.1).at))
    assert np.mean(errors[20:]) < 0.025
    track.add(Odometry(40.0, Pose(30 + 0j), Twist()))
    assert track.at(40.0).at == pytest.approx(30)


def test_a_late_localiser_corrects_odometry():
    track = PoseTrack(0, 0)
    for stamp in range(3):
        track.add(Odometry(stamp, Pose(stamp + 0j), Twist(1.0)))
    track.correct(1, Pose(5 + 5j, math.pi / 2))
    assert track.at(2) == pytest.approx((5 + 6j, math.pi / 2))


def test_a_location_from_long_before_the_odometry_still_holds():
    track = PoseTrack(0, 0)
    track.correct(0, Pose(5 + 5j))
    track.add(Odometry(1000, Pose(1 + 0j), Twist(0.002, 0.002)))
    assert track.at(1000).at == pytest.approx(5 + 5j, abs=0.01)


def test_settings_that_cannot_work_are_refused(rescue):
    with pytest.raises(InputError, match=r"detector_range: 1 m"):
        Sight(robot_settings(detector_range=1), rescue.vocabulary)
    with pytest.raises(InputError, match="compass moves"):
        Sight(robot_settings(), load_mission("minigrid").vocabulary)
