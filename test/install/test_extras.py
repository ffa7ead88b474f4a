"""Without an extra, a command that needs it says how to get it."""

import subprocess
import sys
from importlib.metadata import metadata

import pytest

ROS = (
    "rclpy builtin_interfaces diagnostic_msgs geometry_msgs lifecycle_msgs nav_msgs rcl_interfaces "
    "rosgraph_msgs sensor_msgs std_msgs std_srvs visualization_msgs"
)
MODULES = {"ros": ROS, "minigrid": "minigrid", "sweep": "ray", "baselines": "sb3_contrib"}


def refusal(command, without, folder):
    # Python treats a module that is None here as not installed.
    code = f"import sys; sys.modules.update(dict.fromkeys({without.split()}));"
    code += "from pbrms_ros.cli.main import main; main()"
    words = [sys.executable, "-c", code, *command.split()]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("bringup", "ros"),
        ("node world", "ros"),
        ("replay bag", "ros"),
        ("run --world minigrid", "minigrid"),
        ("sweep --out runs", "sweep"),
        ("experiment recurrent-ppo --out runs", "baselines"),
    ],
)
def test_a_missing_extra_is_named(command, extra, tmp_path):
    assert extra in metadata("pbrms").get_all("Provides-Extra")
    assert f'pip install ".[{extra}]"' in refusal(command, MODULES[extra], tmp_path)


def test_a_missing_gazebo_is_named(tmp_path):
    pytest.importorskip("rclpy")
    assert "make gazebo" in refusal("gazebo", "gz", tmp_path)
