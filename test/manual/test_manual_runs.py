"""Runs each page's commands and Python examples from top to bottom, at a small size."""

import json
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import pytest
from pages import PAGES, ROOT, Command, commands, read
from typer.main import get_command
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.learning.job import plan
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.release import has_fire

SUBCOMMANDS = get_command(app).commands
OWN_TEST = {"docs/tutorial.md"}  # test_tutorial.py follows it at full size.

# test_manual_names.py still checks the names in these.
NOT_RUN = {
    r"ros2 ": "the ros2 command comes only with ROS 2; test_bringup_launch.py runs where it does",
    r"(python3? -m )?(pip|venv|colcon|rosdep) ": "it installs; test_wheel.py runs a wheel",
    r"pbrms interfaces": "it writes to the Python environment; make has run it",
    r"make |(python -m )?pytest ": "it is what runs these tests, or installs Gazebo",
    r"(cd|source|export) ": "it only sets up the shell",
    r"python benchmarks/": "a benchmark needs minutes of an idle machine",
    r"tensorboard |pbrms node ": "it runs until it is stopped; test/nodes starts each node",
    r"rcssserver |pbrms keepaway .*--server": "rcssserver is in no registry",
    r"pbrms gazebo |gz ": "Gazebo has an environment of its own, in which test/gazebo runs",
    r"pbrms (replay|report)": "its bag or journal comes from a graph, as in test/nodes",
}
NEEDS = {"pbrms bringup": "rclpy", "pbrms sweep": "ray", "minigrid": "minigrid"}
OWN_PROCESS = ("bringup", "sweep")  # They take over the signals, or start servers.

# These follow the page's own options, and so replace them, in each command that has them.
SMALL = {
    "--episodes": 1,
    "--max-steps": 20,
    "--test": 2,
    "--seeds": 1,
    "--cap": 2,
    "--workers": 1,
    "--curriculum": "small.yaml",
}
CURRICULUM = "stages: [{name: Small, steps: 40, evaluate_every: 40, episodes: 1}]"
WRITTEN = ("--out", "--gif", "--save", "--plot", "--animation", "--report", "--picture")


def is_abridged(command):
    """A sentence may just name a command, or show its form, as in `pbrms eval --episodes N`."""
    words = command.words
    if not command.inline:
        return False
    if len(words) < 3 or any(re.search(r"\b[A-Z]+\b(?!\d)|\.\.\.", word) for word in words):
        return True
    known = SUBCOMMANDS[words[1]].params if words[0] == "pbrms" else ()
    return any(it.required and it.opts[0] == "--out" not in words for it in known)


def is_runnable(command):
    return not (is_abridged(command) or any(re.match(it, str(command)) for it in NOT_RUN))


def made_small(words):
    known = {it.opts[0] for it in SUBCOMMANDS[words[0]].params}
    small = {flag: value for flag, value in SMALL.items() if flag in known}
    given = dict(pairwise(words))
    if int(given.get("--rooms", 0)) > 10:
        small |= {"--rooms": 10} | ({"--people": 10} if "--people" in given else {})
    if "--learn" in known and "--load" not in given:
        small["--learn"] = min(3, int(given.get("--learn", 3)))
    return [*words, *(str(word) for pair in small.items() for word in pair)]


def run(command):
    print(command)  # The last one printed is the one that failed.
    program, *words = command.words
    assert program == "pbrms", "run this kind of command here, or give NOT_RUN the reason why not"
    if any(key in str(command).lower() and not find_spec(it) for key, it in NEEDS.items()):
        return
    if words[0] in OWN_PROCESS:
        given = [sys.executable, "-m", "pbrms_ros", *made_small(words)]
        printed = subprocess.check_output(given, text=True, timeout=300)
    else:
        result = CliRunner().invoke(app, made_small(words), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        printed = result.stdout
    written = [Path(name) for flag, name in pairwise(words) if flag in WRITTEN]
    assert all(path.stat().st_size for path in written)
    assert printed.strip() or written
    if "--json" in words:
        assert isinstance(json.loads(printed.splitlines()[-1]), dict)


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """The files that the pages name, in a folder that their commands may write to."""
    for name in ("config", "rm_specs", "weights"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "small.yaml").write_text(CURRICULUM)
    monkeypatch.chdir(tmp_path)

    def small_plan(world, mission, _, seed):
        return plan(override(world, max_steps=SMALL["--max-steps"]), mission, "small.yaml", seed)

    # `pbrms experiment` has no options for these two.
    monkeypatch.setattr("pbrms_ros.learning.experiments.trials.plan", small_plan)


@pytest.mark.parametrize("page", sorted({*PAGES} - OWN_TEST))
def test_a_pages_commands_and_examples_run(page):
    names = {"__name__": "example"}
    for shown in dict.fromkeys(read(page)):
        if not isinstance(shown, Command):
            exec(compile(shown, page, "exec"), names)
        elif is_runnable(shown) and "--fire" not in shown.words:
            run(shown)


@pytest.mark.release
@pytest.mark.skipif(not has_fire(), reason="needs rescue-gridworld 2")
def test_the_commands_with_fire_run():
    burning = [it for page in PAGES for it in commands(page) if "--fire" in it.words]
    runnable = list(filter(is_runnable, burning))
    assert runnable
    for command in runnable:
        run(command)


def test_a_command_that_is_neither_run_nor_listed_fails():
    command = Command(("docker", "run", "pbrms"))
    assert is_runnable(command)
    with pytest.raises(AssertionError, match="NOT_RUN"):
        run(command)
