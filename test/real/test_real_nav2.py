"""Searches through search.launch.py, in Nav2's own loopback simulator.

They run in real time, for some minutes each. With `-s`, each prints its figures. PBRMS_NAV2_PARAMS
may name a parameter file in place of Nav2's own, with a robot_radius of 0.175.
"""

import json
import os
import time

import psutil
import pytest

pytest.importorskip("nav2_loopback_sim", reason="Nav2 is not installed")
pytest.importorskip("launch_ros", reason="launch comes with ROS 2")

from action_msgs.msg import GoalStatus, GoalStatusArray
from loopback import RADIUS_M, Loopback
from nodes.graphs import Graph
from std_srvs.srv import Trigger

from pbrms_ros.nodes.wire import topics
from pbrms_ros.worlds.building.people import PERSON_RADIUS_M
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.site import HOME_RADIUS_M, Site

FIRST_SEED = int(os.environ.get("PBRMS_FIRST_SEED", 9100))
ROOMS = 10
LEAST_M2 = 150
GOALS = topics.Topic(GoalStatusArray, "navigate_to_pose/_action/status", topics.LATCHED)

results = []


@pytest.fixture
def sim(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    made = Loopback(Graph("", tmp_path))
    yield made
    made.close()


def begin_with_nav2(sim, seed):
    sim.serve_map(sim.build(ROOMS, seed))
    sim.simulate()
    sim.launch(nav2="true", people=6, seed=seed, max_speed=0.5, detector_fov=80)
    sim.logs("Managed nodes are active")
    sim.begin()


def assert_clean(result):
    assert result["from_home_m"] < HOME_RADIUS_M
    assert result["touches"] == 0
    assert result["met"] == result["people"] or result["risk"] >= 0.05


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + 5))
def test_a_search_ends_at_home_with_no_collision_and_no_false_all_clear(sim, seed):
    begin_with_nav2(sim, seed)
    results.append(sim.finish())
    assert results[-1]["floor_m2"] >= LEAST_M2
    assert results[-1]["nearest_person_m"] > RADIUS_M + PERSON_RADIUS_M
    assert_clean(results[-1])


def test_those_searches_met_97_percent_of_the_people():
    if not results:
        pytest.skip("none of them ran")
    assert sum(it["met"] for it in results) >= 0.97 * sum(it["people"] for it in results)


def goals(graph, status):
    listed = [it for message in graph.heard[GOALS.name][-1:] for it in message.status_list]
    return {bytes(it.goal_info.goal_id.uuid) for it in listed if it.status == status}


def seconds_to_cancel(sim, act):
    """From `act`, while Nav2 drives, until Nav2 says that a goal was cancelled."""
    graph = sim.graph
    travelled = len(sim.path)
    graph.until(
        lambda: len(sim.path) > travelled + 20 and goals(graph, GoalStatus.STATUS_EXECUTING)
    )
    before = goals(graph, GoalStatus.STATUS_CANCELED)
    began_s = time.monotonic()
    act()
    graph.until(lambda: goals(graph, GoalStatus.STATUS_CANCELED) - before)
    return round(time.monotonic() - began_s, 3)


def test_a_pause_an_abort_and_a_killed_adapter_each_cancel_the_goal(sim):
    graph = sim.graph
    graph.listen(GOALS)
    pause = graph.probe.create_client(Trigger, "world/pause")
    abort = graph.probe.create_client(Trigger, "controller/abort")
    begin_with_nav2(sim, FIRST_SEED)
    seconds = {"pause": []}
    for _ in range(5):
        seconds["pause"].append(seconds_to_cancel(sim, lambda: pause.call_async(Trigger.Request())))
        graph.call("world/resume")
    graph.until(lambda: abs(sim.path[-1] - sim.start.at) > 4)
    seconds["abort"] = [seconds_to_cancel(sim, lambda: abort.call_async(Trigger.Request()))]
    children = psutil.Process(sim.launched.pid).children()
    adapter = next(child for child in children if "robot" in child.cmdline())
    seconds["kill"] = [seconds_to_cancel(sim, adapter.kill)]
    print(json.dumps(seconds))
    assert max(max(each) for each in seconds.values()) <= 0.5


def test_the_launch_file_starts_slam_toolbox(sim):
    pytest.importorskip("slam_toolbox")
    sim.serve_map(sim.build(2, FIRST_SEED), topic="true_map")
    sim.simulate(localises=False)
    settings = BuildingSettings(robot_radius=RADIUS_M, people=2)
    people = Site(sim.site.floor_map, settings, FIRST_SEED).people
    places = [sim.site.start.local(person.at) for person in people]
    sim.launch(slam="true", people_at="; ".join(f"{at.real:.2f} {at.imag:.2f}" for at in places))
    sim.begin()
    result = sim.finish()
    assert result["met"] == 2
    assert_clean(result)


def test_the_launch_file_starts_amcl(sim):
    sim.launch(map=sim.build(2, FIRST_SEED), people=2)
    sim.logs("Managed nodes are active")
    sim.logs("TF has no transform from map to base_link")
    sim.simulate(localises=False)
    sim.begin()
    result = sim.finish()
    assert result["met"] == 2
    assert_clean(result)
