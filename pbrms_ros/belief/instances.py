"""One task instance, with its own machine state, for each chain or person discovered.

An instance is looked at only when there is news of it or one of its timers is due, so their
number does not matter. The states that it could be worked on in are kept as marks on the map.
"""

import heapq
import math
import weakref
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import networkx as nx
import numpy as np

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.belief.things import Thing
from pbrms_ros.machines.facts import TIMERS
from pbrms_ros.machines.machine import Machine, State
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import NO_ID, Cell
from pbrms_ros.snapshots import Members, Stateful
from pbrms_ros.specs.guards import Fact, Reader


@dataclass
class Instance:
    name: str
    machine: str
    id: int
    state: str
    found_at: Cell
    born: int
    entered: int
    visible: bool = True
    things: dict[str, Cell] = field(default_factory=dict)  # Where each of its tiles is.
    gone: Members[str] = field(default_factory=set)
    offers: dict[str, Cell] = field(default_factory=dict)  # The target of each valid state.
    succeeded: bool | None = None  # Whether it ended with its deed done. None until it ends.
    lost: bool = False  # Its person is no longer tracked. It is kept for the report.
    near: bool = False
    failures: int = 0

    def place_of(self, state: State) -> Cell | None:
        """Where the first of the state's targets is that it knows."""
        for tile in state.targets:
            if tile in self.things:
                return self.things[tile]
        return None

    def has_done(self, state: State) -> bool:
        return not self.gone.isdisjoint(state.targets)


class Instances(Stateful):
    all: dict[str, Instance]
    inventory: dict[str, dict[int, int]]  # Tile, then id, then how many are held.
    alarms: list[tuple[int, str]]
    step: int
    underfoot: str | None = None  # The tile that the agent stands on, if a guard asks for any.

    def __init__(self, mission: Mission, grid: BeliefMap | None) -> None:
        """With no grid, it keeps no marks."""
        self.mission, self.grid = mission, grid
        self.all, self.inventory, self.alarms, self.step = {}, {}, [], 0
        self.bits = {key: np.uint64(1 << index) for index, key in enumerate(mission.states)}
        self.machines_of: dict[str, list[Machine]] = {}
        self._rules: dict[str, _Rules] = {}
        for machine in mission.machines.values():
            if machine.instances != "one":
                self._rules[machine.name] = rules = _Rules(machine, self)
                for tile in rules.tiles:
                    self.machines_of.setdefault(tile, []).append(machine)
        self.watch_touches = any(rules.touches for rules in self._rules.values())
        self._restored()

    def stand_on(self, tile: str | None, step: int) -> None:
        """Stepping on or off a tile is news for each instance whose guards ask about it."""
        changed = {tile} ^ {self.underfoot}
        self.underfoot = tile
        self.step = step
        concerned = {name for name, rules in self._rules.items() if rules.touches & changed}
        for instance in list(self.all.values()) if concerned else ():
            if instance.machine in concerned:
                self._settle(instance)

    def update(self, things: list[Thing], step: int) -> None:
        self.step = step
        touched = {}
        for thing in things:
            for machine in self.machines_of.get(thing.tile, ()):
                if instance := self._hear(machine, thing):
                    touched[instance.name] = instance
        while self.alarms and self.alarms[0][0] <= step:
            if instance := self.all.get(heapq.heappop(self.alarms)[1]):
                touched[instance.name] = instance
        for instance in touched.values():
            self._settle(instance)

    def hold(self, tile: str, label: int, change: int) -> None:
        held = self.inventory.setdefault(tile, {})
        if (count := held.pop(label, 0) + change) > 0:
            held[label] = count

    def enter(self, instance: Instance, state: str) -> None:
        """The controller's move to an entry state."""
        if instance.state != state:
            self._move(instance, state)
            self._settle(instance)

    def _hear(self, machine: Machine, thing: Thing) -> Instance | None:
        per_id = machine.instances == "per_id"
        if per_id and thing.id == NO_ID:
            return None
        name = f"{machine.name} {thing.id if per_id else thing.identity}"
        instance = self.all.get(name)
        if thing.cell is not None:
            if instance is None:
                instance = self.all[name] = Instance(
                    name, machine.name, thing.id, "", thing.cell, self.step, self.step
                )
                self._move(instance, machine.initial)
                self._replace_lost(instance)
            instance.things[thing.tile], instance.visible = thing.cell, thing.visible
            instance.near, instance.failures = thing.near, thing.failures
            instance.gone.discard(thing.tile)
        elif instance is not None:
            instance.things.pop(thing.tile, None)
            if thing.gone:
                instance.gone.add(thing.tile)
            if thing.lost:
                instance.lost = True
                self._lost.append(instance)
        return instance

    def _replace_lost(self, new: Instance) -> None:
        """A new person may be one who was lost, and must then not be counted twice."""
        candidates = [each for each in self._lost if each.machine == new.machine]
        if candidates:
            nearest = min(
                candidates, key=lambda it: (math.dist(it.found_at, new.found_at), it.name)
            )
            self._lost.remove(nearest)
            nearest.lost = False
            self._settle(nearest)

    def _move(self, instance: Instance, state: str) -> None:
        instance.state, instance.entered = state, self.step
        timers = self._rules[instance.machine].timers
        for start, delays in ((instance.born, timers["age"]), (self.step, timers["elapsed"])):
            for delay in delays:
                if start + delay > self.step:
                    heapq.heappush(self.alarms, (start + delay, instance.name))

    def _settle(self, instance: Instance) -> None:
        rules = self._rules[instance.machine]
        for _ in rules.edges:  # The bound stops a cycle of guards that all hold.
            edge = next(
                (edge for edge in rules.edges[instance.state] if edge.holds(instance)), None
            )
            if edge is None:
                break
            if edge.target not in rules.machine.states:
                instance.succeeded = rules.succeeds(instance, edge)
            self._move(instance, edge.target)
        offers = {
            state.key: cell
            for state, when in rules.choices[instance.state]
            if (cell := instance.place_of(state)) and when(instance)
        }
        if offers != instance.offers:
            self._withdraw(instance)
            instance.offers = offers
            self._offer(instance)
        if not (instance.things or instance.gone or instance.lost):
            self.all.pop(instance.name, None)

    def _offer(self, instance: Instance) -> None:
        for key, cell in instance.offers.items():
            self.offered[key].setdefault(cell, set()).add(instance.name)
            if self.grid:
                self.grid.marks[self.grid.at(cell)] |= self.bits[key]
        self.revision += 1

    def _withdraw(self, instance: Instance) -> None:
        for key, cell in instance.offers.items():
            self.offered[key][cell].remove(instance.name)
            if not self.offered[key][cell]:
                del self.offered[key][cell]
                if self.grid:
                    self.grid.marks[self.grid.at(cell)] &= ~self.bits[key]

    def _restored(self) -> None:
        self.revision = 0
        self._lost = [instance for instance in self.all.values() if instance.lost]
        self.offered: dict[str, dict[Cell, set[str]]] = {key: {} for key in self.mission.states}
        for instance in self.all.values():
            self._offer(instance)
            rules = self._rules[instance.machine]
            if instance.succeeded is None and instance.state not in rules.machine.states:
                instance.succeeded = rules.succeeded_earlier(instance)


class _Edge(NamedTuple):
    target: str
    holds: Reader[Instance]


class _Rules:
    """One machine's guards, bound to the facts of an instance."""

    def __init__(self, machine: Machine, instances: Instances) -> None:
        # Weakly, or a cycle would keep each episode's map until a full garbage collection.
        self.machine, self.instances = machine, weakref.proxy(instances)
        graph, states, guards = machine.graph, machine.states, machine.guards()
        facts = [fact for guard in guards for fact in guard.facts]
        self.touches = {fact.argument for fact in facts if fact.name == "at"}
        self.tiles = {tile for state in states.values() for tile in state.targets}
        self.tiles |= {fact.argument for fact in facts if fact.argument and fact.name != "at"}
        # A comparison can change its answer on reaching the number, or on passing it.
        self.timers = {
            timer: {
                math.floor(n) + late for g in guards for n in g.thresholds(timer) for late in (0, 1)
            }
            for timer in TIMERS
        }
        self.edges = {
            name: [
                _Edge(to, when.bind(self._reader)) for _, to, when in graph.edges(name, data="when")
            ]
            for name in graph
        }
        # An instance never goes back: it offers its own state, and entry states further on.
        self.choices = {
            name: [
                (state, state.when.bind(self._reader))
                for state in states.values()
                if state.name == name or (state.entry and nx.has_path(graph, name, state.name))
            ]
            for name in graph
        }

    def succeeds(self, instance: Instance, edge: _Edge) -> bool:
        """Whether to end by this edge is success. Time passing, or losing sight, is no deed."""
        if edge.target in self.machine.failures:
            return False
        if instance.has_done(self.machine.states[instance.state]):
            return True
        # The guard may ask for an earlier deed, as in `gone(wound) and elapsed >= 40`.
        return not edge.holds(replace(instance, gone=set()))

    def succeeded_earlier(self, instance: Instance) -> bool:
        """For a snapshot of release 0.1.0, which does not say by which edge an instance ended."""
        before = [self.machine.states[it] for it in self.machine.graph.predecessors(instance.state)]
        done = all(map(instance.has_done, before))
        return done and instance.state not in self.machine.failures

    def _reader(self, fact: Fact) -> Reader[Instance]:
        tile, owner, states = fact.argument or "", self.instances, self.machine.states
        readers: dict[str, Reader[Instance]] = {
            "age": lambda it: owner.step - it.born,
            "at": lambda _: owner.underfoot == tile,
            "done": lambda it: it.has_done(states[it.state]),
            "elapsed": lambda it: owner.step - it.entered,
            "failures": lambda it: it.failures,
            "gone": lambda it: tile in it.gone,
            "has": lambda it: it.id in owner.inventory.get(tile, ()),
            "id": lambda it: it.id,
            "known": lambda it: tile in it.things,
            "near": lambda it: it.near,
            "visible": lambda it: it.visible,
        }
        return readers[fact.name]
