"""Runs an agent on a bag's observations, to find where it would act differently."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import Reader, ReaderError

from pbrms_ros.agent import Agent
from pbrms_ros.errors import InputError
from pbrms_ros.nodes import topics
from pbrms_ros.nodes.conversions import Action, Malformed, Orders, from_observation, from_values
from pbrms_ros.nodes.durable import obey
from pbrms_ros.nodes.recorder import NOTED
from pbrms_ros.nodes.turns import Turn, judge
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


def noted(bag: Path) -> dict[str, Any]:
    """The mission and policy that our recorder noted. Other recorders note nothing."""
    with _open(bag) as reader:
        notes = getattr(reader.storage.metadata, "custom", None) or {}
    return {name: value for name in NOTED if (value := notes.get(name))}


def replay(bag: Path, agent: Agent, **limits: Any) -> Replay:
    """The operator's recorded orders are obeyed, but for the `limits` that are not None."""
    names = {each.code: name for name, each in agent.mission.vocabulary.actions.items()}
    episodes, steps, skipped, last = 0, 0, set(), None
    with _open(bag) as reader:
        actions = dict(_read(reader, topics.ACTION, lambda it: from_values(it, Action)))
        orders = dict(_read(reader, topics.ORDERS, lambda it: from_values(it, Orders)))
        for seen, _ in _read(reader, topics.OBSERVATION, from_observation):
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
            last, steps, codes = turn, steps + 1, (actions[turn].action, agent.step(seen))
            if codes[0] != codes[1]:
                recorded, replayed = (names.get(code, str(code)) for code in codes)
                why = agent.controller.why()
                difference = Difference(episodes - 1, turn.step, recorded, replayed, why)
                return Replay(episodes, steps, len(skipped), difference)
    if not steps:
        raise InputError(f"{bag}: no episode is recorded from its first step")
    return Replay(episodes, steps, len(skipped), None)


@contextmanager
def _open(bag: Path) -> Iterator[Reader]:
    try:
        with Reader(bag) as reader:
            yield reader
    except (ReaderError, OSError) as error:
        raise InputError(f"{bag}: not a readable bag: {error}") from None


def _read(reader: Reader, topic: topics.Topic, convert: Any) -> Iterator[Any]:
    """Skips what the nodes too would have dropped."""
    found = [each for each in reader.connections if each.topic.rpartition("/")[2] == topic.name]
    if len({each.topic for each in found}) > 1:
        raise InputError(f"{reader.path}: holds the {topic.name} of several graphs")
    for _, _, data in reader.messages(found) if found else ():
        try:
            yield convert(deserialize_message(bytes(data), topic.type))
        except Malformed:
            continue
        except RuntimeError:
            raise InputError(f"{reader.path}: a damaged message on {topic.name}") from None
