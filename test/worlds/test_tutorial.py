"""Follows docs/tutorial.md in an empty folder: saves its files and runs its commands."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
FILES = re.findall(r"^`([\w.]+)`\n\n```\w+\n(.*?)^```", PAGE, re.M | re.S)
COMMANDS = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S)).splitlines()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    for name, text in FILES:
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def shell(folder, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    env = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([str(site), str(folder), os.environ.get("PYTHONPATH", "")]),
        # pip installs beside the test rather than into our environment, and fetches nothing.
        "PIP_TARGET": str(site),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "false",  # pip reads this one backwards.
        "ROS_DOMAIN_ID": "61",
    }

    def run(command):
        done = subprocess.run(
            command, shell=True, cwd=folder, env=env, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    return run


@pytest.fixture(scope="module")
def before_the_graph(shell):
    return {" ".join(command.split()[:2]): shell(command) for command in COMMANDS[:-1]}


def last_json(done):
    return json.loads(done.stdout.splitlines()[-1])


def test_the_task_is_checked_drawn_and_trained(before_the_graph, folder):
    [warning] = before_the_graph["pbrms check"].stderr.splitlines()
    assert "pbrms train" in warning
    assert (folder / "mission.png").read_bytes().startswith(b"\x89PNG")
    assert last_json(before_the_graph["pbrms run"])["rescued"] == 4
    assert re.search(r"\d\d passed", before_the_graph["python -m"].stdout)
    score = last_json(before_the_graph["pbrms eval"])
    assert score["success"] >= 0.9
    assert score["mean_steps"] < 300


@pytest.mark.skipif(not find_spec("rclpy"), reason="rclpy is not installed")
def test_the_trained_task_runs_in_the_graph(before_the_graph, shell):
    assert COMMANDS[-1].startswith("pbrms bringup")
    result = last_json(shell(COMMANDS[-1]))
    assert (result["success"], result["rescued"]) == (True, 4)
