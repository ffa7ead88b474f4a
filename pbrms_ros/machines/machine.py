"""Loads one reward machine into a NetworkX graph."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import networkx as nx
from pydantic import Field

from pbrms_ros.errors import unknown
from pbrms_ros.machines.facts import INSTANCE_FACTS, MISSION_FACTS, check_guard, places_in
from pbrms_ros.specs.documents import Document, Place, Strict, read
from pbrms_ros.specs.guards import ALWAYS, Guard
from pbrms_ros.specs.vocabulary import StateFields, Vocabulary, as_names

GOAL = "GOAL"
MAX_STATES = 64
PEAK = SIGMA = 5.0  # Of a state that gives none.
Instancing = Literal["one", "per_id", "per_thing"]


class NodeSpec(StateFields):
    name: str = Field(
        min_length=1, description="Fields left out come from the world, by this name."
    )
    id: str | None = Field(None, description="What edges call it, if not by its name.")
    terminal: bool = Field(False, description="A state named GOAL always is.")
    failure: bool = Field(False, description="The task ends here without success. It is terminal.")

    @property
    def is_terminal(self) -> bool:
        return self.terminal or self.failure or self.name == GOAL


class EdgeSpec(Strict):
    source: str
    target: str
    when: Guard = Field(Guard("done"), description="The first edge whose guard holds is taken.")


class MachineSpec(Strict):
    """A reward machine. Its first node is initial."""

    name: str | None = Field(None, description="The file's stem, if left out.")
    instances: Instancing = Field(
        "one", description="One copy in all, one for each id seen, or one for each thing seen."
    )
    nodes: tuple[NodeSpec, ...] = Field(min_length=2, max_length=MAX_STATES)
    edges: tuple[EdgeSpec, ...]


@dataclass(frozen=True)
class State:
    machine: str
    name: str
    targets: tuple[str, ...]  # Tiles of which any will do, or one place.
    when: Guard
    primitive: str
    actions: tuple[str, ...]
    peak: float
    sigma: float
    entry: bool
    avoid: tuple[str, ...] = ()

    @cached_property
    def target(self) -> str:
        """The first. A place, and the target of a robot that drives, is always the only one."""
        return self.targets[0]

    @cached_property
    def key(self) -> str:
        return f"{self.machine}.{self.name}"

    def only_walks(self, vocabulary: Vocabulary) -> bool:
        """Whether it achieves a target by arriving there. Its last action is then a move."""
        return vocabulary.actions[self.actions[-1]].motion is not None


@dataclass(frozen=True)
class Machine:
    """Nodes of `graph` are state names, and its edges carry `when`. The first node is initial."""

    name: str
    path: Path
    instances: Instancing
    graph: nx.DiGraph
    states: dict[str, State]  # All but the terminal ones.
    failures: frozenset[str] = frozenset()  # The terminal ones that are marked as failures.

    @property
    def initial(self) -> str:
        return next(iter(self.states))

    def guards(self) -> list[Guard]:
        on_edges = [when for _, _, when in self.graph.edges(data="when")]
        return [state.when for state in self.states.values()] + on_edges

    def helps_people(self, vocabulary: Vocabulary) -> bool:
        """Whether it has an instance for each person. Those that fetch and unlock are errands."""
        tiles = [vocabulary.tiles.get(it) for state in self.states.values() for it in state.targets]
        errand = any(tile and (tile.carried or tile.uses or tile.opened_by) for tile in tiles)
        return self.instances != "one" and not errand


def load_machine(path: Path, vocabulary: Vocabulary) -> Machine:
    document = read(path)
    spec = document.validate(MachineSpec)
    name = spec.name or path.stem
    graph, states, names = nx.DiGraph(), {}, {}
    for index, node in enumerate(spec.nodes):
        if node.name in graph or (node.id or node.name) in names:
            raise document.error(["nodes", index], "an earlier node has the same name or id")
        graph.add_node(node.name)
        names[node.id or node.name] = node.name
        if not node.is_terminal:
            states[node.name] = _state(document, spec, index, name, vocabulary)
    if spec.nodes[0].name not in states:
        raise document.error(["nodes", 0], "the first node is initial, so it cannot be terminal")
    names = {node: node for node in graph} | names
    for index, edge in enumerate(spec.edges):
        for end, given in (("source", edge.source), ("target", edge.target)):
            if given not in names:
                raise document.error(["edges", index, end], unknown("state", given, names))
        source, target = names[edge.source], names[edge.target]
        if source not in states:
            raise document.error(["edges", index], f"{source} is terminal; no edge can leave it")
        if graph.has_edge(source, target):
            raise document.error(["edges", index], "repeated edge; join the guards with 'or'")
        _check(document, ["edges", index, "when"], edge.when, spec, vocabulary)
        graph.add_edge(source, target, when=edge.when, index=index)
    failures = frozenset(node.name for node in spec.nodes if node.failure)
    machine = Machine(name, path, spec.instances, graph, states, failures)
    _check_paths(document, machine)
    return machine


def _state(
    document: Document, spec: MachineSpec, index: int, machine: str, vocabulary: Vocabulary
) -> State:
    node, place = spec.nodes[index], ("nodes", index)
    given = dict(vocabulary.states.get(node.name, StateFields()))
    given |= {field: value for field, value in node if field in given and value is not None}
    defaults = {"when": ALWAYS, "entry": index == 0, "peak": PEAK, "sigma": SIGMA, "avoid": ()}
    fields: dict[str, Any] = defaults | {key: it for key, it in given.items() if it is not None}
    if missing := [field for field in given if field not in fields]:
        raise document.error(
            place,
            f"needs {', '.join(missing)}: the world {vocabulary.world!r} has no default "
            f"for a state named {node.name!r}",
        )
    fields["targets"] = as_names(fields.pop("target"))
    fields["avoid"] = as_names(fields["avoid"])
    state = State(machine, node.name, **fields)
    if cause := _fault_of_targets(state, spec.instances, vocabulary):
        raise document.error([*place, "target"], cause)
    if cause := _fault_of_avoided(state, vocabulary):
        raise document.error([*place, "avoid"], cause)
    for action in state.actions:
        if action not in vocabulary.actions:
            raise document.error([*place, "actions"], unknown("action", action, vocabulary.actions))
        if state.actions.count(action) > 1:
            raise document.error([*place, "actions"], f"{action!r} is listed twice")
    _check(document, [*place, "when"], state.when, spec, vocabulary)
    return state


def _fault_of_targets(state: State, instances: Instancing, vocabulary: Vocabulary) -> str | None:
    if not state.targets:
        return "the list is empty"
    places = places_in(vocabulary) if instances == "one" else ()
    for target in state.targets:
        tile = vocabulary.tiles.get(target)
        if not tile and target not in places:
            return unknown("tile", target, [*vocabulary.tiles, *places])
        if len(state.targets) > 1 and vocabulary.drives:
            return "a robot that drives takes one target a state"
        if len(state.targets) > 1 and (target in places or target == "unknown"):
            return f"{target} needs a state of its own; only tiles that were seen can be listed"
        if tile and vocabulary.drives and not (tile.sought and instances == "per_thing"):
            return "a robot that drives needs a tile that is 'sought', and 'instances: per_thing'"
        if tile and tile.moves_every and instances != "per_thing":
            return f"{target} moves, so the machine needs 'instances: per_thing'"
    return None


def _fault_of_avoided(state: State, vocabulary: Vocabulary) -> str | None:
    for name in state.avoid:
        if name not in vocabulary.tiles:
            return unknown("tile", name, vocabulary.tiles)
        if vocabulary.drives:
            return "a robot that drives knows only floor and walls, and so can avoid no tile"
        if name in state.targets:
            return f"{name} is also a target"
        if vocabulary.tiles[name].moves_every:
            return f"{name} moves, and only tiles on the map can be avoided"
    return None


def _check(
    document: Document, place: Place, guard: Guard, spec: MachineSpec, vocabulary: Vocabulary
) -> None:
    facts = MISSION_FACTS if spec.instances == "one" else INSTANCE_FACTS
    try:
        check_guard(guard, facts, vocabulary.tiles, [node.name for node in spec.nodes])
    except ValueError as error:
        raise document.error(place, str(error)) from None


def _check_paths(document: Document, machine: Machine) -> None:
    graph, states = machine.graph, machine.states
    goals = set(graph) - set(states)
    if not goals - machine.failures:
        raise document.error(["nodes"], f"no goal: add a node named {GOAL} that is no failure")
    starts = {machine.initial} | {name for name, state in states.items() if state.entry}
    reachable = starts.union(*(nx.descendants(graph, start) for start in starts))
    for index, name in enumerate(graph):
        if name not in reachable:
            raise document.error(["nodes", index], f"{name} is unreachable: no edges lead to it")
        if name in states and not goals & nx.descendants(graph, name):
            raise document.error(["nodes", index], f"the goal is unreachable from {name}")
