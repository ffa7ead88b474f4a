"""A reward machine on any environment, and counterfactual experience."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import DQN, SAC
from stable_baselines3.common.vec_env import DummyVecEnv

from pbrms_ros.errors import InputError
from pbrms_ros.learning.counterfactual import CounterfactualBuffer
from pbrms_ros.learning.machine_env import RewardMachineEnv
from pbrms_ros.storage import share
from pbrms_ros.worlds.office import OfficeEnv

RIGHT, LEFT = 1, 3
CORRIDOR = "+---------+\n|n g @ . f|\n+---------+"
TEXT = """\
0
[2]
(0,1,'f',ConstantRewardFunction(0))
(0,0,'!n',ConstantRewardFunction(0))
(1,2,'g',ConstantRewardFunction(1))
(1,1,'!n',ConstantRewardFunction(0))
"""


@pytest.fixture
def text_file(tmp_path):
    (tmp_path / "task.txt").write_text(TEXT)
    return tmp_path / "task.txt"


def corridor(machine, steps=20):
    office = OfficeEnv(CORRIDOR)
    return RewardMachineEnv(gym.wrappers.TimeLimit(office, steps), machine, office.label)


def results(env, actions):
    env.reset(seed=0)
    return [env.step(action)[1:4] for action in actions]


@pytest.mark.parametrize("form", ["text", "yaml"])
def test_it_pays_at_the_goal_and_nothing_for_a_fall(text_file, form):
    env = corridor(
        text_file if form == "text" else share() / "rm_specs/machines/office-coffee.yaml"
    )
    going = (0, False, False)
    assert results(env, [RIGHT] * 2 + [LEFT] * 3) == [going] * 4 + [(1, True, False)]
    assert results(env, [LEFT] * 2) == [going, (0, True, False)]
    with pytest.raises(gym.error.ResetNeeded):
        env.step(LEFT)


def test_a_fall_from_the_last_state_pays_no_success(text_file):
    labels = iter(["f", "n"])
    env = RewardMachineEnv(OfficeEnv(), text_file, lambda *_: next(labels))
    env.reset()
    env.step(0)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["is_success"]) == (0, True, False)
    assert [each.reward for each in info["counterfactuals"]] == [0, 0]


@pytest.mark.filterwarnings("ignore:.*(wrapper|unwrapped|spec)")
def test_it_is_a_sound_environment(text_file):
    check_env(corridor(text_file), skip_render_check=True)


def test_each_step_is_stored_for_every_state_and_a_time_limit_is_no_ending(text_file):
    envs = DummyVecEnv([lambda: corridor(text_file, steps=1)] * 2)
    buffer = CounterfactualBuffer(16, envs.observation_space, envs.action_space, n_envs=2)
    envs.seed(0)
    before, actions = envs.reset(), np.array([LEFT, RIGHT])
    after, rewards, dones, infos = envs.step(actions)
    buffer.add(before, after, actions, rewards, dones, infos)
    assert dones.all() and buffer.size() == 4
    assert buffer.actions[:4].ravel().tolist() == [LEFT, LEFT, RIGHT, RIGHT]
    assert buffer.rewards[:4].ravel().tolist() == buffer.dones[:4].ravel().tolist() == [0, 1, 0, 0]
    assert buffer.next_observations[:4, 0, -2:].tolist() == [[1, 0], [0, 0], [0, 1], [0, 1]]


def test_dqn_learns_the_task(text_file):
    settings = {"learning_rate": 1e-2, "gamma": 0.8, "train_freq": 1, "target_update_interval": 20}
    dqn = DQN(
        "MlpPolicy",
        corridor(text_file),
        replay_buffer_class=CounterfactualBuffer,
        buffer_size=2000,
        policy_kwargs={"net_arch": [32]},
        seed=0,
        **settings,
    ).learn(400)
    env = corridor(text_file)
    observation, _ = env.reset(seed=0)
    for _ in range(5):
        observation, reward, *_ = env.step(dqn.predict(observation, deterministic=True)[0])
    assert reward == 1


def test_sac_takes_named_rewards_and_continuous_actions(tmp_path):
    lines = "0\n[]\n(0,1,'up',RewardControl())\n(0,0,'True',RewardControl())\n(1,1,'True',Rest())"
    (path := tmp_path / "swing.txt").write_text(lines)

    def swing(**rewards):
        label = lambda _, __, after, ___: "up" if after[0] > 0 else ""  # noqa: E731
        return RewardMachineEnv(gym.make("Pendulum-v1"), path, label, rewards)

    with pytest.raises(InputError, match=r"pays Rest\(\); give its meaning"):
        swing(RewardControl=len)
    env = swing(RewardControl=lambda _: -1, Rest=lambda _: 2)
    settings = {"buffer_size": 100, "learning_starts": 8, "batch_size": 4}
    sac = SAC("MlpPolicy", env, replay_buffer_class=CounterfactualBuffer, **settings).learn(10)
    assert sac.replay_buffer.rewards[:20].ravel().tolist() == [-1, 2] * 10


def test_a_wrapper_that_changes_the_observations_is_refused(text_file):
    env = corridor(text_file)
    env = gym.wrappers.TransformObservation(env, lambda it: it / 2, env.observation_space)
    with pytest.raises(InputError, match="no wrapper around that"):
        DQN("MlpPolicy", env, replay_buffer_class=CounterfactualBuffer, buffer_size=10).learn(1)
