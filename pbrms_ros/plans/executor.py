"""Runs a plan schema. The host fires events and carries out the actions."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from pbrms_ros.errors import InputError
from pbrms_ros.plans.choices import ChoicePoint, Chooser, FirstOption, constituent
from pbrms_ros.plans.schema import NOEVENT, Action, Plan, Transition, timeless_loop
from pbrms_ros.specs.guards import Fact, Guard, Reader

Lookup = Callable[[Fact], Reader[Any]]


class Decision(NamedTuple):
    point: ChoicePoint
    option: str
    learned: bool


class Step(NamedTuple):
    """One move of the plan. States that it crossed in no time never ran their actions."""

    state: str
    before: tuple[Action, ...]
    actions: tuple[Action, ...]
    decisions: list[Decision]

    @property
    def started(self) -> list[Action]:
        return [action for action in self.actions if action not in self.before]

    @property
    def continued(self) -> list[Action]:
        return [action for action in self.actions if action in self.before]

    @property
    def stopped(self) -> list[Action]:
        return [action for action in self.before if action not in self.actions]


def by_text(fact: Fact) -> Reader[Any]:
    """Reads a knowledge base that is a mapping, such as {"stalled": False, "has(key)": True}."""
    return itemgetter(str(fact))


class _Branch:
    """The transitions of one state and event. Constituents are made as they are met."""

    def __init__(self, state: str, transitions: list[Transition], lookup: Lookup) -> None:
        self._state, self._transitions = state, transitions
        guards = {each.when.text: each.when for each in transitions}
        self._bits = {text: 1 << index for index, text in enumerate(guards)}
        self._true = self._bits.get("true", 0)
        self._tests = [
            (self._bits[text], guard.bind(lookup))
            for text, guard in guards.items()
            if text != "true"
        ]
        self.met: dict[int, ChoicePoint] = {}

    def ask(self, knowledge: Any) -> ChoicePoint | None:
        holding = self._true
        for bit, test in self._tests:
            if test(knowledge):
                holding |= bit
        if holding and holding not in self.met:
            enabled = [each for each in self._transitions if self._bits[each.when.text] & holding]
            self.met[holding] = constituent(self._state, enabled)
        return self.met.get(holding)


class Executor:
    """One agent's place in a plan.

    `lookup` says how a fact is read from the knowledge base that `start` and `fire` are given.
    """

    def __init__(
        self, plan: Plan, chooser: Chooser | None = None, lookup: Lookup = by_text
    ) -> None:
        self.plan = plan
        self.chooser = chooser or FirstOption()
        self.state = plan.initial
        self.actions: tuple[Action, ...] = ()
        self._lookup = lookup
        self._readers: dict[str, Reader[Any]] = {}  # Of what the chooser has asked, by its text.
        self._branches = {
            name: {event: _Branch(name, group, lookup) for event, group in state.by_event().items()}
            for name, state in plan.states.items()
        }

    @property
    def finished(self) -> bool:
        return self.state in self.plan.final

    @property
    def met(self) -> list[ChoicePoint]:
        """The constituents that have occurred so far."""
        branches = (branch for events in self._branches.values() for branch in events.values())
        return list(dict.fromkeys(point for branch in branches for point in branch.met.values()))

    def start(self, knowledge: Any) -> Step:
        """Goes (back) to the initial state, and on through any `noevent` transitions."""
        return self._enter(self.plan.initial, knowledge, [])

    def fire(self, event: str, knowledge: Any) -> Step | None:
        """Reports an event. None means that it was not caught, and nothing has changed."""
        branch = self._branches[self.state].get(event)
        point = branch.ask(knowledge) if branch else None
        if point is None:
            return None
        decisions: list[Decision] = []
        return self._enter(self._pick(point, knowledge, decisions), knowledge, decisions)

    def _enter(self, state: str, knowledge: Any, decisions: list[Decision]) -> Step:
        crossed = [state]
        while (branch := self._branches[state].get(NOEVENT)) and (point := branch.ask(knowledge)):
            state = self._pick(point, knowledge, decisions)
            if state in crossed:
                raise InputError(f"plan {self.plan.name!r}: {timeless_loop([*crossed, state])}")
            crossed.append(state)
        step = Step(state, self.actions, self.plan.states[state].actions, decisions)
        self.state, self.actions = state, step.actions
        return step

    def _pick(self, point: ChoicePoint, knowledge: Any, decisions: list[Decision]) -> str:
        if len(point.options) == 1:
            return point.options[0]
        option = self.chooser.decide(point, lambda guard: self._ask(guard, knowledge))
        decisions.append(Decision(point, option, self.chooser.has_learned(point)))
        return option

    def _ask(self, guard: Guard, knowledge: Any) -> Any:
        if guard.text not in self._readers:
            self._readers[guard.text] = guard.bind(self._lookup)
        return self._readers[guard.text](knowledge)
