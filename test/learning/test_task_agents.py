from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from mazes import maze_inputs

from pbrms_ros.errors import InputError
from pbrms_ros.learning.curriculum import DqnSettings
from pbrms_ros.learning.learner import Learner, describe
from pbrms_ros.learning.transitions import Transitions
from pbrms_ros.learning.variation import Variation, symmetries
from pbrms_ros.messages import SLOPE, TILE, Outcome, PolicyInput
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.network import in_sight

UP, LEFT, CENTRE, RIGHT, DOWN = range(5)  # The cells that are one move away, in reading order.


def learner_of(mission, device="cpu", **settings):
    settings = DqnSettings(**{"buffer_size": 100} | settings)
    manifest = describe(mission, settings, 0, "test")
    return Learner(mission, manifest, settings, device), manifest


def an_input(primitive="explore", crop=0.0, bootstrap=0.0, step=0, reward=0.5, completed=False):
    crops = (np.full((4, 5, 5), value, np.float32) for value in (crop, bootstrap))
    return PolicyInput(7, step, primitive, next(crops), reward, completed, next(crops))


def test_each_primitive_has_its_own_actions_and_replay(rescue):
    learner, _ = learner_of(rescue)
    assert len(learner.agents) == 6
    assert {learner.explore(an_input("talk")) for _ in range(100)} == {0, 1, 2, 3, 8}
    learner.learn(an_input("talk"), 8, an_input(), False)
    learner.learn(an_input("explore"), 8, an_input(), False)
    assert {name for name, agent in learner.agents.items() if agent.replay.size()} == {"talk"}


@pytest.mark.parametrize(
    ("completed", "terminated", "done"), [(False, False, 0), (True, False, 1), (False, True, 1)]
)
def test_a_preempted_primitive_bootstraps_from_its_own_surface(rescue, completed, terminated, done):
    learner, _ = learner_of(rescue)
    then = an_input("talk", crop=0.25, bootstrap=0.75, completed=completed)
    learner.learn(an_input("explore"), 1, then, terminated)
    batch = learner.agents["explore"].replay.sample(1)
    assert (batch.dones.item(), batch.rewards.item()) == (done, 0.5)
    assert (batch.next_observations == 0.75).all()


def test_a_single_dqn_is_told_its_task_in_both_inputs_of_a_transition(rescue):
    learner, _ = learner_of(rescue, single_dqn=True, task_input=True)
    learner.learn(an_input("talk"), 8, an_input("explore"), False)
    batch = learner.agents["all"].replay.sample(4)
    flags = [[name == "talk" for name in rescue.primitives]] * 4
    assert batch.observations[:, 20:].tolist() == batch.next_observations[:, 20:].tolist() == flags


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"sight": None, "hidden": [8]},
        {"single_dqn": True},
        {"single_dqn": True, "task_input": True},
    ],
)
def test_inference_agrees_with_stable_baselines(rescue, settings):
    learner, manifest = learner_of(rescue, **settings)
    policy = DqnPolicy(manifest, learner.weights(), rescue)
    agent, rng = learner.agents[manifest.network("talk")[0]], np.random.default_rng(0)
    chosen = set()
    for _ in range(60):
        crop = rng.normal(0, 30, (4, 5, 5)).astype(np.float32)
        inputs = np.append(crop.take(in_sight(5, manifest.sight)), manifest.task_flags("talk"))
        inputs = inputs.reshape(agent.dqn.observation_space.shape)
        index, _ = agent.dqn.predict(inputs, deterministic=True)
        assert policy.act(replace(an_input("talk"), crop=crop)) == agent.codes[index]
        chosen.add(int(index))
    assert len(chosen) > 1


def test_too_large_a_replay_is_refused_at_the_start(rescue):
    with pytest.raises(InputError, match=r"buffer_size: 6 replay buffers .* GB are free"):
        learner_of(rescue, buffer_size=10**12)


def test_a_missing_device_is_refused(rescue):
    with pytest.raises(InputError, match="torch has no 'cuda:99' here"):
        learner_of(rescue, "cuda:99")


@pytest.mark.parametrize(
    ("motions", "count"),
    [
        (["up", "down", "left", "right", None, None], 8),
        (["forward", "turn_left", "turn_right", None], 2),
        (["forward", "turn_left"], 1),
        (["left", "right"], 4),
    ],
)
def test_only_symmetries_that_the_actions_can_follow(motions, count):
    found = symmetries(motions, 5, in_sight(5, 1))
    assert len({tuple(cells) for cells, _ in found}) == count
    for _, images in found:
        assert all(images[index] == index for index, motion in enumerate(motions) if not motion)


def test_a_mirror_swaps_the_turns():
    cells, images = symmetries(["forward", "turn_left", "turn_right"], 5, in_sight(5, 1))[1]
    assert (cells[:5].tolist(), images) == ([UP, RIGHT, CENTRE, LEFT, DOWN], [0, 2, 1])


def test_variation_keeps_the_cell_entered_and_every_way_up(rescue):
    actions = [rescue.vocabulary.actions[name] for name in rescue.primitives["collect_key"]]
    variation = Variation(rescue, ["collect_key"], actions, DqnSettings(clutter=0.5))
    variation.mix_tiles = 0.5
    cases = maze_inputs(rescue, "collect_key", 10)
    inputs = np.array([given.crop.take(in_sight(5, 1)) for given, _ in cases])
    rng, rows = np.random.default_rng(0), np.arange(len(inputs))
    entered = np.array([UP, DOWN, LEFT, RIGHT, CENTRE])
    for _ in range(20):
        taken = rng.integers(5, size=len(inputs))
        varied, images = variation.vary(inputs, taken, rng)
        before, after = inputs[rows, :, entered[taken]], varied[rows, :, entered[images]]
        np.testing.assert_array_equal(before[:, 1:], after[:, 1:])
        relevant = np.isin(np.rint(before[:, TILE] * 255), [60, 80])
        np.testing.assert_array_equal(before[relevant], after[relevant])
        assert (before[:, TILE] != after[:, TILE]).any()
        assert ((inputs[:, SLOPE] > 0).sum(1) == (varied[:, SLOPE] > 0).sum(1)).all()
        assert (varied[:, SLOPE] == -1).sum() > (inputs[:, SLOPE] == -1).sum()


def test_a_transition_is_joined_once_in_any_order():
    given, then, outcome = an_input(step=3), an_input(step=4), Outcome(truncated=True)
    for parts in permutations([(3, given), (3, 0), (4, then), (4, outcome)]):
        joiner = Transitions()
        (joined,) = [each for step, part in parts * 2 for each in joiner.add(7, step, part)]
        assert joined.given is given and joined.then is then
        assert (joined.action, joined.outcome) == (0, outcome)


@pytest.mark.parametrize(("episode", "reward"), [(8, 0.5), (7, np.nan)])
def test_no_transition_across_episodes_or_without_a_reward(episode, reward):
    joiner = Transitions()
    parts = [(7, 3, an_input()), (7, 3, 1), (episode, 4, an_input(reward=reward))]
    assert not any(joiner.add(*part) for part in [*parts, (episode, 4, Outcome())])
