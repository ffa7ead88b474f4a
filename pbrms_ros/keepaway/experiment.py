"""Learn for some episodes, then play without learning, and sum up."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from pbrms_ros.keepaway.physics import KEEPERS, World
from pbrms_ros.keepaway.rules import CAP_SECONDS, OUT, PLAYING, TAKEN
from pbrms_ros.keepaway.simulator import Simulator
from pbrms_ros.keepaway.team import Episode, Field, Team
from pbrms_ros.keepaway.words import Row
from pbrms_ros.plans import MCESP, Chooser, Frozen, Learned, Learner, Plan, RandomOption, Sarsa
from pbrms_ros.plans.intervals import interval_95

Method = Literal["sarsa", "mcesp"]
Progress = Callable[[range], Iterable[int]]

OPTIMISTIC_SECONDS, TRACE = 60.0, 0.9  # The paper gives neither.
TEAM, EACH_KEEPER = ("team",), tuple(f"keeper-{me + 1}" for me in range(KEEPERS))
LEARNERS = {"mcesp": TEAM, "sarsa": EACH_KEEPER}


def simulators(seed: int, noisy: bool = False) -> tuple[Simulator, Simulator]:
    """One to learn on and one to play on, with unrelated random streams."""
    first, second = np.random.default_rng(seed).spawn(2)
    return Simulator(first, noisy), Simulator(second, noisy)


def learn(
    plan: Plan,
    method: Method,
    field: Field,
    episodes: int,
    seed: int,
    cap: float = CAP_SECONDS,
    progress: Progress = iter,
) -> tuple[dict[str, Learned], list[Episode]]:
    """With Sarsa each keeper learns for itself, as in the paper. With MCESP the team learns."""
    learners: dict[str, Learner] = {
        name: Sarsa.paper(OPTIMISTIC_SECONDS, TRACE, KEEPERS * seed + me)
        if method == "sarsa"
        else MCESP(random_start=True, seed=seed)
        for me, name in enumerate(LEARNERS[method])
    }
    team = Team(plan, _one_each(list(learners.values())))
    history = [team.play(field, cap) for _ in progress(range(episodes))]
    return {name: learner.result(plan) for name, learner in learners.items()}, history


def play(
    plan: Plan,
    learned: Mapping[str, Learned],
    field: Field,
    episodes: int,
    seed: int,
    cap: float = CAP_SECONDS,
    progress: Progress = iter,
) -> list[Episode]:
    """Choices that were not learned are drawn at random, each time that they come up."""
    unlearned = RandomOption(seed)
    choosers: list[Chooser] = [Frozen(plan, each, unlearned) for each in learned.values()]
    team = Team(plan, _one_each(choosers or [unlearned]))
    return [team.play(field, cap) for _ in progress(range(episodes))]


def _one_each(choosers: Sequence[Chooser]) -> list[Chooser]:
    return [choosers[me % len(choosers)] for me in range(KEEPERS)]


def seconds(episodes: Iterable[Episode]) -> list[float]:
    return [episode.seconds for episode in episodes]


def summary(episodes: Sequence[Episode]) -> dict[str, Any]:
    times, outcomes = seconds(episodes), [episode.outcome for episode in episodes]
    return {
        "episodes": len(times),
        "mean_seconds": round(float(np.mean(times)), 2),
        "ci95_seconds": interval_95(times, 2) if len(times) > 1 else None,
        "median_seconds": round(float(np.median(times)), 2),
        "taken": outcomes.count(TAKEN),
        "out": outcomes.count(OUT),
        "capped": outcomes.count(PLAYING),
    }


def choices(plan: Plan, learned: Mapping[str, Learned]) -> dict[str, dict[str, str]]:
    """For the team or for each keeper, the option that won at each choice point."""
    return {
        name: {str(point): option for point, option in each.policy(plan).items()}
        for name, each in learned.items()
    }


class Recorder:
    """A field that keeps a copy of the world for each of its first cycles."""

    def __init__(self, field: Field, most_frames: int) -> None:
        self._field, self._most_frames = field, most_frames
        self.frames: list[tuple[int, World]] = []  # The episode's cycle, and the world then.
        self._cycle = 0

    @property
    def world(self) -> World:
        return self._field.world

    def begin(self, facts: Row, orders: Row) -> None:
        self._cycle = 0
        self._field.begin(facts, orders)

    def advance(self, facts: Row, orders: Row, limit: int) -> tuple[int, int]:
        if len(self.frames) < self._most_frames:
            self.frames.append((self._cycle, self.world.copy()))
            self._cycle += 1
            limit = 1
        return self._field.advance(facts, orders, limit)
