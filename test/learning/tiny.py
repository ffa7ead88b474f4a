"""A curriculum that takes a second or two, and ways to run it."""

import json
import subprocess
import sys
import time

from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.learning.job import plan
from pbrms_ros.worlds.world import WorldOptions

STAGE = {
    "name": "Keys $x_1$ [red]",
    "machines": ["explore", "chain"],
    "worlds": [{"rooms": 2, "people": 0, "lock": 1, "max_steps": 60}],
    "goal": "collect_key",
    "steps": 360,
    "evaluate_every": 120,
    "episodes": 2,
    "stop_after": None,
    "mix_tiles": 0.2,
}
DQN = {"learning_starts": 50, "batch_size": 32, "gradient_steps": 2, "buffer_size": 250}


def write_curriculum(folder, dqn=None, stages=({},), **top):
    path = folder / "tiny.yaml"
    content = {"dqn": DQN | (dqn or {}), "stages": [STAGE | stage for stage in stages]} | top
    path.write_text(json.dumps(content, indent=1))
    return str(path)


def tiny_job(folder, seed=0, **changes):
    return plan(WorldOptions(), None, write_curriculum(folder, **changes), seed)


def pbrms(*arguments):
    """Runs a command in this process, and returns what it printed."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def last_json(result):
    return json.loads(result.stdout.splitlines()[-1])


def spawn(*arguments):
    command = [sys.executable, "-m", "pbrms_ros", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result
