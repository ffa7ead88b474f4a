"""Algorithm 1: each step, take the highest-priority state that the belief entails."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pbrms_ros.belief.knowledge import Knowledge
from pbrms_ros.control.battery import Reserve
from pbrms_ros.control.finder import Finder, Target
from pbrms_ros.control.migration import with_exclusions
from pbrms_ros.control.order import Order
from pbrms_ros.control.parts import parts_for
from pbrms_ros.control.progress import Progress
from pbrms_ros.machines.machine import Machine, State
from pbrms_ros.machines.mission import Limits, Mission
from pbrms_ros.messages import Context, Frame, Observation
from pbrms_ros.plans import Chooser, Frozen
from pbrms_ros.snapshots import Stateful
from pbrms_ros.specs.guards import ALWAYS, Fact, Reader

Edge = tuple[str, Reader["Controller"]]  # The node that it leads to, and its guard.


@dataclass(frozen=True)
class Choice:
    rank: int  # An index into Mission.ranks.
    target: Target
    waiting: bool = False  # No state is valid, so the agent keeps to where it is.


@dataclass(frozen=True)
class Switch:
    """The last change of task: from which rank, and what had become of that."""

    step: int = 0
    rank: int | None = None
    cause: str = "start"


class Controller(Stateful):
    """The stage from an observation to a context. A new episode number resets it."""

    episode: int | None
    limits: Limits
    aborted: bool  # Set it to send the agent to the exit.
    belief: Knowledge
    targets: Finder
    battery: Reserve
    progress: Progress
    order: Order
    positions: dict[str, str]  # The state of each machine that has one instance.
    spent: dict[str, int]  # Steps, by state name.
    choice: Choice | None
    switch: Switch
    completed: bool
    reopenings: int
    frame: Frame

    def __init__(
        self, mission: Mission, limits: Limits | None = None, chooser: Chooser | None = None
    ) -> None:
        """`chooser` decides what the mission leaves open, in place of its learned choices."""
        self.mission, self.limits = mission, limits or mission.limits
        plan, learned = mission.plan, mission.learned
        self._chooser = chooser or (Frozen(plan, learned) if plan and learned else None)
        self._states = [mission.states[rank.state] for rank in mission.ranks]
        alone = [machine for machine in mission.machines.values() if machine.instances == "one"]
        self._edges = {
            state.key: [
                (to, when.bind(_reader)) for _, to, when in machine.graph.edges(name, data="when")
            ]
            for machine in alone
            for name, state in machine.states.items()
        }
        # These are tested whichever state is active, as the agent may touch a tile for another.
        self._edges_on_touch = {
            state.key: edges
            for machine in alone
            for name, state in machine.states.items()
            if (edges := _on_touch(machine, name))
        }
        # An instance's own guards are settled in the belief, as news of it arrives.
        self._guards = [
            [
                guard.bind(_reader)
                for guard in (rank.when, state.when if state.key in self._edges else ALWAYS)
                if guard != ALWAYS
            ]
            for rank, state in zip(mission.ranks, self._states, strict=True)
        ]
        self._keeps_way_out = mission.keep_way_out.bind(_reader)
        self._initial = {machine.name: machine.initial for machine in alone}
        self.reset()

    def reset(self) -> None:
        self.episode, self.aborted, self.completed, self.reopenings = None, False, False, 0
        self.belief, self.targets, self.battery, self.progress = parts_for(self.mission)
        self.order = Order(self.mission, self._chooser, _reader)
        self.positions, self.spent = dict(self._initial), {}
        self.choice, self.switch, self.frame = None, Switch(), Frame()

    @property
    def state(self) -> State | None:
        return self._states[self.choice.rank] if self.choice else None

    def step(self, seen: Observation) -> Context:
        if self.episode not in (None, seen.episode):
            self.reset()
        self.episode = seen.episode
        belief, last, closures = self.belief, self.choice, self.belief.closures
        changes = belief.update(seen)
        self.frame = belief.frame(seen)
        way_out = self.mission.vocabulary.hazard is not None and bool(self._keeps_way_out(self))
        pursued = (self._states[last.rank], last.target) if last else None
        self.targets.review(pursued, self.limits, way_out)
        kept = last if last and self._review(last, changes.size > 0) else None
        self.order.update(self, self.completed)
        choice = self._select(kept if closures == belief.closures else None)
        if choice is None and self.targets.take_up_again():
            choice = self._select(None)
        if choice is None and self.mission.fallback is None:
            choice = self._wait(last)
        if choice is None:
            changes = np.concatenate([changes, belief.reopen()])
            self.reopenings += 1
            # Walled in, with every wall in view: all that is left to explore is where it stands.
            fallback = self.mission.ranks.index(self.mission.fallback)
            choice = self._select(None) or Choice(fallback, Target(belief.position))
        state = self._enter(choice, last)
        return Context(
            seen.episode,
            seen.step,
            belief.position,
            belief.heading,
            changes,
            state.key,
            choice.target.cell,
            self.completed,
            self.targets.steering(choice.target),
        )

    def _review(self, last: Choice, map_changed: bool) -> bool:
        """Steps the active machine (lines 11 to 14). Returns whether to keep its target."""
        state, belief = self._states[last.rank], self.belief
        self.completed = False
        for machine, name in self.positions.items() if self._edges_on_touch else ():
            if last.waiting or machine != state.machine:
                self._follow(machine, self._edges_on_touch.get(f"{machine}.{name}", ()))
        if last.waiting:
            return False
        self.completed = self.targets.achieved(state, last.target)
        self._follow(state.machine, self._edges.get(state.key, ()))
        progressed = self.completed or map_changed
        if not self.progress.watch(belief.position, last.target.cell, progressed):
            return True
        if self.progress.gives_up(last.target.cell):
            self.targets.give_up(last.target)
        return False

    def _follow(self, machine: str, edges: Iterable[Edge]) -> None:
        """Takes the first edge that holds. From a terminal state the machine starts again."""
        for to, when in edges:
            if when(self):
                ongoing = to in self.mission.machines[machine].states
                self.positions[machine] = to if ongoing else self._initial[machine]
                return

    def _wait(self, last: Choice | None) -> Choice:
        """In the first state that some machine is in, which keeps it off that state's tiles."""
        in_force = (self.positions.get(state.machine) == state.name for state in self._states)
        rank = next((index for index, is_in in enumerate(in_force) if is_in), 0)
        spot = last.target if last and last.waiting else Target(self.belief.position)
        return Choice(rank, spot, waiting=True)

    def _select(self, kept: Choice | None) -> Choice | None:
        """Line 15. A state keeps its target while it can, so that it does not shuttle."""
        offered, positions = self.belief.instances.offered, self.positions
        for index in self.order.indices:
            state = self._states[index]
            if state.machine not in positions:
                if not offered[state.key]:
                    continue
            elif not state.entry and positions[state.machine] != state.name:
                continue
            for guard in self._guards[index]:
                if not guard(self):
                    break
            else:
                target = None
                if kept and kept.rank == index:
                    target = self.targets.keep(state, kept.target)
                    if target is kept.target:
                        return kept
                within = self.mission.ranks[index].within
                if target := target or self.targets.find(state, within, self.limits.risk):
                    return Choice(index, target)
        return None

    def _enter(self, choice: Choice, last: Choice | None) -> State:
        state, instances = self._states[choice.rank], self.belief.instances
        if choice.waiting:
            self.choice = choice
            return state
        if choice.target.instance is None:
            self.positions[state.machine] = state.name
        else:
            instances.enter(instances.all[choice.target.instance], state.name)
        if last and (self.state is not state or last.target.instance != choice.target.instance):
            place = self.order.indices.index
            outranked = "pre-empted" if place(choice.rank) < place(last.rank) else "no longer valid"
            self.switch = Switch(
                self.belief.step, last.rank, "done" if self.completed else outranked
            )
        self.spent[state.name] = self.spent.get(state.name, 0) + 1
        self.choice = choice
        return state

    def why(self) -> str:
        """The reason for the current choice, in a sentence."""
        if self.choice is None:
            return "nothing has been observed yet"
        if self.choice.waiting:
            return "no state has a target that can be reached, so it waits"
        ranks, target = self.mission.ranks, self.choice.target
        rank, state = ranks[self.choice.rank], self._states[self.choice.rank]
        metres = "({:.2f}, {:.2f}) m".format(*self.frame.point(*target.cell))
        grounds = [
            f"{target.tile or state.target} at {target.cell if self.frame == Frame() else metres}"
        ]
        grounds += [f"within {rank.within} steps"] if rank.within else []
        grounds += [str(guard) for guard in (state.when, rank.when) if guard != ALWAYS]
        owner = f" of {target.instance}" if target.instance else ""
        standing = f"has the highest valid priority, {rank.priority:g}"
        if rank.open and self.order.plan_state:
            source = "a learned choice" if self.order.learned else "the plan's choice"
            standing = f"comes first by {source}, {self.order.plan_state}"
        reason = f"{state.key}{owner} {standing}: {', '.join(grounds)}"
        if self.switch.rank is None:
            return reason
        last = ranks[self.switch.rank]
        return (
            f"{reason}; {last.state} (priority {last.priority:g}) was {self.switch.cause} "
            f"at step {self.switch.step}"
        )

    def _adopt(self, state: dict[str, Any]) -> None:
        super()._adopt(with_exclusions(state))


def _on_touch(machine: Machine, name: str) -> list[Edge]:
    edges = machine.graph.edges(name, data="when")
    return [(to, when.bind(_reader)) for _, to, when in edges if when.asks("at")]


def _achieved(controller: Controller, tile: str) -> bool:
    choice, state = controller.choice, controller.state
    if not (controller.completed and choice and state):
        return False
    return (choice.target.tile or state.target) == tile


def _reader(fact: Fact) -> Reader[Controller]:
    word = fact.argument or ""
    readers: dict[str, Callable[[Controller], Any]] = {
        "aborted": lambda it: it.aborted,
        "achieved": lambda it: _achieved(it, word),
        "at": lambda it: it.belief.underfoot == word,
        "area": lambda it: it.belief.area,
        "at_home": lambda it: it.battery.at_home,
        "clearance": lambda it: it.belief.clearance(),
        "count": lambda it: it.belief.count(word),
        "distance": lambda it: it.battery.distance(word),
        "done": lambda it: it.completed,
        "expected": lambda it: it.belief.expected,
        "findable": lambda it: it.belief.findable,
        "has": lambda it: bool(it.belief.instances.inventory.get(word)),
        "known": lambda it: it.belief.count(word) > 0,
        "lost": lambda it: it.belief.lost,
        "on_battery": lambda it: it.battery.limited(it.limits.step_budget),
        "risk": lambda it: it.limits.risk,
        "spare_steps": lambda it: it.battery.spare_steps(word, it.limits.step_budget),
        "spent": lambda it: it.spent.get(word, 0),
        "stalled": lambda it: it.progress.stalled,
        "step": lambda it: it.belief.step,
    }
    return readers[fact.name]
