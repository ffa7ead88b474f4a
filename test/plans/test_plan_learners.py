import random

import pytest

from pbrms_ros.errors import InputError
from pbrms_ros.plans import (
    MCESP,
    ChoicePoint,
    Executor,
    Frozen,
    Sarsa,
    load_learned,
    load_plan,
    save_learned,
)
from pbrms_ros.storage import share

PLAN = load_plan(share() / "rm_specs" / "plans" / "figure-1.yaml")
FIRST = ChoicePoint("first", "go", ("true",), ("left", "right"))
SECOND = ChoicePoint("second", "go", ("true",), ("left", "right"))


def findings(learner):
    return {choice.state: choice for choice in learner.result(PLAN).choices}


def now_or_later(learner, wait):
    """Left pays 1 now. Right leads, `wait` steps on, to a choice whose right pays 2."""
    for _ in range(400):
        if learner.choose(FIRST) == "left":
            learner.reward(1)
        else:
            learner.reward(0, duration=wait)
            learner.reward(2 if learner.choose(SECOND) == "right" else 0)
        learner.end_episode()
    return findings(learner)["first"]


@pytest.mark.parametrize(("wait", "best"), [(3, "right"), (10, "left")])
def test_sarsa_discounts_by_the_time_between_choices(wait, best):
    found = now_or_later(Sarsa(alpha=0.3, gamma=0.9, trace=0, epsilon=0, initial=5), wait)
    assert found.chosen == best
    assert found.options[best].value == pytest.approx(max(1, 2 * 0.9**wait), abs=1e-3)


def test_one_sarsa_episode_by_hand():
    learner = Sarsa(alpha=0.5, gamma=0.5, trace=0.5, epsilon=0)
    first = learner.choose(FIRST)
    learner.reward(1)
    learner.reward(2)  # So far 1 + 0.5 × 2, and two steps have passed.
    second = learner.choose(SECOND)
    learner.reward(8)
    learner.end_episode()
    found = findings(learner)
    assert found["second"].options[second].value == 0.5 * 8
    assert found["first"].options[first].value == 0.5 * 2 + 0.5 * 8 * (0.5**2 * 0.5)


def test_a_time_limit_is_not_learned_as_an_ending():
    values = []
    for truncated in (False, True):
        learner = Sarsa.paper(optimistic=10)
        option = learner.choose(FIRST)
        learner.reward(1)
        learner.end_episode(truncated)
        values.append(findings(learner)["first"].options[option].value)
    assert values == pytest.approx([10 + 0.3 * (1 - 10), 10 + 0.3 * 1])


def hidden_history(learner):
    """Not Markov: both ways lead to one choice point, but its pay depends on the way taken.

    Left pays 1 at once and nothing later. Right pays 3 later, if followed by right.
    """
    noise = random.Random(0)
    for _ in range(1000):
        first = learner.choose(FIRST)
        learner.reward(1 if first == "left" else 0)
        second = learner.choose(SECOND)
        learner.reward((second == "right") * (3 if first == "right" else 0.5) + noise.gauss(0, 0.2))
        learner.end_episode()
    return {state: choice.chosen for state, choice in findings(learner).items()}


@pytest.mark.parametrize("seed", range(4))
def test_mcesp_is_sound_where_one_step_sarsa_is_misled(seed):
    assert hidden_history(Sarsa(trace=0, seed=seed))["first"] == "left"
    learner = MCESP(random_start=True, seed=seed)
    assert hidden_history(learner) == {"first": "right", "second": "right"}
    options = findings(learner)["first"].options
    assert options["left"].value == pytest.approx(1.5, abs=0.1)
    assert options["right"].value == pytest.approx(3, abs=0.1)
    expected_error = 0.2 / options["right"].count ** 0.5
    assert options["right"].uncertainty == pytest.approx(expected_error, rel=0.3)


def test_mcesp_keeps_to_one_option_for_a_whole_episode():
    learner = MCESP(trials=2)
    for _ in range(20):
        taken = {learner.choose(FIRST) for _ in range(5)}
        assert len(taken) == 1
        learner.reward("right" in taken)
        learner.end_episode()
    assert learner.policy == {FIRST: "right"}
    assert learner.round == 10


def test_mcesp_moves_on_from_a_point_that_stops_occurring():
    learner = MCESP(trials=2)
    for point in [FIRST] + [SECOND] * 20:
        learner.reward(learner.choose(point) == "right")
        learner.end_episode()
    assert {state: each.chosen for state, each in findings(learner).items()} == {"second": "right"}


@pytest.fixture
def learned_file(tmp_path):
    learner = Sarsa.paper(optimistic=5)
    executor = Executor(PLAN, learner)
    for _ in range(30):
        executor.start({})
        step = executor.fire("takerApproaching", {"Player1Ready": True, "Player2Ready": True})
        learner.reward(2 if step.state == "passToPlayer2" else 1)
        learner.end_episode()
    save_learned(learner.result(PLAN), tmp_path / "learned.yaml")
    return tmp_path / "learned.yaml"


def test_saved_choices_are_frozen_and_marked_as_learned(learned_file):
    learned = load_learned(learned_file, PLAN)
    assert sum(each.count for each in learned.choices[0].options.values()) == 30
    executor = Executor(PLAN, Frozen(PLAN, learned))
    executor.start({})
    step = executor.fire("takerApproaching", {"Player1Ready": True, "Player2Ready": True})
    assert [(each.option, each.learned) for each in step.decisions] == [("passToPlayer2", True)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("learned: figure-1", "learned: other", ":1: learned: learned for the plan 'other'"),
        ("chosen: passToPlayer2", "chosen: moveToPlayer2", "unknown option"),
        ("state: holdBall", "state: hold", "unknown state"),
        ("Player2Ready", "Player3Ready", "no longer leaves this choice"),
    ],
)
def test_choices_for_another_plan_are_refused(learned_file, old, new, message):
    learned_file.write_text(learned_file.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_learned(learned_file, PLAN)


def test_bad_settings_and_rewards_are_refused():
    for bad in (
        lambda: Sarsa(alpha=0),
        lambda: Sarsa(gamma=1.1),
        lambda: MCESP(trials=1),
        lambda: MCESP().reward(float("nan")),
        lambda: Sarsa().reward(1, duration=-1),
    ):
        with pytest.raises(InputError):
            bad()
