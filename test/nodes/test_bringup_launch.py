"""The real `ros2 launch`, on the installed package."""

import os
import shutil
import signal

import psutil
import pytest
from graphs import alone

from pbrms_ros import interfaces

pytest.importorskip("launch_ros", reason="launch cannot be imported; it comes only with ROS 2")


def launch(graph, **arguments):
    arguments = {"namespace": graph.namespace, "policy": "greedy"} | arguments
    given = [f"{name}:={value}" for name, value in arguments.items()]
    command = [shutil.which("ros2"), "launch", "pbrms", "bringup.launch.py", *given]
    prefixes = f"{interfaces.found_prefix()}:{os.environ['AMENT_PREFIX_PATH']}"
    return graph.run(command, {"AMENT_PREFIX_PATH": prefixes})


def test_launch_plays_an_episode_respawns_a_stage_and_records(graph):
    graph.follow()
    bag = graph.folder / "bag"
    process = launch(graph, rooms=2, step_rate=100, wait_for="probe", record="true", bag=bag)
    graph.reach(30)
    children = psutil.Process(process.pid).children()
    next(child for child in children if "controller" in child.cmdline()).kill()
    assert graph.episodes() == [alone(0, rooms=2)]
    assert graph.exited(process) == 0
    assert "recovered the episode" in process.output()
    assert graph.exited(graph.run(["pbrms", "replay", bag])) == 0


def test_ctrl_c_ends_everything(graph):
    graph.follow()
    process = launch(graph, step_rate=20)
    graph.reach(5)
    children = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGINT)
    assert graph.exited(process) == 0
    assert process.output().count("finished cleanly") == len(children) == 4
    assert not any(child.is_running() for child in children)


@pytest.mark.parametrize(
    ("given", "words"),
    [({"rooms": 1}, "rooms: should be"), ({"policy": "dqn", "policies": "nowhere"}, "nowhere")],
)
def test_a_bad_argument_ends_the_launch(graph, given, words):
    process = launch(graph, **given)
    assert graph.exited(process) != 0
    assert words in process.output() and "Traceback" not in process.output()


def test_arguments_override_the_file_and_defaults_do_not(graph):
    file = graph.folder / "mine.yaml"
    file.write_text(
        "/**:\n  ros__parameters: {use_sim_time: true}\n"
        "/**/world:\n  ros__parameters: {max_steps: 50}\n"
    )
    graph.follow()
    process = launch(graph, params_file=file, max_steps=9, wait_for="probe")
    assert graph.episodes() == [alone(0, max_steps=9)]
    assert graph.heard["observation"][-1].header.stamp.sec == 0
    assert graph.exited(process) == 0
