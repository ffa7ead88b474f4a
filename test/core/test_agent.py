import gc
import json
import random
import subprocess
import sys
import weakref

import pytest

from pbrms_ros import Agent
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.worlds.world import WorldOptions, make_world


def pbrms(*arguments):
    command = [sys.executable, "-m", "pbrms_ros", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="module")
def agent():
    return Agent.load()


@pytest.mark.parametrize(
    "options",
    [{"rooms": 2}, {}, {"rooms": 6}, {"people": 0}, {"slip": 0.2}, {"window": 5}, {"window": 9}],
    ids=str,
)
def test_the_shipped_dqns_lead_everyone_out(agent, options):
    world = make_world(WorldOptions(**options))
    episodes = [play(agent, world, seed) for seed in range(10)]
    assert sum(episode.success for episode in episodes) >= 9
    assert sum(episode.stalls for episode in episodes) <= 1


def test_one_seed_gives_one_episode_whatever_came_before(agent):
    world = make_world(WorldOptions(slip=0.1))
    first = play(agent, world, 5)
    play(agent, world, 6)
    before = random.getstate()
    assert play(agent, world, 5) == first
    assert random.getstate() == before


@pytest.mark.parametrize("origin", [(0, 0), (-997, 431), (10**6, -(10**6))])
def test_act_takes_the_simulators_dict_in_a_frame_with_any_origin(agent, origin):
    world, other = make_world(WorldOptions()), Agent.load()
    agent.reset()
    seen, outcome = world.reset(3)
    while not outcome.ended:
        position = seen.position[0] + origin[0], seen.position[1] + origin[1]
        action = agent.act(world.env._get_obs(), position)
        assert type(action) is int and action == other.step(seen)
        seen, outcome = world.step(action)


@pytest.mark.parametrize("setting", [{"risk": 0}, {"risk": float("nan")}, {"step_budget": -1}])
def test_bad_limits_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Agent.load(**setting)


def test_run_and_eval_end_in_one_json_line(agent):
    expected = play(agent, make_world(WorldOptions(rooms=2, people=4)), 8)
    options = ["--rooms", "2", "--people", "4", "--seed", "8", "--episodes", "1", "--json"]
    run = json.loads(pbrms("run", *options).stdout.splitlines()[-1])
    assert [run[key] for key in ("success", "rescued", "people", "steps")] == [
        True,
        4,
        4,
        expected.steps,
    ]
    summary = json.loads(pbrms("eval", *options).stdout.splitlines()[-1])
    assert (summary["success"], summary["mean_steps"]) == (1, expected.steps)
    assert summary["success_95"] == pytest.approx([0.2065, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--rooms", "1"], "--rooms: should be greater than or equal to 2"),
        (["--window", "6"], "--window: should be odd"),
        (["--mission", "rescu"], "did you mean 'rescue'"),
        (["--policies", "no such folder"], "no such folder"),
        (["--rooms", "2", "--people", "5000", "--policy", "greedy"], "5000 people"),
    ],
)
def test_a_bad_option_gets_one_line(options, words):
    result = pbrms("run", *options)
    assert result.returncode == 2
    assert words in result.stderr and len(result.stderr.splitlines()) == 1


def test_help_and_check_import_nothing_heavy(rescue):
    code = (
        "import sys; from pbrms_ros.cli.main import app\n"
        f"for words in (['--help'], ['check', {str(rescue.path)!r}]):\n"
        "    assert not app(words, standalone_mode=False)\n"
        "print({'torch', 'rclpy', 'numba'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.splitlines()[-1] == "set()"


def test_the_terminal_view_shows_the_map_and_the_task(agent):
    from rich.console import Console

    from pbrms_ros.views.terminal import render

    seen, outcome = make_world(WorldOptions()).reset(0)
    agent.reset()
    agent.step(seen)
    console = Console(width=200)
    with console.capture() as capture:
        console.print(render(agent.controller, outcome, 20, 20))
    assert capture.get().count("@") == 1 and agent.controller.state.key in capture.get()


@pytest.mark.parametrize("mission", ["rescue", "fire"])
def test_a_reset_frees_the_map_without_a_garbage_collection(mission):
    agent = Agent.load(mission=mission, policy="greedy")
    grids = weakref.ref(agent.controller.belief.grid), weakref.ref(agent.surface.grid)
    gc.disable()
    try:
        agent.reset()
        assert [grid() for grid in grids] == [None, None]
    finally:
        gc.enable()
