"""The search's parts, against plain versions, and its interface."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse.csgraph import dijkstra
from trials import Trial, two_rooms

from pbrms_ros import Agent, Robot
from pbrms_ros.control.metric.ordering import best_order
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Twist
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.paths import Bounds, Paths
from pbrms_ros.robot.safety import Safety
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.worlds.world import WorldOptions, make_world

BUILDING = WorldOptions(world="building", rooms=2)


@given(arrays(np.uint8, (6, 7), elements=st.sampled_from([0, 10, 10, 14, 70, 200])))
def test_paths_are_dijkstras(inner):
    costs = np.pad(inner, 1)
    width, graph = costs.shape[1], np.zeros((costs.size, costs.size))
    for cell in np.flatnonzero(np.pad(np.ones_like(inner), 1)):
        for down, right in set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}:
            price = costs.item(near := cell + down * width + right)
            graph[cell, near] = price * 181 // 128 if down and right else price
    sources, paths = np.array([width + 1, 4 * width + 5], np.int32), Paths()
    paths.flood(costs, sources[:1], Bounds())
    paths.extend(costs, sources[1:], Bounds())
    expected = dijkstra(graph, indices=sources, min_only=True)
    assert paths.distances.ravel().tolist() == np.minimum(expected, FAR).tolist()
    assert all(paths.descend(cell)[-1] in sources for cell in paths.reached.tolist())


def test_the_order_of_stops_is_near_the_best():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(30):
        points = rng.random(8) + 1j * rng.random(8)
        seconds, weights = np.abs(points[:, None] - points), np.append(rng.random(7) / 7, 1)

        def cost(order, seconds=seconds, weights=weights):
            return seconds[order[:-1], order[1:]].cumsum() @ weights[order[1:]]

        order = best_order(seconds, weights, 0).tolist()
        assert (order[0], sorted(order), order[-1]) == (0, list(range(8)), 7)
        best = min(cost([0, *middle, 7]) for middle in itertools.permutations(range(1, 7)))
        ratios.append(cost(order) / best)
    assert np.mean(ratios) < 1.01


@given(st.floats(0, 0.5), st.floats(-1.5, 1.5), st.complex_numbers(max_magnitude=1))
def test_the_safety_layer_only_slows(speed, turn, obstacle):
    safety = Safety(RobotSettings(max_acceleration=10, max_turn_acceleration=100))
    limited = safety.limit(0, Twist(speed, turn), np.array([obstacle]))
    assert 0 <= limited.speed <= speed
    assert limited.turn == turn
    assert safety.interventions == (limited.speed < speed)


def test_no_policy_can_drive_it_into_a_wall_or_a_person():
    trial, rng = Trial(two_rooms(), (3, 3, 0), [4 + 3j, 2 + 2j]), np.random.default_rng(0)
    actions = trial.robot.agent.mission.vocabulary.actions
    codes = [action.code for name, action in actions.items() if name.startswith("go")]
    held = iter(np.repeat(rng.choice(codes, 100), 8).tolist())
    trial.robot.agent.policy.act = lambda _: next(held)
    trial.run(150)
    assert trial.robot.pilot.safety.interventions > 50
    assert trial.sim.collisions == 0


def test_the_dqns_choose_the_motion():
    trial = Trial(two_rooms(), (2, 3, 0))
    trial.robot.agent.policy.act = lambda _: 0
    trial.run(20)
    assert all(command.twist == (0, 0) for command in trial.commands)


def test_the_stages_go_on_exactly_from_a_snapshot():
    world, agent, twin = make_world(BUILDING), Agent.load(mission="search"), None
    seen, outcome = world.reset(2)
    while not outcome.ended and seen.step < 260:
        if seen.step % 50 == 7:
            twin = Agent(agent.mission, agent.policy)
            twin.controller.restore(agent.controller.save())
            twin.surface.restore(agent.surface.save())
        action = agent.step(seen)
        if twin:
            assert twin.step(seen) == action
            assert twin.controller.choice == agent.controller.choice
        seen, outcome = world.step(action)


def test_a_report_changes_nothing():
    paths = []
    for watched in (False, True):
        trial = Trial(two_rooms(), (2, 3, 0), [4 + 4j])
        for _ in range(6):
            for _ in range(25):
                trial.step()
            if watched:
                trial.robot.report()
        paths.append(trial.path)
    assert paths[0] == paths[1]


def test_before_its_first_step_it_gives_no_all_clear():
    assert Robot.load().report().risk == 1


def test_the_building_world_judges_a_search():
    episode = play(Agent.load(mission="search"), make_world(BUILDING), seed=4)
    assert (episode.success, episode.rescued, episode.figures["collisions"]) == (True, 3, 0)


def test_a_mission_and_a_world_that_do_not_match_say_so():
    with pytest.raises(InputError, match="needs the world 'building' or 'robot'"):
        play(Agent.load(mission="search"), make_world(WorldOptions()), 0)
    with pytest.raises(InputError, match="needs one that drives"):
        play(Agent.load(), make_world(BUILDING), 0)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"robot_radiu": 0.2}, "did you mean 'robot_radius'"),
        ({"max_speed": 0}, "max_speed"),
        ({"robot_radius": 3}, "1 m at most"),
        ({"drive": "goal_pose"}, "only the `robot` node can reach Nav2"),
        ({"mission": "rescue", "time_budget": 60}, "step_budget"),
    ],
)
def test_a_parameter_that_cannot_work_is_refused(parameters, cause):
    with pytest.raises(InputError, match=cause):
        Robot.load(**parameters)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("odom", (0, math.nan, 0)),
        ("pose", (1, 2)),
        ("twist", "fast"),
        ("scan", [1.0] * 360),
        ("detections", [(1, 2)]),
        ("detections", [(math.inf, 2, "person")]),
        ("map", np.zeros((3, 3))),
    ],
)
def test_a_bad_input_is_named_and_the_search_goes_on(name, value):
    trial = Trial(two_rooms(), (2, 3, 0))
    trial.step()
    with pytest.raises(InputError, match=f"^{name}: "):
        trial.robot.step(trial.sim.time, **trial.sim.sense() | {name: value})
    trial.run(8)
    assert trial.sim.metres > 0.3


def test_other_classes_and_other_lidars_are_taken_as_they_come():
    """This lidar is mounted backwards, has 180 beams, and sweeps clockwise."""
    trial = Trial(two_rooms(), (2, 3, 0.4), [8.7 + 1.5j], lidar_yaw=math.pi)

    def other(senses):
        scan = senses["scan"]
        ranges = np.roll(scan.ranges[::-1], 1)[::2].copy()
        scan = replace(scan, angle_min=0.0, angle_increment=-math.radians(2), ranges=ranges)
        return senses | {"scan": scan, "detections": [*senses["detections"], (1, 0, "chair")]}

    trial.tamper = other
    trial.run()
    trial.assert_met_everyone()
