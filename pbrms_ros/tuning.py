"""Learns the choices that a mission leaves open, and tests them against its fixed order."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from statistics import fmean
from typing import Any

from pbrms_ros.agent import Agent
from pbrms_ros.episodes import Episode, play, summarise
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import Mission
from pbrms_ros.plans import MCESP, Frozen, Learned, Learner, Plan, Sarsa, ThresholdSearch
from pbrms_ros.plans.intervals import interval_95
from pbrms_ros.worlds.world import World

FIRST_TUNING_SEED = 10**9  # Far from the seeds that anyone tests on.
# About what the default risk pays per person at the margin, so that leaving early does not win.
STEPS_PER_PERSON = 8000

Objective = Callable[[Episode], float]


def _fewer_steps(episode: Episode) -> float:
    # The agent's estimate stands in for the people left, who are too rare to learn from.
    lost = episode.expected_left + (0 if episode.exited else episode.rescued)
    return -episode.steps - STEPS_PER_PERSON * lost


def _people_out(episode: Episode) -> float:
    return episode.exited * episode.rescued / episode.people if episode.people else episode.exited


OBJECTIVES: dict[str, Objective] = {"steps": _fewer_steps, "people_out": _people_out}


def make_learner(mission: Mission, name: str | None, seed: int) -> Learner:
    """With no name, the learner that suits the mission's plan."""
    plan = _plan_of(mission)
    has_thresholds = any(state.thresholds for state in plan.states.values())
    if name == "thresholds" or (name is None and has_thresholds):
        return ThresholdSearch(plan, seed)
    if name == "sarsa":
        return Sarsa(alpha=0.05, trace=1.0, epsilon=0.05, seed=seed)
    return MCESP(trials=20, margin=0.5, seed=seed)


def usual_episodes(learner: Learner) -> int:
    return 2000 if isinstance(learner, ThresholdSearch) else 500


def _plan_of(mission: Mission) -> Plan:
    if mission.plan is None:
        raise InputError(f"{mission.path}: leaves no order open; it needs the key 'open'")
    return mission.plan


def tune(
    agent: Agent, world: World, objective: Objective, learner: Learner, episodes: Iterable[int]
) -> Learned:
    """The DQNs stay as they are."""
    plan = _plan_of(agent.mission)
    pupil = Agent(agent.mission, agent.policy, agent.controller.limits, learner)
    for _ in episodes:
        learner.reward(objective(play(pupil, world, FIRST_TUNING_SEED + learner.round)))
        learner.end_episode()
    return learner.result(plan)


def compare(
    agent: Agent, world: World, objective: Objective, learned: Learned, seeds: Iterable[int]
) -> dict[str, Any]:
    """Plays both orders on each seed. Differences are learned less fixed, with 95% intervals."""
    mission, policy, limits = agent.mission, agent.policy, agent.controller.limits
    assert mission.plan is not None
    fixed = Agent(replace(mission, learned=None), policy, limits)
    tuned = Agent(mission, policy, limits, Frozen(mission.plan, learned))
    pairs = [(play(fixed, world, seed), play(tuned, world, seed)) for seed in seeds]
    measures = {"objective": objective, "steps": lambda e: e.steps, "people_out": _people_out}
    result: dict[str, Any] = {
        name: summarise([pair[side] for pair in pairs])
        for side, name in enumerate(("fixed", "learned"))
    }
    for name, measure in measures.items():
        gaps = [measure(after) - measure(before) for before, after in pairs]
        result[f"{name}_difference"] = round(fmean(gaps), 4)
        result[f"{name}_difference_95"] = interval_95(gaps, 4)
    return result | {"learned_wins": result["objective_difference_95"][0] > 0}
