"""A plan and its derived SNMDP as NetworkX graphs. Every node and edge has a `label`."""

import ast
import math
from collections.abc import Iterable
from itertools import product
from operator import itemgetter
from typing import Any

import networkx as nx

from pbrms_ros.plans.choices import ChoicePoint, constituent
from pbrms_ros.plans.schema import Plan, Transition
from pbrms_ros.specs.guards import ALWAYS, Fact, Guard, Reader

MAX_CASES = 1024  # Truth-table rows that we try for one state and event.
MAX_CONSTITUENTS = 15


def plan_graph(plan: Plan) -> nx.MultiDiGraph:
    """Nodes are state names, with `actions`, `initial` and `final`."""
    graph = _states(plan)
    for name, state in plan.states.items():
        for each in state.transitions:
            label = each.event + (f" [{each.when}]" if each.when != ALWAYS else "")
            label += f" priority {each.priority}" if each.priority else ""
            graph.add_edge(name, each.to, label=label)
    return graph


def snmdp_graph(plan: Plan, met: Iterable[ChoicePoint] = ()) -> nx.MultiDiGraph:
    """The decision process: events lead from states to constituents, and choices lead on.

    A node's `kind` is "state", "constituent" (the node is a ChoicePoint) or "unmet". Where there
    are too many constituents to list, those in `met` are drawn, and one "unmet" node stands for
    all the others.
    """
    graph, met = _states(plan), list(met)
    for name, state in plan.states.items():
        for event, group in state.by_event().items():
            outcomes = _outcomes(name, group)
            if outcomes is None:
                outcomes = [point for point in met if point[:2] == (name, event)]
                targets = tuple(dict.fromkeys(each.to for each in group))
                outcomes.append(ChoicePoint(name, event, (), targets))
                outcomes += [] if any(each.when == ALWAYS for each in group) else [None]
            for point in outcomes:
                graph.add_edge(name, point or name, label=event)
                if point:
                    kind = "constituent" if point.guards else "unmet"
                    label = " & ".join(point.guards) or "others, made when met"
                    graph.add_node(point, label=label, kind=kind, choice=len(point.options) > 1)
                    for option in point.options:
                        graph.add_edge(point, option, label=graph.nodes[option]["actions"])
    return graph


def _states(plan: Plan) -> nx.MultiDiGraph:
    graph = nx.MultiDiGraph(name=plan.name)
    for name, state in plan.states.items():
        actions = ", ".join(map(str, state.actions)) or "noaction"
        graph.add_node(
            name,
            label=name if actions == name or not state.actions else f"{name}: {actions}",
            kind="state",
            actions=actions,
            initial=name == plan.initial,
            final=name in plan.final,
        )
    return graph


def _outcomes(state: str, group: list[Transition]) -> list[ChoicePoint | None] | None:
    """Each constituent that can occur, with None for "no guard holds". None if too many."""
    values: dict[Fact | Guard, set[float]] = {}
    tests: dict[Guard, Reader[Any]] = {}
    for guard in dict.fromkeys(each.when for each in group):
        numbers = _thresholds(guard)
        if numbers is None:
            values[guard], tests[guard] = {0, 1}, itemgetter(guard)
            continue
        near = {math.nextafter(n, to) for n in numbers for to in (-math.inf, n, math.inf)}
        for fact in sorted(guard.facts, key=str):
            values.setdefault(fact, {0, 1}).update(near)
        tests[guard] = guard.bind(itemgetter)
    if math.prod(map(len, values.values())) > MAX_CASES:
        return None
    ordered = [tests[each.when] for each in group]
    found: dict[ChoicePoint | None, None] = {}
    for row in product(*map(sorted, values.values())):
        case = dict(zip(values, row, strict=True))
        enabled = [each for each, test in zip(group, ordered, strict=True) if test(case)]
        found[constituent(state, enabled) if enabled else None] = None
        if len(found) > MAX_CONSTITUENTS + 1:
            return None
    return list(found)


def _thresholds(guard: Guard) -> list[float] | None:
    """The numbers at which a guard can flip. None if it relates facts to one another."""
    numbers = []
    for node in ast.walk(guard.tree):
        if isinstance(node, ast.BinOp | ast.USub):
            return None
        if isinstance(node, ast.Compare):
            terms = [node.left, *node.comparators]
            constants = [term.value for term in terms if isinstance(term, ast.Constant)]
            if len(constants) < len(terms) - 1:
                return None
            numbers += [float(n) for n in constants if isinstance(n, int | float) and n < 1e300]
    return numbers
