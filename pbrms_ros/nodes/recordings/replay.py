"""Runs an agent on a bag's observations, to find where it would act differently."""

from dataclasses import dataclass
from typing import Any

from pbrms_ros.agent import Agent
from pbrms_ros.errors import InputError
from pbrms_ros.nodes.recordings.bags import Bag
from pbrms_ros.nodes.runtime.durable import obey
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Action, Orders, from_observation, from_values
from pbrms_ros.nodes.wire.turns import Turn, judge
from pbrms_ros.specs.documents import override


@dataclass(frozen=True)
class Difference:
    episode: int  # Counted from 0 within the bag.
    step: int
    recorded: str
    replayed: str
    why: str


@dataclass(frozen=True)
class Replay:
    episodes: int
    steps: int
    skipped: int  # Turns that follow a gap in the bag, and so cannot be replayed.
    difference: Difference | None


def replay(bag: Bag, agent: Agent, **limits: Any) -> Replay:
    """The operator's recorded orders are obeyed, but for the `limits` that are not None."""
    names = {each.code: name for name, each in agent.mission.vocabulary.actions.items()}
    actions = dict(bag.read(topics.ACTION, lambda it: from_values(it, Action)))
    orders = dict(bag.read(topics.ORDERS, lambda it: from_values(it, Orders)))
    episodes = steps = 0
    skipped: set[Turn] = set()
    last: Turn | None = None
    for seen, _ in bag.read(topics.OBSERVATION, from_observation):
        turn = Turn(seen.episode, seen.step)
        if (verdict := judge(turn, last, None)) != "next" or turn not in actions:
            skipped |= {turn} if verdict == "early" else set()
            continue
        if turn.step == 0:
            agent.reset()
            episodes += 1
        if turn in orders:
            obey(agent.controller, orders[turn])
            agent.controller.limits = override(agent.controller.limits, **limits)
        skipped.discard(turn)
        last = turn
        steps += 1
        codes = actions[turn].action, agent.step(seen)
        if codes[0] != codes[1]:
            recorded, replayed = (names.get(code, str(code)) for code in codes)
            why = agent.controller.why()
            difference = Difference(episodes - 1, turn.step, recorded, replayed, why)
            return Replay(episodes, steps, len(skipped), difference)
    if not steps:
        cause = (
            "cut off before its first step"
            if bag.is_cut
            else "no episode is recorded from its first step"
        )
        raise InputError(f"{bag.path}: {cause}")
    return Replay(episodes, steps, len(skipped), None)


def last_recorded(bag: Bag) -> tuple[int, int] | None:
    """The episode, counted from 0, and the step of the bag's last action."""
    turns = {turn for turn, _ in bag.read(topics.ACTION, lambda it: from_values(it, Action))}
    episodes = {turn.episode for turn in turns}
    return (len(episodes) - 1, max(turns).step) if turns else None
