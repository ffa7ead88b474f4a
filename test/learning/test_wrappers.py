import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_for_sb3

from pbrms_ros.agent import Agent
from pbrms_ros.learning.envs import TRAINING_SEEDS, Controlled, History, WorldEnv
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.worlds.world import WorldOptions, make_world


def world_env(mission, **options):
    return WorldEnv(make_world(WorldOptions(rooms=2, **options)), mission)


@pytest.mark.filterwarnings("ignore::UserWarning")  # Advice on image shapes and on wrappers.
@pytest.mark.parametrize(
    "wrappers", [[], [History], [Controlled], [History, Controlled], [Controlled, History]]
)
def test_check_env(rescue, wrappers):
    env = world_env(rescue)
    for wrapper in wrappers:
        env = wrapper(env)
    check_env(env, skip_render_check=True)
    check_for_sb3(env)


def test_history_keeps_the_last_two_windows_and_what_is_now_occluded(rescue):
    env, agent = History(world_env(rescue)), Agent.load(policy="greedy")
    (obs, _), remembered = env.reset(seed=1), 0
    for _ in range(80):
        before = env.base.seen
        obs, *_ = env.step(agent.step(before))
        np.testing.assert_array_equal(obs["windows"][0], obs["window"])
        older = env.base.draw(before.cells, env.base.seen.position)
        np.testing.assert_array_equal(obs["windows"][1], older)
        truth = env.base.world.env._get_obs()["grid"][0]
        np.testing.assert_allclose(obs["window"] * 255, np.where(truth == 100, 255, truth), 1e-6)
        remembered += ((obs["window"] == 1) & (obs["map"] < 1)).sum()
    assert remembered


def test_the_controller_wrapper_gives_what_the_agent_acts_on(rescue):
    env, agent = Controlled(world_env(rescue)), Agent.load(policy="greedy")
    (obs, _), reward, ended, met = env.reset(seed=2), 0.0, False, set()
    while not ended:
        given = agent.surface.step(agent.controller.step(env.base.seen))
        np.testing.assert_array_equal(obs["crop"], given.crop)
        assert (env.primitives[obs["primitive"]], reward) == (given.primitive, given.reward)
        met.add(given.primitive)
        obs, reward, terminated, truncated, info = env.step(agent.policy.act(given))
        ended = terminated or truncated
    assert info == {"is_success": True, "completed": True}
    assert len(met) > 2


def test_an_unseeded_reset_draws_a_training_level(rescue):
    env, seeds = world_env(rescue), []
    reset = env.world.reset
    env.world.reset = lambda seed: seeds.append(seed) or reset(seed)
    env.reset(seed=3)
    env.reset()
    assert seeds[0] == 3
    assert seeds[1] in range(*TRAINING_SEEDS)


def test_history_around_the_controller_shares_its_belief(rescue):
    alone, stacked = History(world_env(rescue)), History(Controlled(world_env(rescue)))
    for seed in (1, 2):
        alone.reset(seed=seed), stacked.reset(seed=seed)
        assert stacked.belief is stacked.env.controller.belief
        for action in np.random.default_rng(seed).integers(4, size=20):
            own, shared = alone.step(action)[0], stacked.step(action)[0]
            np.testing.assert_equal(own, {key: shared[key] for key in own})


@pytest.mark.parametrize(("max_steps", "ending"), [(50, (True, False)), (1, (False, True))])
def test_dying_terminates_and_only_the_time_limit_truncates(max_steps, ending):
    lava = pytest.importorskip("minigrid.core.world_object").Lava
    options = WorldOptions(level="MiniGrid-Empty-8x8-v0", max_steps=max_steps)
    env = WorldEnv(make_world(options), load_mission("minigrid"))
    env.reset(seed=0)
    env.world.env.grid.set(3, 1, lava())
    forward = env.codes.index(2)
    while not any(flags := env.step(forward)[2:4]):
        pass
    assert (flags, env.seen.step) == (ending, min(2, max_steps))
