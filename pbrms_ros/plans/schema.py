"""The plan file: states with sets of durative actions, joined by events and guards."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import networkx as nx
from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator
from ruamel.yaml import YAML

from pbrms_ros.errors import unknown
from pbrms_ros.specs.documents import Place, Strict, read
from pbrms_ros.specs.guards import ALWAYS, Guard
from pbrms_ros.storage import write_atomically

NOEVENT = "noevent"

_NAME = r"[^\W\d][\w-]{0,63}"
_ACTION = re.compile(rf"({_NAME})(?:\(\s*([\w.+-]{{1,64}})\s*\))?")

Faults = Iterator[tuple[Place, str]]


@dataclass(frozen=True)
class Action:
    """Something that takes time: `hold` has no argument, `pass_at(1.7)` has one."""

    name: str
    argument: str | None = None

    def __str__(self) -> str:
        return self.name if self.argument is None else f"{self.name}({self.argument})"


def _action(text: Any) -> Action:
    found = _ACTION.fullmatch(str(text).strip())
    if not found or not isinstance(text, str | Action):
        raise ValueError(f"write an action as name or name(argument), not {text!r:.60}")
    return Action(*found.groups())


def _name(text: str) -> str:
    if not re.fullmatch(_NAME, text):
        raise ValueError(
            f"a name starts with a letter and has up to 64 letters, digits, _ or -, "
            f"not {text!r:.60}"
        )
    return text


Name = Annotated[str, AfterValidator(_name)]
ActionText = Annotated[
    Action, PlainValidator(_action, json_schema_input_type=str), PlainSerializer(str)
]


class Transition(Strict):
    event: Name = NOEVENT
    when: Guard = ALWAYS
    to: Name
    priority: int = 0  # Of the enabled transitions, only the highest are open to choice.


class State(Strict):
    actions: tuple[ActionText, ...] = ()
    transitions: tuple[Transition, ...] = ()
    thresholds: tuple[Guard, ...] = Field(
        (),
        max_length=16,
        description="Quantities by which a learner may split its choices.",
    )

    def by_event(self) -> dict[str, list[Transition]]:
        groups: dict[str, list[Transition]] = {}
        for transition in self.transitions:
            groups.setdefault(transition.event, []).append(transition)
        return groups


class Plan(Strict):
    """A plan schema. Transitions that are enabled together leave a choice open."""

    name: Name = Field(alias="plan")
    version: Literal[1] = 1
    description: str = ""
    events: tuple[Name, ...] = ()
    facts: tuple[Name, ...] = ()
    actions: tuple[Name, ...] = ()
    initial: Name
    final: tuple[Name, ...] = ()
    states: dict[Name, State]

    def reachable(self) -> set[str]:
        targets = {name: [t.to for t in state.transitions] for name, state in self.states.items()}
        return {self.initial} | nx.descendants(nx.DiGraph(targets), self.initial)


class Vocabulary(NamedTuple):
    """What a host can fire, answer and do."""

    events: Collection[str]
    facts: Collection[str]
    actions: Collection[str]


def load_plan(path: str | Path, vocabulary: Vocabulary | None = None) -> Plan:
    """Reads and checks a plan. With a vocabulary, also checks that its host can run it."""
    document = read(path)
    plan = document.validate(Plan)
    for faults in (_name_faults(plan), _shape_faults(plan), _host_faults(plan, vocabulary)):
        for place, cause in faults:
            raise document.error(place, cause)
    return plan


def save_plan(plan: Plan, path: Path) -> None:
    data = plan.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    save_yaml({"plan": plan.name, "version": plan.version, **data}, path)


def save_yaml(data: dict[str, Any], path: Path) -> None:
    yaml, text = YAML(typ="safe", pure=True), io.BytesIO()
    yaml.width = 200
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(data, text)
    write_atomically(path, text.getvalue())


def _name_faults(plan: Plan) -> Faults:
    def check(place: Place, kind: str, name: str, known: Collection[str]) -> Faults:
        if name not in known:
            yield place, unknown(kind, name, known)

    events, facts, actions = {NOEVENT, *plan.events}, set(plan.facts), set(plan.actions)
    yield from check(["initial"], "state", plan.initial, plan.states)
    for index, name in enumerate(plan.final):
        yield from check(["final", index], "state", name, plan.states)
    for name, state in plan.states.items():
        for index, action in enumerate(state.actions):
            yield from check(["states", name, "actions", index], "action", action.name, actions)
        for index, quantity in enumerate(state.thresholds):
            for fact in sorted(fact.name for fact in quantity.facts):
                yield from check(["states", name, "thresholds", index], "fact", fact, facts)
        for index, transition in enumerate(state.transitions):
            place: Place = ["states", name, "transitions", index]
            yield from check([*place, "event"], "event", transition.event, events)
            yield from check([*place, "to"], "state", transition.to, plan.states)
            for fact in sorted(fact.name for fact in transition.when.facts):
                yield from check([*place, "when"], "fact", fact, facts)


def _shape_faults(plan: Plan) -> Faults:
    reachable, instant = plan.reachable(), nx.DiGraph()
    for name, state in plan.states.items():
        if name not in reachable:
            yield ["states", name], f"no transition leads here from {plan.initial!r}"
        if name in plan.final and state.transitions:
            yield ["states", name, "transitions"], "a final state cannot be left"
        if state.thresholds and len({each.to for each in state.transitions}) < 2:
            yield ["states", name, "thresholds"], "the state leaves no choice to split"
        if len(set(state.actions)) < len(state.actions):
            yield ["states", name, "actions"], "an action is listed twice"
        instant.add_edges_from(
            (name, each.to) for each in state.by_event().get(NOEVENT, []) if each.when == ALWAYS
        )
    if not nx.is_directed_acyclic_graph(instant):
        loop = [source for source, _ in nx.find_cycle(instant)]
        yield ["states", loop[0]], timeless_loop([*loop, loop[0]])


def timeless_loop(states: list[str]) -> str:
    return f"{' -> '.join(states)} is a loop that takes no time; let one step wait for an event"


def _host_faults(plan: Plan, vocabulary: Vocabulary | None) -> Faults:
    for key, known in vocabulary._asdict().items() if vocabulary else ():
        for index, name in enumerate(getattr(plan, key)):
            if name not in known and name != NOEVENT:
                yield [key, index], unknown(key.removesuffix("s"), name, known)
