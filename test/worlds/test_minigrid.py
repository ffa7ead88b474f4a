import sys

import numpy as np
import pytest

from pbrms_ros import Agent
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.messages import HEADINGS
from pbrms_ros.worlds.world import WorldOptions, make_world

pytest.importorskip("minigrid", reason="the minigrid extra is not installed")

LEVELS = {"DoorKey-16x16": 2560, "MultiRoom-N6": 120, "LavaCrossingS11N5": 484}


def level(name, **options):
    return make_world(WorldOptions(level=f"MiniGrid-{name}-v0", **options))


@pytest.fixture(scope="module")
def agent():
    return Agent.load(mission="minigrid")


@pytest.mark.parametrize(("name", "step_limit"), LEVELS.items())
def test_the_dqns_reach_the_goal_within_the_levels_own_limit(agent, name, step_limit):
    world = level(name)
    assert world.env.max_steps == step_limit
    assert all(play(agent, world, seed).success for seed in range(4))


def test_the_agent_is_shown_true_cells_and_none_behind_it(agent):
    world, headings = level("DoorKey-8x8"), set()

    def check(seen, _):
        headings.add(seen.heading)
        assert ((seen.cells[:, :2] - seen.position) @ HEADINGS[seen.heading] >= 0).all()
        truth = np.pad(world.env.grid.encode(), ((0, 7), (0, 7), (0, 0)), constant_values=2)
        for row, column, code, _ in seen.cells.tolist():
            kind, _, state = truth[column, row].tolist()
            assert code == (20 if kind == 2 else 10 * kind + state)

    assert all(play(agent, world, seed, [check]).success for seed in range(3))
    assert headings == {0, 1, 2, 3}


def test_lava_ends_an_episode_with_no_exit():
    world = level("LavaGapS5")
    seed = next(s for s in range(20) if world.reset(s) and world.env.grid.get(2, 1))
    world.reset(seed)
    _, outcome = world.step(2)
    assert outcome.ended and not outcome.success and not outcome.terminated


def test_a_step_limit_can_be_set(agent):
    assert play(agent, level("MultiRoom-N6", max_steps=5), 0).steps == 5


def test_an_unknown_level_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'MiniGrid-DoorKey-16x16-v0'"):
        level("DoorKey-16x6")


def test_a_level_that_lacks_a_package_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio.v2", None)
    with pytest.raises(InputError, match=r"cannot be built: .*minigrid\[wfc\]"):
        level("WFC-MazeSimple")
