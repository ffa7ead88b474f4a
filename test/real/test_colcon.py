"""Plain `colcon build` against a sourced ROS 2, with a C++ package that uses our messages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("colcon_ros", reason="colcon is not installed")
pytest.importorskip("launch_ros", reason="ROS 2 is not sourced")

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    others = shutil.ignore_patterns(".*", "*.egg-info", "build", "install", "log", "runs")
    shutil.copytree(ROOT, folder / "src/pbrms", ignore=others)
    shutil.copytree(Path(__file__).with_name("cpp_world"), folder / "src/cpp_world")
    activated = os.environ | {"VIRTUAL_ENV": sys.prefix}
    command = [sys.executable, "-m", "colcon", "build"]
    done = subprocess.run(command, cwd=folder, env=activated, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


def sourced(workspace, *command):
    return ["bash", "-c", 'source "$0" && exec "$@"', workspace / "install/setup.bash", *command]


def test_the_workspace_launches_a_rescue(workspace, graph):
    code = "import pbrms, pbrms_ros; print(pbrms.__file__); print(pbrms_ros.__file__)"
    command = sourced(workspace, sys.executable, "-c", code)
    modules = subprocess.check_output(command, cwd=graph.folder, text=True).splitlines()
    assert all(Path(module).is_relative_to(workspace / "install") for module in modules)
    # Or each of the four nodes would compile the kernels.
    warm_up = sourced(workspace, "pbrms", "eval", "--episodes", "1")
    subprocess.run(warm_up, cwd=graph.folder, check=True)
    arguments = ["rooms:=2", "policy:=greedy", f"namespace:={graph.namespace}"]
    launch = graph.run(
        sourced(workspace, "ros2", "launch", "pbrms", "bringup.launch.py", *arguments)
    )
    assert graph.exited(launch) == 0, launch.output()
    assert "success, rescued 2 of 2" in launch.output()


def test_a_world_in_cpp_plays_with_the_stages(workspace, graph):
    graph.host("controller", "surface", "policy")
    arguments = ["--ros-args", "-r", f"__ns:={graph.namespace}"]
    world = graph.run(sourced(workspace, "ros2", "run", "cpp_world", "corridor", *arguments))
    assert graph.exited(world) == 0, world.output()
    assert "talked at step" in world.output()
