"""What a diagram of machines, a mission or a plan shows, whichever way it is then drawn."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import networkx as nx

from pbrms_ros.machines.machine import Machine
from pbrms_ros.machines.mission import Mission, Rank
from pbrms_ros.machines.reward_machine import RewardMachine
from pbrms_ros.specs.guards import ALWAYS

Role = Literal["entry", "state", "goal", "failure", "choice", "forced"]

FILLS: dict[Role, str] = {
    "entry": "#cfe3fb",
    "state": "#ffffff",
    "goal": "#cdeccd",
    "failure": "#f8d0cc",
    "choice": "#ffe0a3",
    "forced": "#ececec",
}
_COPIES = {"one": "", "per_id": " (one per id)", "per_thing": " (one per thing)"}


class Priority(NamedTuple):
    value: str
    state: str
    condition: str


@dataclass(frozen=True)
class Diagram:
    """A graph has a `name`. Its nodes have `lines` and a `role`, and its edges a `label`."""

    title: str
    graphs: tuple[nx.MultiDiGraph, ...]
    priorities: tuple[Priority, ...] = ()


def machine_diagram(machine: Machine) -> Diagram:
    return Diagram(machine.name, (_machine_graph(machine, ()),))


def reward_machine_diagram(machine: RewardMachine) -> Diagram:
    """Each edge has its condition and its reward, as the field draws them."""
    graph = nx.MultiDiGraph(name=machine.name)
    for state in machine.transitions:
        graph.add_node(state, lines=[state], role="entry" if state == machine.initial else "state")
    for state, transitions in machine.transitions.items():
        for each in transitions:
            if each.succeeds or each.target not in graph:
                role = "goal" if each.succeeds else "failure"
                graph.add_node(each.target, lines=[each.target], role=role)
            reward = each.reward if isinstance(each.reward, str) else f"{each.reward:g}"
            graph.add_edge(state, each.target, label=f"{each.condition}, {reward}")
    return Diagram(machine.name, (graph,))


def mission_diagram(mission: Mission) -> Diagram:
    graphs = [_machine_graph(machine, mission.ranks) for machine in mission.machines.values()]
    return Diagram(mission.name, tuple(graphs), tuple(map(_priority, mission.ranks)))


def plan_diagram(plan_graph: nx.MultiDiGraph) -> Diagram:
    """Takes a plan's graph, or that of its SNMDP."""
    graph = plan_graph.copy()
    for _, node in graph.nodes(data=True):
        if node["kind"] == "state":
            role = "goal" if node["final"] else "entry" if node["initial"] else "state"
        else:
            role = "choice" if node["choice"] else "forced"
        node.update(lines=[node["label"]], role=role)
    return Diagram(graph.name, (graph,))


def _machine_graph(machine: Machine, ranks: tuple[Rank, ...]) -> nx.MultiDiGraph:
    graph = nx.MultiDiGraph(name=machine.name + _COPIES[machine.instances])
    for name in machine.graph:
        if (state := machine.states.get(name)) is None:
            graph.add_node(
                name, lines=[name], role="failure" if name in machine.failures else "goal"
            )
            continue
        lines = [name, f"{state.primitive} → {' or '.join(state.targets)}"]
        lines += [f"avoid {', '.join(state.avoid)}"] if state.avoid else []
        lines += [f"when {state.when}"] if state.when != ALWAYS else []
        if priorities := [f"{rank.priority:g}" for rank in ranks if rank.state == state.key]:
            lines.append(f"priority {', '.join(priorities)}")
        graph.add_node(name, lines=lines, role="entry" if state.entry else "state")
    for source, target, when in machine.graph.edges(data="when"):
        graph.add_edge(source, target, label=str(when))
    return graph


def _priority(rank: Rank) -> Priority:
    conditions = [f"within {rank.within}"] if rank.within else []
    conditions += [f"when {rank.when}"] if rank.when != ALWAYS else []
    return Priority(f"{rank.priority:g}", rank.state, ", ".join(conditions))
