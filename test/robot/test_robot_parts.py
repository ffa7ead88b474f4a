"""The adapter's parts that need no ROS: beam timing, the battery, skills and navigation."""

import math
from dataclasses import replace

import numpy as np
import pytest
from search.trials import Trial, paint, two_rooms

from pbrms_ros.belief.metric.ground import point_of
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.robot.battery import Battery
from pbrms_ros.robot.beam_timing import TIMINGS
from pbrms_ros.robot.gait import Aim
from pbrms_ros.robot.navigation import Navigation
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Senses
from pbrms_ros.robot.settings import RobotSettings

BEAMS = 360
SWEEP_S = 0.2


def yaw_at(seconds):
    """It stands for a second, and then turns on the spot."""
    return 1.2 * np.maximum(seconds - 1, 0)


def to_walls(directions):
    """From the origin, in a room that spans -1 to 3 in x, and -2 to 1.5 in y."""
    x, y = np.cos(directions) + 1e-12, np.sin(directions) + 1e-12
    return np.minimum(np.where(x > 0, 3, -1) / x, np.where(y > 0, 1.5, -2) / y)


@pytest.mark.parametrize("timing", TIMINGS, ids=str)
def test_walls_stay_straight_in_a_turn_however_the_beams_were_timed(timing):
    senses = Senses(RobotSettings())
    rng = np.random.default_rng(0)
    angles = np.arange(BEAMS) * math.tau / BEAMS
    for now in np.arange(0, 3, 0.04):
        twist = Twist(0, 1.2 * (now > 1))
        senses.take_odometry(now, Odometry(now, Pose(0j, float(yaw_at(now))), twist))
        if round(now / 0.04) % 5 == 4:
            stamp = now - max(timing) * SWEEP_S
            measured_s = stamp + np.linspace(*timing, BEAMS) * SWEEP_S
            ranges = to_walls(angles + yaw_at(measured_s)) + rng.normal(0, 0.01, BEAMS)
            scan = Scan(stamp, 0.0, angles[1], 0.1, 8.0, ranges, SWEEP_S / (BEAMS - 1))
            senses.take_scan(now, scan)
            hits = senses.sweep().hits
            if now > 1.6:
                assert np.abs(np.abs(hits) - to_walls(np.angle(hits))).max() < 0.08
    assert senses.beams.timing == timing


@pytest.mark.parametrize("full", [1, 100])
def test_the_battery_lasts_as_rated_or_as_it_is_seen_to_drain(full):
    battery = Battery(life_s=10_000, reserve=0.1)
    battery.take(0, 0.6 * full)
    assert battery.seconds_left(0) == pytest.approx(5000)
    for now in range(1, 201):
        battery.take(now, (0.6 - now / 1000) * full)
    assert battery.seconds_left(200) == pytest.approx(300, rel=0.03)
    assert battery.seconds_left(300) == pytest.approx(200, rel=0.03)


@pytest.mark.parametrize("charge", [0, math.nan, math.inf])
def test_a_battery_that_is_not_measured_sets_no_limit(charge):
    battery = Battery(life_s=100, reserve=0.1)
    battery.take(0, charge)
    assert battery.seconds_left(1) == math.inf


def test_a_low_battery_sends_the_robot_home():
    trial = Trial(paint((1, 2, 25, 4)), (2, 3, 0), battery_life=3600)
    while trial.sim.at.real < 4.5:
        trial.step(battery=0.9)
    while not trial.finished and trial.sim.time < 100:
        trial.step(battery=0.05)
    trial.assert_clean_finish()
    assert trial.robot.report().risk > 0.1


def test_with_no_skills_people_are_found_and_not_helped():
    trial = Trial(two_rooms(), (2, 3, 0), [4 + 4j, 8 + 2j], skills="none")
    report = trial.run()
    trial.assert_clean_finish()
    assert (len(report.people), report.helped, trial.talks) == (2, 0, 0)
    assert report.risk < 0.05
    assert str(report).count("marked, NOT helped") == 2
    assert "someone is left unmarked" in report.headline


def test_no_skill_starts_while_the_odometry_says_that_the_robot_moves():
    trial = Trial(paint((1, 1, 5, 5)), (2, 3, 0), [4 + 3j])
    trial.tamper = lambda senses: senses | {"twist": (0.1, senses["twist"][1])}
    trial.run(20)
    assert trial.talks == 0
    trial.tamper = lambda senses: senses
    trial.run(20)
    assert trial.talks == 1


def test_a_more_urgent_task_asks_for_the_skill_to_be_cancelled_and_waits_for_it():
    trial = Trial(paint((1, 1, 7, 5)), (2, 3, 0), [5.5 + 3j])
    trial.run(until=lambda: trial.talks)
    trial.robot.abort()
    during = [trial.step() for _ in range(6)]
    assert during[-1].cancel_skill
    assert {command.twist for command in during} == {Twist()}
    trial.run()
    trial.assert_met_everyone()  # This base cannot cancel, so its talk still counts.
    assert trial.talks == 1


def test_a_navigator_gets_the_journey_and_the_policy_the_last_stretch():
    navigation = Navigation(hands_over=True)

    def goal_at(robot, target=5 + 0j, now=0.0):
        navigation.choose(now, Aim("search.SEARCH", Pose(target), target), Pose(robot))
        return navigation.goal

    first = goal_at(0j)
    assert goal_at(1 + 0j, target=5.1 + 0j) is first
    assert not navigation.policy_drives
    navigation.busy = True
    assert goal_at(4.6 + 0j) is None
    assert not navigation.policy_drives
    navigation.busy = False
    assert navigation.policy_drives

    assert goal_at(0j)
    navigation.ended(0.0, succeeded=True, robot=Pose(1 + 0j))
    assert navigation.take_failure()
    assert goal_at(1 + 0j, now=0.5) is None
    assert not navigation.policy_drives  # Nav2 may know of ground that is forbidden.
    assert goal_at(1 + 0j, now=1.5)
    navigation.ended(1.5, succeeded=None, robot=Pose(1 + 0j))
    assert not navigation.take_failure()


def test_the_policy_drives_past_everyone_who_was_found():
    navigation = Navigation(hands_over=True)
    navigation.choose(0.0, Aim("person.APPROACH", Pose(4 + 0j), 4.8 + 0j, is_person=True), Pose())
    assert navigation.goal
    for robot, by_policy in ((3.7, True), (5.5, True), (6.5, False)):
        navigation.choose(1.0, Aim("search.SEARCH", Pose(9 + 0j), 9 + 0j), Pose(robot + 0j))
        assert navigation.policy_drives == by_policy


def test_ground_that_a_navigator_refuses_is_soon_given_up_and_stays_in_the_risk():
    trial = Trial(two_rooms(), (2, 3, 0))
    controller = trial.robot.agent.controller
    step = controller.step
    refusals = []

    def refusing_the_far_room(seen):
        if controller.choice and controller.state.name in ("SEARCH", "SWEEP"):
            goal = point_of(controller.choice.target.cell)
            if goal.real > trial.sim.in_map(3.5 + 3j).real:
                refusals.append(goal)
                seen = replace(seen, reading=replace(seen.reading, navigation_failed=True))
        return step(seen)

    controller.step = refusing_the_far_room
    report = trial.run()
    trial.assert_clean_finish()
    assert 0 < len(refusals) <= 8
    assert report.risk > 0.1
