"""A learner that chooses its own thresholds, and the rules that it writes."""

import random

import pytest

from pbrms_ros.errors import InputError
from pbrms_ros.plans import (
    Executor,
    Frozen,
    ThresholdSearch,
    deterministic_plan,
    load_learned,
    load_plan,
    save_learned,
)

PLAN = """
plan: coat
facts: [warmth, rain, noise, secret]
initial: choose
states:
  choose:
    thresholds: [noise, warmth, rain]
    transitions: [{to: shirt}, {to: coat}]
  shirt: {}
  coat: {}
"""
WEATHERS = [
    {"warmth": warmth, "rain": rain, "noise": 0.5} for warmth in range(8) for rain in range(3)
]


def needs_coat(weather):
    return weather["warmth"] < 3 or weather["rain"] > 1


def wear(plan, chooser, weather):
    return Executor(plan, chooser).start(weather).state


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "plan.yaml").write_text(PLAN)
    return load_plan(tmp_path / "plan.yaml")


def learn(plan, episodes):
    learner = ThresholdSearch(plan)
    played = []
    for _ in range(episodes):
        draws = random.Random(learner.round)
        weather = draws.choice(WEATHERS) | {"noise": draws.random()}
        worn = wear(plan, learner, weather)
        played.append((learner.round, worn))
        luck = draws.gauss(0, 5)  # Far larger than the choice's effect, but the level's own.
        learner.reward(luck + ((worn == "coat") == needs_coat(weather)))
        learner.end_episode()
    return learner.result(plan), played


def test_it_finds_the_thresholds_and_plays_no_episode_twice(plan, tmp_path):
    learned, played = learn(plan, 800)
    assert len(set(played)) == len(played)
    save_learned(learned, tmp_path / "learned.yaml")
    learned = load_learned(tmp_path / "learned.yaml", plan)
    assert "noise" not in (tmp_path / "learned.yaml").read_text()
    frozen_plan = deterministic_plan(plan, learned)
    for weather in WEATHERS:
        best = "coat" if needs_coat(weather) else "shirt"
        assert wear(plan, Frozen(plan, learned), weather) == best
        assert wear(frozen_plan, None, weather) == best


def test_with_too_few_episodes_it_keeps_the_first_option(plan):
    (choice,) = learn(plan, 3)[0].choices
    assert (choice.rules, choice.chosen) == ((), "shirt")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("{when: secret > 1, chosen: coat}", "secret is not in the thresholds of 'choose'"),
        ("{when: rain > 1, chosen: caot}", "did you mean 'coat'"),
    ],
)
def test_a_rule_that_the_plan_does_not_allow_is_refused(plan, tmp_path, rule, message):
    file = tmp_path / "learned.yaml"
    save_learned(learn(plan, 1)[0], file)
    file.write_text(file.read_text() + f"  rules: [{rule}]\n")
    with pytest.raises(InputError, match=message):
        load_learned(file, plan)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[noise,", "[nose,", "unknown fact 'nose'"),
        ("t: {}\n  c", "t: {thresholds: [rain]}\n  c", "no choice"),
    ],
)
def test_thresholds_are_checked(tmp_path, old, new, message):
    (tmp_path / "plan.yaml").write_text(PLAN.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_plan(tmp_path / "plan.yaml")
