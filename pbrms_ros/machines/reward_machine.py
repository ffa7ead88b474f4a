"""A reward machine as the field defines it: it reads the labels of each step, and pays.

It needs no map and no vocabulary. It judges episodes in Office World and in `RewardMachineEnv`.
"""

import os
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pbrms_ros.errors import unknown
from pbrms_ros.machines.facts import FLAGS
from pbrms_ros.machines.machine import MachineSpec
from pbrms_ros.specs.documents import read
from pbrms_ros.specs.guards import Fact, Guard
from pbrms_ros.specs.machine_text import MachineText, is_machine_text, read_machine_text
from pbrms_ros.specs.vocabulary import StateFields, Vocabulary, as_names

Labels = Container[str]


class Transition(NamedTuple):
    target: str
    condition: str
    holds: Callable[[Labels], bool]
    reward: float | str = 0.0  # A constant, or the name of a function of the step.
    ends: bool = False
    succeeds: bool = False


FALL = Transition("FAILED", "otherwise", lambda _: True, ends=True)


@dataclass(frozen=True)
class RewardMachine:
    name: str
    transitions: dict[str, list[Transition]]  # From each state that is not terminal, initial first.
    propositions: frozenset[str]

    @property
    def initial(self) -> str:
        return next(iter(self.transitions))

    def step(self, state: str, labels: Labels) -> Transition:
        """The first transition that holds. With none, the machine falls off, which pays nothing."""
        for transition in self.transitions[state]:
            if transition.holds(labels):
                return transition
        return FALL


def load_reward_machine(path: str | Path, vocabulary: Vocabulary | None = None) -> RewardMachine:
    """Takes a text file, or a machine in YAML, whose targets a vocabulary may supply."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own fails on `~draft.txt`.
    if is_machine_text(path):
        return from_text(read_machine_text(path))
    return _from_yaml(path, vocabulary.states if vocabulary else {})


def state_name(number: int) -> str:
    return f"u{number}"


def from_text(text: MachineText) -> RewardMachine:
    """The format marks no ending as a success. Here one is if it pays, or if none pays more."""
    lines = [line for line in text.lines if line.source not in text.terminal]
    numbers = {number for line in lines for number in (line.source, line.target)} - text.terminal
    transitions: dict[str, list[Transition]] = {
        state_name(number): [] for number in (text.initial, *sorted(numbers))
    }
    endings = [_constant(line.reward) for line in lines if line.target in text.terminal]
    for line in lines:
        ends = line.target in text.terminal
        pay = _constant(line.reward)
        transition = Transition(
            target=state_name(line.target),
            condition=line.formula.text,
            holds=line.formula.holds,
            reward=line.reward,
            ends=ends,
            succeeds=ends and (pay > 0 or pay == max(endings)),
        )
        transitions[state_name(line.source)].append(transition)
    propositions = frozenset().union(*(line.formula.propositions for line in lines))
    return RewardMachine(text.path.stem, transitions, propositions)


def _constant(reward: float | str) -> float:
    return 0.0 if isinstance(reward, str) else reward


def _from_yaml(path: Path, defaults: dict[str, StateFields]) -> RewardMachine:
    """It pays 1 at a goal, and stays where it is while no edge holds."""
    document = read(path)
    spec = document.validate(MachineSpec)
    nodes = {node.name: node for node in spec.nodes} | {it.id: it for it in spec.nodes if it.id}
    transitions: dict[str, list[Transition]] = {
        node.name: [] for node in spec.nodes if not node.is_terminal
    }
    if spec.nodes[0].is_terminal:
        raise document.error(["nodes", 0], "the first node is initial, so it cannot be terminal")
    propositions: set[str] = set()
    for index, edge in enumerate(spec.edges):
        for end, name in (("source", edge.source), ("target", edge.target)):
            if name not in nodes:
                raise document.error(["edges", index, end], unknown("state", name, nodes))
        source = nodes[edge.source]
        target = nodes[edge.target]
        if source.is_terminal:
            cause = f"{source.name} is terminal; no edge can leave it"
            raise document.error(["edges", index], cause)
        if counted := sorted(fact.name for fact in edge.when.facts if fact.name not in FLAGS):
            cause = f"a label is true or false, so it cannot answer {counted[0]}"
            raise document.error(["edges", index, "when"], cause)
        default = defaults.get(source.name, StateFields()).target
        deeds = as_names(source.target or default or source.name)
        propositions.update(*(_labels_for(fact, deeds) for fact in edge.when.facts))
        won = target.is_terminal and not target.failure
        holds = _bind(edge.when, deeds)
        transitions[source.name].append(
            Transition(target.name, str(edge.when), holds, float(won), target.is_terminal, won)
        )
    for name, leaving in transitions.items():
        leaving.append(Transition(name, FALL.condition, FALL.holds))
    return RewardMachine(spec.name or path.stem, transitions, frozenset(propositions))


def _labels_for(fact: Fact, deeds: tuple[str, ...]) -> tuple[str, ...]:
    """The labels of which any makes the fact true."""
    if fact.name == "done":
        return deeds
    return (fact.argument,) if fact.argument and fact.name in ("at", "achieved") else (str(fact),)


def _bind(guard: Guard, deeds: tuple[str, ...]) -> Callable[[Labels], bool]:
    def lookup(fact: Fact) -> Callable[[Labels], bool]:
        names = _labels_for(fact, deeds)
        return lambda labels: any(name in labels for name in names)

    return guard.bind(lookup)
