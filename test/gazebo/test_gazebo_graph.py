"""Real Gazebo, with the adapter and the agent on real rclpy."""

import json
import os
import signal
import time

import numpy as np
import pytest

pytest.importorskip("gz.sim", reason="Gazebo is not installed; `make test-gazebo` runs these")

from gz import sim
from nodes.graphs import PBRMS, STAGES, Graph

from pbrms_ros.gazebo.settings import PERIOD
from pbrms_ros.nodes.runtime.graph_values import for_graph
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    monkeypatch.delenv("GZ_PARTITION", raising=False)
    made = Graph(f"/gazebo{os.getpid()}", tmp_path)
    yield made
    made.close()


@pytest.mark.parametrize("dead", ["scan", "odom", "policy"])
def test_the_robot_stops_on_stale_input(graph, dead):
    graph.listen(wire.velocity_topic(stamped=True))
    graph.host("gazebo", "robot", *STAGES, use_sim_time=True, **for_graph({"world": "gazebo"}))
    gazebo, commands = graph.hosted["gazebo"], graph.heard["cmd_vel"]
    graph.until(lambda: commands and commands[-1].twist.linear.x > 0.9)
    if dead == "policy":
        graph.hosted["policy"].stop()
        graph.until(lambda: graph.hosted["world"].pilot._state == "asking")
    else:
        gazebo._out[dead].publish = lambda _: None
    last, path = gazebo.simulation.now, gazebo.episode.path
    since = len(path)

    graph.until(lambda: gazebo.simulation.now > last + 2)
    moving = [wire.seconds(it.header.stamp) for it in commands if it.twist.linear.x]
    assert max(moving) + PERIOD <= last + 0.5
    # It stands still 0.4 s after the first message that failed to come.
    assert np.abs(np.diff(path[since + 2 :])).max() < 0.005


def test_a_signal_that_gazebo_takes_while_loading_ends_the_node(graph, monkeypatch):
    real = sim.Server

    def interrupted(config):
        server = real(config)
        signal.raise_signal(signal.SIGINT)
        time.sleep(1)  # Loading goes on, while a thread of Gazebo's handles the signal.
        return server

    monkeypatch.setattr(sim, "Server", interrupted)
    graph.host("gazebo", "robot", use_sim_time=True, **for_graph({"world": "gazebo"}))
    assert graph.until(lambda: graph.hosted["gazebo"].finished)


def test_a_short_episode_completes(graph):
    command = [PBRMS, "gazebo", "--json", "--rooms", "2", "--people", "1", "detector_range:=6"]
    process = graph.run([*command, "--seed", "3"])
    process.wait(900)
    assert process.returncode == 0, process.output()
    (result,) = (json.loads(it) for it in process.output().splitlines() if it.startswith("{"))
    assert (result["success"], result["rescued"], result["collisions"]) == (True, 1, 0)


def test_the_next_episode_gets_a_new_level_and_a_signal_ends_the_node(graph):
    values = for_graph({"world": "gazebo", "rooms": 2, "max_steps": 3, "episodes": 2})
    graph.listen(topics.OBSERVATION, topics.OUTCOME)
    process = graph.spawn("gazebo", **values)
    graph.host("robot", *STAGES, use_sim_time=True, **values)
    first, second = graph.episodes(2)
    assert len(first) == len(second) == 4
    assert first[0] != second[0]
    process.send_signal(signal.SIGINT)
    assert graph.exited(process) == 0, process.output()
