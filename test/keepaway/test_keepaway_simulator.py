import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from pbrms_ros.keepaway import experiment, physics, rules, words
from pbrms_ros.keepaway.physics import BALL, DASH, FACING, KICK, POSITION, TURN, VELOCITY
from pbrms_ros.keepaway.simulator import Simulator
from pbrms_ros.keepaway.words import load_keepers, new_tables

DICE = np.zeros(1, np.uint64)


@pytest.fixture
def world():
    world = physics.new_world()
    world[:, POSITION] = [0, 8, 8j, -8, -8j, 5 + 5j]
    return world


def cycle(world, command):
    physics.move(world, physics.obey(world, 0, command, DICE, 0.0), DICE, 0.0)


def mean_seconds(keepers, episodes, noisy=False):
    played = experiment.play(load_keepers(keepers), {}, Simulator(7, noisy), episodes, seed=7)
    return experiment.summary(played)["mean_seconds"]


@pytest.mark.parametrize(("power", "moved"), [(100, 0.6), (100j, 0.24j), (-100, -0.42), (500, 0.6)])
def test_a_dash_is_weaker_sideways_and_backwards(world, power, moved):
    cycle(world, (DASH, complex(power)))
    assert world[0, POSITION] == pytest.approx(moved)
    assert world[0, VELOCITY] == pytest.approx(0.4 * moved)


def test_speed_slows_a_turn(world):
    world[0, VELOCITY] = 0.2
    cycle(world, (TURN, complex(math.pi)))
    assert world[0, FACING] == pytest.approx(1j)


@pytest.mark.parametrize(("ball", "speed"), [(0.735j, 2.7 * (1 - 0.125 - 0.125)), (1.1j, 0)])
def test_a_kick_depends_on_where_the_ball_lies(world, ball, speed):
    world[BALL, POSITION] = ball
    cycle(world, (KICK, 100 + 0j))
    assert world[BALL, POSITION] == pytest.approx(ball + speed)
    assert world[BALL, VELOCITY] == pytest.approx(0.94 * speed)


def test_a_collision_parts_a_pair_about_its_midpoint(world):
    world[1, POSITION], world[1, VELOCITY] = 0.9, -0.5
    cycle(world, (TURN, 0j))
    assert world[:2, POSITION] == pytest.approx([-0.1, 0.5])
    assert world[1, VELOCITY] == pytest.approx(0.02)


def test_takers_need_four_cycles_and_a_keeper_alone_resets_the_count(world):
    tally, outcomes = np.zeros(rules.TALLY_SIZE), []
    for ball in [-8] * 3 + [0] + [-8] * 5:
        world[BALL, POSITION] = ball + 0.5
        outcomes.append(rules.judge(world, tally))
    assert outcomes == [rules.PLAYING] * 8 + [rules.TAKEN]
    world[BALL, POSITION] = 10.01j
    assert rules.judge(world, tally) == rules.OUT


def test_a_ball_that_stays_for_ten_seconds_is_dropped(world):
    tally, world[BALL, POSITION] = np.zeros(rules.TALLY_SIZE), 0.5
    for _ in range(99):
        rules.judge(world, tally)
    assert world[0, POSITION] == 0
    rules.judge(world, tally)
    assert abs(world[:BALL, POSITION] - 0.5) == pytest.approx([9.45] * 5)


@pytest.mark.parametrize(
    ("keepers", "real"), [("random", 6.3), ("hold", 16.4), ("handcoded", 21.6)]
)
def test_the_baselines_are_within_a_quarter_of_the_real_servers(keepers, real):
    assert mean_seconds(keepers, 400) == pytest.approx(real, rel=0.25)


def distances_while_spinning(tmp_path, transitions):
    """Plays one episode, in which each keeper waits for a transition and then spins once."""
    (tmp_path / "plan.yaml").write_text(
        "{plan: mine, events: [role_changed, action_performed], facts: [taker_distance],"
        " actions: [stand, search_for_ball], initial: wait, states: {"
        f" wait: {{actions: [stand], transitions: {transitions}}},"
        " spin: {actions: [search_for_ball], transitions: [{event: action_performed, to: rest}]},"
        " rest: {}}}"
    )
    log = []

    class Watched(Simulator):
        def advance(self, facts, orders, limit):
            log.extend(zip(orders[:, words.SKILL], facts[:, words.TAKER_DISTANCE], strict=True))
            return super().advance(facts, orders, limit)

    experiment.play(load_keepers(str(tmp_path / "plan.yaml")), {}, Watched(1), 1, seed=1)
    return [distance for skill, distance in log if skill == words.SEARCH_FOR_BALL]


def test_a_keeper_that_waits_for_a_guard_moves_on_as_soon_as_it_holds(tmp_path):
    (distance,) = distances_while_spinning(tmp_path, "[{when: taker_distance < 9, to: spin}]")
    assert 7.9 < distance < 9


def test_an_action_runs_before_it_counts_as_performed(tmp_path):
    assert distances_while_spinning(tmp_path, "[{event: role_changed, to: spin}]")


def test_noisy_vision_is_close_but_never_exact():
    field, (facts, orders) = Simulator(3, noisy=True), new_tables()
    field.begin(facts, orders)
    field.advance(facts, orders, 9)
    errors = abs(field.view(0)[:, POSITION] - field.world[:, POSITION])
    assert 0 < errors.min() < 0.1
    assert errors[BALL] < 1.5
    assert mean_seconds("hold", 50, noisy=True) < 6


@pytest.mark.parametrize("noisy", [False, True])
def test_the_environment_follows_gymnasiums_rules(noisy):
    check_env(gym.make("pbrms_ros.keepaway.env:Keepaway-v0", noisy=noisy).unwrapped)


def test_random_actions_in_the_environment_last_as_long_as_random_keepers():
    env, times = gym.make("pbrms_ros.keepaway.env:Keepaway-v0"), []
    env.action_space.seed(0)
    for seed in range(100):
        _, info = env.reset(seed=seed)
        total, ended = info["seconds"], False
        while not ended:
            _, reward, ended, _, info = env.step(env.action_space.sample())
            total += reward
        assert total == pytest.approx(info["seconds"])
        times.append(total)
    assert np.mean(times) == pytest.approx(mean_seconds("random", 200), rel=0.15)


def test_the_environment_tells_a_time_limit_from_an_ending():
    env = gym.make("pbrms_ros.keepaway.env:Keepaway-v0", cap_seconds=1.0)
    env.reset(seed=0)
    ended = cut = False
    while not (ended or cut):
        _, _, ended, cut, info = env.step(0)
    assert (ended, cut, info["seconds"]) == (False, True, 1.0)
