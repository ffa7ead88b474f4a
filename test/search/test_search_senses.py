"""What the robot makes of a narrow detector, a pose that jumps, and beams that fail."""

import math

import numpy as np
import pytest
from trials import Trial, paint, two_rooms

from pbrms_ros.geometry import Pose

AHEAD = slice(150, 211)


def stand_still(trial, steps):
    trial.sim.move = lambda *_, move=trial.sim.move: move(0, 0)
    for _ in range(steps):
        trial.step()


def silenced(beams, reading=math.nan):
    def tamper(senses):
        senses["scan"].ranges[beams] = reading
        return senses

    return tamper


def test_free_ground_is_searched_only_in_the_detectors_sight():
    trial = Trial(two_rooms(), (3, 3, 0), world={"pose": "exact"})
    stand_still(trial, 3)
    ground, unsearched = trial.belief.grid, trial.belief.unsearched()
    behind, beside, too_far, ahead = 1.5 + 3j, 3.5 + 4.5j, 7.5 + 3j, 6.5 + 3j
    for point in (behind, beside, too_far):
        assert ground.tiles.item(trial.cell(point)) == ground.floor
        assert unsearched.item(trial.cell(point)) == 1
    assert unsearched.item(trial.cell(ahead)) == pytest.approx(0.2**3)
    assert ground.looks.item(trial.cell(5.8 + 4.5j)) == 0  # In range, behind the wall.


def test_nothing_is_searched_while_the_detector_is_silent():
    trial = Trial(two_rooms(), (3, 3, 0), detection_timeout=100)
    trial.step()
    trial.tamper = lambda senses: senses | {"detections": None}
    trial.run(10)
    assert trial.belief.grid.looks.max() == 1


@pytest.mark.parametrize(("offset", "yaw"), [(0.3j, 0), (0.6 - 0.7j, 0.06), (3 + 2j, 0.5)])
def test_a_jump_of_the_pose_blocks_no_door_and_doubles_nobody(offset, yaw):
    trial = Trial(
        two_rooms(door=0.62), (2, 3, 0.4), [4 + 4.2j, 8.7 + 1.5j], world={"pose": "exact"}
    )
    trial.run(until=lambda: trial.sim.at.real > 6)
    searched = trial.belief.grid.looks > 0
    trial.sim.jump(offset, yaw)
    trial.step()
    assert abs(trial.belief.pose.at - trial.sim.in_map(trial.path[-2])) < 0.05
    assert np.count_nonzero((trial.belief.grid.looks > 0) > searched) < 150
    report = trial.run()
    trial.assert_clean_finish()
    assert len(report.people) == report.helped == trial.talks == 2


@pytest.mark.parametrize(
    "error",
    [
        lambda metres: Pose(0.4 + 0.3j, 0.17) if metres < 1.5 else Pose(),
        lambda metres: Pose(1.7j) if 8 < metres < 16 else Pose(),
    ],
    ids=["a poor first pose", "a false loop closure"],
)
def test_people_are_reported_in_the_frame_that_the_localiser_settles_on(error):
    trial = Trial(paint((1, 1, 16, 3)), (2, 2, 0), [7 + 2.6j, 15 + 1.4j], world={"pose": "exact"})

    def misplace(senses):
        x, y, yaw = senses["pose"]
        told = error(trial.sim.metres).then(Pose(complex(x, y), yaw))
        # As with AMCL, its heading swings.
        return senses | {"pose": (told.at.real, told.at.imag, told.yaw + 0.1 * math.sin(x))}

    trial.tamper = misplace
    trial.run()
    trial.assert_met_everyone()


def test_a_robot_that_is_carried_off_is_found_again_by_its_localiser():
    free = two_rooms() & ~paint((1, 1, 2.2, 1.8), (3, 4, 3.6, 5))
    trial = Trial(free, (2, 3, 0), world={"pose": "exact"})
    trial.run(until=lambda: trial.sim.at.real > 4)
    stand_still(trial, 1)
    x, y, yaw = trial.sim.sense()["odom"]
    trial.tamper = lambda senses: senses | {"odom": (x - 1.1, y + 0.7, yaw + 0.5)}
    stand_still(trial, 3)
    assert abs(trial.belief.pose.at - trial.sim.in_map(trial.sim.at)) < 0.1


@pytest.mark.parametrize("no_return", ["nan", "zero"])
def test_a_hall_is_searched_however_the_lidar_reports_nothing(no_return):
    seconds = {}
    for kind in ("inf", no_return):
        trial = Trial(paint((1, 1, 22, 8)), (2, 4, 0), [20 + 6j], world={"no_return": kind})
        trial.run(500)
        trial.assert_met_everyone()
        seconds[kind] = trial.sim.time
    assert seconds[no_return] < 1.25 * seconds["inf"]


def test_a_lone_beam_through_a_wall_draws_nothing_behind_it():
    trial = Trial(paint((1, 1, 5, 5)), (3, 3, 0))

    def stray(senses):
        senses["scan"].ranges[45] = 5.0
        return senses

    trial.tamper = stray
    trial.run()
    ground = trial.belief.grid
    drawn = ground.points(np.flatnonzero(ground.evidence))
    assert max(np.abs(drawn.real).max(), np.abs(drawn.imag).max()) < 2.3


def test_beams_that_fail_at_random_open_no_wall():
    world = {"no_return": "nan", "failed_beams": 0.1}
    trial = Trial(two_rooms(), (2, 3, 0.4), [8.7 + 1.5j], world=world)
    report = trial.run()
    trial.assert_met_everyone()
    assert report.risk < 0.05


@pytest.mark.parametrize("reading", [math.nan, 0])
def test_a_failed_beam_erases_no_obstacle(reading):
    trial = Trial(paint((1, 1, 5, 5)), (3, 3, 0), world={"pose": "exact"})
    stand_still(trial, 2)
    walls = trial.belief.grid.evidence > 0
    trial.tamper = silenced(AHEAD, reading)
    stand_still(trial, 40)
    assert (trial.belief.grid.evidence[walls] > 0).all()
    assert trial.belief.grid.evidence.item(trial.cell(6 + 3j)) == 0


FRONT = slice(120, 241)


def drives_fast(trial):
    return trial.sim.metres > 3 and trial.commands[-1].linear > 0.29


def returns_in(trial, sector):
    return np.count_nonzero(trial.sim.sense()["scan"].ranges[sector] > 0)


def test_a_cover_that_comes_in_open_space_is_noticed_when_it_swallows_a_wall():
    trial = Trial(paint((1, 1, 28, 13)), (2, 2, 0), world={"no_return": "nan"})
    trial.run(until=lambda: drives_fast(trial) and returns_in(trial, FRONT) < 20)
    trial.tamper, covered_at = silenced(FRONT), trial.sim.at
    trial.run(40)
    assert abs(trial.sim.at - covered_at) < 0.5
    assert trial.robot.pilot.trouble == "the lidar is blind ahead"


@pytest.mark.parametrize("reading", [math.nan, 0])
@pytest.mark.parametrize("width", [2, 12])
def test_a_covered_sector_ahead_stops_the_robot_until_it_is_uncovered(reading, width):
    trial = Trial(paint((1, 1, 28, 1 + width)), (2, 2, 0), world={"no_return": "nan"})
    trial.run(until=lambda: drives_fast(trial) and returns_in(trial, FRONT) > 20)
    trial.tamper, covered_at = silenced(FRONT, reading), trial.sim.at
    trial.run(40)
    assert abs(trial.sim.at - covered_at) < 0.15
    assert trial.commands[-1].twist == (0, 0)
    assert trial.robot.pilot.trouble == "the lidar is blind ahead"
    trial.tamper = lambda senses: senses
    trial.run(15)
    assert abs(trial.sim.at - covered_at) > 1


def test_a_sector_that_is_covered_from_the_start_is_never_driven_into():
    trial = Trial(two_rooms(), (3, 3, 0))
    trial.tamper = silenced(AHEAD)
    trial.run(40)
    assert trial.sim.metres < 0.15
    assert trial.robot.pilot.trouble == "the lidar is blind ahead"


def test_a_post_on_the_robots_own_back_does_not_hold_it_up():
    trial = Trial(two_rooms(), (2, 3, 0.4), [8.7 + 1.5j])
    trial.tamper = silenced(slice(10, 40))
    trial.run()
    trial.assert_met_everyone()


@pytest.mark.parametrize("dead", [math.nan, 0, None])
def test_a_dead_lidar_stops_the_robot(dead):
    trial = Trial(paint((1, 1, 28, 3)), (2, 2, 0))
    trial.run(until=lambda: trial.sim.metres > 1 and trial.commands[-1].linear > 0.29)
    trial.tamper = (lambda it: it | {"scan": None}) if dead is None else silenced(slice(None), dead)
    first = len(trial.commands)
    trial.run(10)
    assert all(command.twist == (0, 0) for command in trial.commands[first + 1 :])
    assert trial.robot.pilot.trouble == "nothing fresh on scan"


@pytest.mark.parametrize("no_return", ["inf", "nan", "zero"])
@pytest.mark.parametrize("box", [(3.6, 2.7, 4.2, 3.3), (6.5, 2.8, 6.9, 3.2)])
def test_it_does_not_drive_into_a_dark_obstacle(no_return, box):
    world = {"no_return": no_return}
    trial = Trial(two_rooms(), (1.6, 3, 0), [8.7 + 1.5j], dark=paint(box), world=world)
    report = trial.run(600)
    trial.assert_clean_finish()
    assert report.helped == 1 or report.risk > 0.05 or report.openings
