"""Whole searches by the shipped DQNs, in small buildings."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from trials import PIXEL, Trial, paint, two_rooms

from pbrms_ros.agent import Agent
from pbrms_ros.episodes import play
from pbrms_ros.worlds.building.people import Place
from pbrms_ros.worlds.building.world import Building
from pbrms_ros.worlds.world import WorldOptions

START = (2, 3, 0.4)


@pytest.mark.parametrize("policy", ["dqn", "greedy"])
def test_it_talks_once_to_each_and_comes_home(policy):
    trial = Trial(two_rooms(), START, [4.5 + 4.5j, 5.6 + 1.4j, 8.8 + 4.6j], policy=policy)
    report = trial.run()
    trial.assert_met_everyone()
    assert trial.talks == report.helped == 3
    assert report.risk < 0.05
    assert trial.sim.floor_seen > 0.99
    assert report.floor.searched_m2 == pytest.approx(trial.sim.reachable_m2, rel=0.15)
    assert not report.openings


@pytest.mark.parametrize("degrees", [0, 7, 30, 45])
def test_it_passes_a_door_with_a_tenth_of_a_metre_to_spare_at_any_angle(degrees):
    trial = Trial(
        two_rooms(door=2 * (0.18 + 0.1)), (2.03, 2.48, math.radians(degrees)), [8.7 + 1.5j]
    )
    trial.run()
    trial.assert_met_everyone()
    assert trial.robot.agent.controller.progress.stalls == 0


def test_it_drives_a_corridor_smoothly():
    trial = Trial(paint((1, 1, 20, 2.4)), (1.6, 1.7, 0.3))
    trial.run(until=lambda: trial.sim.at.real > 5)
    first = len(trial.commands)
    trial.run(until=lambda: trial.sim.at.real > 12)
    cruise = trial.commands[first:]
    assert np.mean([command.linear for command in cruise]) > 0.28
    assert np.mean(np.abs(np.diff([command.angular for command in cruise]))) < 0.12


def test_a_gap_that_is_too_narrow_is_listed():
    trial = Trial(two_rooms(door=0.3), START)
    report = trial.run()
    trial.assert_clean_finish()
    (opening,) = report.openings
    assert abs(complex(opening.place.x, opening.place.y) - trial.sim.in_map(5.1 + 3j)) < 0.4
    assert "could not pass the opening" in str(report)


def test_someone_who_cannot_be_reached_is_reported_as_not_helped():
    trial = Trial(two_rooms(door=0.3), (2.5, 3, 0), [6.4 + 3j])
    report = trial.run()
    trial.assert_clean_finish()
    assert (len(report.people), report.helped, report.risk) == (1, 0, 1)


def test_a_skill_that_keeps_failing_is_given_up():
    trial = Trial(paint((1, 1, 5, 5)), START, [4 + 3j])
    trial.talk = lambda: False
    report = trial.run()
    trial.assert_clean_finish()
    assert trial.talks == 4
    assert (report.people[0].state, report.helped, report.risk) == ("UNHEARD", 0, 1)


def test_two_who_stand_side_by_side_are_two():
    trial = Trial(paint((1, 1, 6, 5)), START, [4.5 + 2.6j, 4.5 + 3.4j])
    trial.run()
    trial.assert_met_everyone()


def test_false_detections_add_nobody():
    trial = Trial(two_rooms(), START, [4 + 4j, 8 + 2j], world={"false_detections": 0.1})
    trial.run(600)
    trial.assert_met_everyone()


def test_someone_lying_below_the_lidar_is_found_and_not_driven_over():
    trial, lying, rng = Trial(two_rooms(), START), 3.8 + 3j, np.random.default_rng(0)

    def detect(senses):
        way = (lying - trial.sim.at) * np.exp(-1j * trial.sim.yaw) + complex(
            *rng.normal(0, 0.05, 2)
        )
        in_view = abs(way) < 4 and abs(trial.bearing(lying)) < 0.69
        in_view &= trial.sim._ground.in_sight(trial.sim.at, lying)
        return senses | {"detections": [(way.real, way.imag, "person")] * in_view}

    trial.tamper, trial.talk = detect, lambda: abs(lying - trial.sim.at) < 1
    report = trial.run()
    trial.assert_clean_finish()
    assert (len(report.people), report.helped, trial.talks) == (1, 1, 1)
    assert np.abs(np.array(trial.path) - lying).min() > 0.42


def test_walkers_are_met_and_raise_the_risk_on_searched_ground():
    places = [4 + 4j, 4 + 2j, 8 + 4j]
    shares = {}
    for walks in (False, True):
        trial = Trial(two_rooms(), START, [Place(at, walks) for at in places])
        trial.run(900)
        trial.assert_met_everyone()
        shares[walks] = trial.belief.census.people.walking_share()
    assert shares[False] < 0.05 < 0.5 < shares[True]


@pytest.mark.parametrize("really_shut", [False, True])
def test_it_goes_to_look_at_a_door_that_its_map_shows_shut_on_the_way_home(really_shut):
    """Two rooms side by side, off a corridor. The nearest place to home is behind a wall."""
    rooms = paint(
        (1, 1, 4, 5), (4.2, 1, 7.2, 5), (1, 5.2, 7.2, 6.5), (1.2, 5, 2, 6), (6.2, 5, 7, 6)
    )
    trial = Trial(rooms, (3, 1.6, 0), [5 + 2j])
    trial.run(until=lambda: trial.talks)
    ground = trial.belief.grid
    door = [trial.cell(x + 5.1j) for x in np.arange(1.2, 2, 0.05)]
    ground.evidence.put(door, 9)
    ground.dirty[:] = True
    if really_shut:
        trial.sim._ground.distance[paint((1.2, 5, 2, 5.2)).nonzero()] = 0
        np.minimum(trial.sim._ground.distance, 1, out=trial.sim._ground.distance)
    trial.robot.abort()
    since = len(trial.path)
    trial.run(150)
    assert trial.finished
    assert min(abs(at - (1.6 + 5.3j)) for at in trial.path[since:]) < 1
    assert trial.sim.is_home != really_shut


def test_someone_close_behind_table_legs_is_not_taken_for_furniture():
    world = Building(WorldOptions(world="building", rooms=8, people=6))
    assert play(Agent.load(mission="search"), world, seed=4).rescued == 6


def test_an_abort_sends_it_home():
    trial = Trial(paint((1, 1, 28, 3)), (2, 2, 0), [26 + 2j])
    trial.run(until=lambda: trial.sim.at.real > 8)
    trial.robot.abort()
    report = trial.run(35)
    trial.assert_clean_finish()
    assert report.aborted
    assert report.risk > 0.2


@pytest.mark.parametrize("seconds", [15, 100])
def test_on_a_battery_it_is_home_in_time_and_gives_no_all_clear(seconds):
    trial = Trial(paint((1, 1, 28, 3)), (2, 2, 0), [6 + 2.5j, 26 + 2j], time_budget=seconds)
    report = trial.run(seconds)
    trial.assert_clean_finish()
    assert report.helped == (seconds == 100)
    assert report.risk > 0.2


def test_it_plans_with_a_given_map_and_the_lidar_overrides_it():
    trial = Trial(two_rooms(), START, [8.8 + 4.6j])
    # On this map the door is walled up, and there is one where the wall is whole.
    wrong = paint((1, 1, 5, 5), (5.2, 1, 9.2, 5), (4.9, 1.2, 5.3, 2.0), (20, 1, 24, 5))
    data = np.where(wrong, 0, 100)
    trial.step(map=SimpleNamespace(resolution=PIXEL, origin=trial.sim.plan().origin, data=data))
    tiles = trial.belief.grid
    assert tiles.tiles.item(trial.cell(22 + 3j)) == tiles.floor
    trial.run()
    trial.assert_met_everyone()
    assert trial.belief.grid.costs.item(trial.cell(5.1 + 3j))
    assert not trial.belief.grid.costs.item(trial.cell(5.1 + 1.6j))


def test_with_no_localiser_it_says_so_and_stops_when_it_must(monkeypatch):
    monkeypatch.setattr("pbrms_ros.belief.metric.locating.TRUSTED_M", 6.0)
    trial = Trial(paint((1, 1, 28, 3)), (2, 2, 0), [26 + 2j], world={"pose": "odom"})
    report = trial.run(80)
    assert trial.finished
    assert "no localiser" in str(report)
    assert report.risk > 0.2


def test_a_gap_that_it_has_come_through_does_not_shut_it_in():
    trial = Trial(two_rooms(door=0.6), START)
    trial.run(until=lambda: trial.sim.at.real > 6.5)
    tighter = Trial(two_rooms(door=0.48), START).sim
    trial.sim._ground = trial.sim._lidar._ground = tighter._ground
    trial.run()
    trial.assert_clean_finish()


@pytest.mark.parametrize(
    "robot",
    [
        {"robot_radius": 0.55},
        {"max_speed": 1.0, "max_acceleration": 1.0, "max_turn_rate": 2.5},
        {"max_speed": 0.12, "max_turn_rate": 0.5},
        {"detector_fov": 360, "detector_range": 10, "missed_detections": 0},
        {"detector_fov": 40, "detector_range": 2, "missed_detections": 0.5},
    ],
    ids=["wide", "quick", "slow", "all-seeing", "poor-sighted"],
)
def test_the_shipped_dqns_serve_other_robots(robot):
    trial = Trial(two_rooms(door=1.4), (2.5, 3, 0.4), [8 + 2j], world=robot)
    trial.run(900)
    trial.assert_met_everyone()
