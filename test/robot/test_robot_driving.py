"""The adapter drives, and stops, a kinematic robot. Level 1 has the start at (5, 7)."""

from dataclasses import replace

import numpy as np
import pytest
from kinematic import NOISY, Kinematic

from pbrms_ros.agent import Agent
from pbrms_ros.control.controller import Controller
from pbrms_ros.gazebo.settings import PERIOD
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.report import make_report
from pbrms_ros.robot.grid import cell_of, centre
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection

WALL, PERSON = 5, 70


def at(cell, yaw=0.0, **changes):
    robot = Kinematic(1, **changes)
    robot.pose = Pose(centre(robot.building.frame, cell), yaw)
    assert robot.observe().position == cell
    return robot


def cruising():
    robot = at((4, 4))
    for _ in range(3):
        robot.do("right")
    robot.pilot.perform(robot.now, 3)
    assert robot.twist.speed > 0.9
    return robot


def test_a_straight_run_has_no_stops_and_keeps_the_limits():
    robot = at((4, 4), max_speed=0.6, max_acceleration=0.8)
    speeds = [0.0]
    for _ in range(8):
        robot.pilot.perform(robot.now, 3)
        seen = None
        while not seen:
            seen = robot.advance().seen
            speeds.append(robot.twist.speed)
    assert seen.position == (4, 12)
    assert 0.5 < min(speeds[5:]) <= max(speeds) <= 0.6
    assert np.abs(np.diff(speeds)).max() <= 0.8 * PERIOD + 1e-9


@pytest.mark.parametrize("dead", ["scan", "odom"])
def test_it_stops_on_a_stale_sensor_and_goes_on_after(dead):
    robot = cruising()
    robot.silent, since = {dead}, robot.now
    while robot.advance().twist != Twist():
        pass
    assert robot.now - since <= 0.5
    assert dead in robot.pilot.trouble
    assert all(robot.advance().twist == Twist() for _ in range(30))
    robot.silent = set()
    assert robot.observe().position == (4, 8)


def test_it_stops_when_the_agent_does_not_answer():
    robot = cruising()
    robot.observe()
    asked = robot.now
    while robot.advance().twist != Twist():
        pass
    assert robot.now - asked <= 0.5
    assert robot.do("right").position == (4, 9)


def test_it_stops_at_once_when_paused():
    robot = cruising()
    assert all(robot.advance(may_move=False).twist == Twist() for _ in range(30))
    assert robot.observe().position == (4, 8)


@pytest.mark.parametrize("stamp", [0, 1e6, None])
def test_old_future_and_empty_scans_do_not_keep_it_going(stamp):
    robot = cruising()
    robot.silent = {"scan"}
    for _ in range(2):
        ranges = np.full(180, np.nan if stamp is None else np.inf)
        scan = Scan(robot.now if stamp is None else stamp, -np.pi, np.pi / 90, 0.1, 5, ranges)
        robot.pilot.senses.take_scan(robot.now, scan)
        robot.advance()
    assert robot.twist == Twist()


def test_it_stops_when_its_localiser_does():
    robot = Kinematic(1, localiser_timeout=0.3)
    robot.advance()
    robot.pilot.senses.take_location(robot.now, robot.now, Pose(8 - 8j))
    assert robot.observe().position == (10, 10)
    robot.advance()
    assert robot.pilot.trouble == "nothing fresh on localised_pose"


@pytest.mark.parametrize("reading", [np.nan, -np.inf])
def test_it_does_not_drive_where_the_lidar_is_blind(reading):
    robot = at((4, 4))
    scan, start = robot.scan, robot.pose.at

    def blinded():
        seen = scan()
        seen.ranges[60:120] = reading
        return seen

    robot.scan = blinded
    assert robot.do("right").position == (4, 4)
    assert robot.pose.at == start


def test_it_stops_short_of_what_appears_in_its_way_and_calls_it_a_wall():
    robot = cruising()
    walls, face = robot.solid, robot.pose.at.real + 0.8
    robot.solid = lambda points: walls(points) | (points.real > face)
    for _ in range(3):
        seen = robot.observe()
        robot.pilot.perform(robot.now, 3)
    assert robot.collisions == 0
    assert [4, seen.position[1] + 1, WALL, -1] in seen.cells.tolist()


@pytest.mark.parametrize("seed", range(2))
def test_no_policy_can_drive_it_into_a_wall(seed):
    robot = at((12, 16), lidar_noise=0.03, **NOISY)
    robot.pilot.gait._blocks = lambda cell: False  # Only the lidar is left to stop it.
    for action in np.random.default_rng(seed).choice(["up", "down", "right", "right"], 30):
        robot.do(action)
    assert robot.collisions == 0


def test_it_gets_as_near_as_is_safe_to_a_solid_person():
    robot = at((18, 23), people_speed=1e-3)
    walls, person = robot.solid, centre(robot.building.frame, (18, 21))
    robot.solid = lambda points: walls(points) | (abs(points - person) < 0.25)
    robot.do("left")
    seen = robot.do("left")
    assert seen.position == (18, 21)
    assert [18, 21, PERSON, -1] in seen.cells.tolist()
    robot.silent = {"skills"}
    robot.pilot.perform(robot.now, 8)
    assert "talk" in [robot.advance().skill for _ in range(30)]
    assert robot.collisions == 0


def test_a_skill_starts_at_rest_and_has_a_time_limit():
    robot = at((6, 9), skill_timeout=2)
    robot.silent = {"skills"}
    robot.do("right")
    robot.pilot.perform(robot.now, 4)
    while not robot.advance().skill:
        pass
    assert robot.twist.speed == 0
    assert cell_of(robot.building.frame, robot.pose.at) == (6, 10)
    began = robot.now
    robot.observe()
    assert 2 < robot.now - began < 3


def test_with_no_judge_it_knows_the_exit_and_whom_it_met():
    robot = at((18, 21), people_speed=1e-3)
    robot.do("talk")
    robot.do("talk")
    robot.pose = Pose(centre(robot.building.frame, (26, 3)))
    assert robot.do("talk").position == (26, 3)
    assert not robot.pilot.outcome.ended
    robot.do("left")
    assert (robot.pilot.outcome.terminated, robot.pilot.outcome.rescued) == (True, 1)


@pytest.mark.parametrize("seed", range(4))
def test_the_report_counts_whom_it_talked_to_whatever_the_detector_makes_up(rescue, seed):
    robot = Kinematic(1, people_speed=1e-3, **NOISY | {"false_detections": 0.03})
    robot.sensors._rng = np.random.default_rng(seed)
    robot.pose = Pose(centre(robot.building.frame, (18, 21)))
    controller = Controller(rescue)
    controller.step(robot.observe())
    for step, action in enumerate(["unlock_door", "talk"], 1):
        seen = robot.do(action)
        controller.step(replace(seen, step=step, last_action=robot.pilot.last_action))
    assert [person.helped_step for person in make_report(controller).people] == [2]


def test_nav2_is_sent_beside_what_it_cannot_stand_on():
    robot = at((12, 14), drive="goal_pose")
    frame = robot.building.frame
    assert robot.pilot.gait.goal_for(centre(frame, (12, 17))) == (centre(frame, (12, 16)), 0)
    assert robot.pilot.gait.goal_for(centre(frame, (10, 14))).at == centre(frame, (10, 14))


def test_the_shipped_agent_clears_a_noisy_level():
    robot = Kinematic(3, {"rooms": 2}, lidar_noise=0.03, **NOISY)
    robot.play(Agent.load())
    assert robot.building.outcome.success
    assert robot.collisions == 0


def test_a_made_up_person_on_whom_the_skill_fails_was_not_helped(rescue):
    robot, controller = at((4, 4)), Controller(rescue)
    real = robot.sensors.detections
    robot.sensors.detections = lambda pose: [*real(pose), Detection(0j, PERSON)]
    controller.step(robot.do("talk"))
    assert len(make_report(controller).people) == 1
    robot.sensors.detections = real
    for step in range(1, 5):
        seen = robot.do("talk")
        controller.step(replace(seen, step=step, last_action=robot.pilot.last_action))
    assert make_report(controller).people == []
