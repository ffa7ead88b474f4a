"""Finds what is probably a mistake in a reward machine's text file, whatever the world."""

from collections.abc import Iterator
from itertools import product

import networkx as nx

from pbrms_ros.machines.findings import Finding
from pbrms_ros.specs.machine_text import Line, MachineText

_MAX_PROPOSITIONS = 10  # In one state. With more, its transitions are taken to be possible.


def review_text(text: MachineText) -> Iterator[Finding]:
    def warning(line: Line, cause: str) -> Finding:
        return Finding(f"{text.path}:{line.number}: {cause}", fatal=False)

    leaving: dict[int, list[Line]] = {}
    for line in text.lines:
        if line.source not in text.terminal:
            leaving.setdefault(line.source, []).append(line)
        elif line.target != line.source:
            yield warning(line, f"never taken: the state {line.source} is terminal")
    graph = nx.DiGraph()
    graph.add_node(text.initial)
    for lines in leaving.values():
        possible = _possible(lines)
        for line in lines:
            if line not in possible:
                yield warning(line, "never taken: it cannot hold, or an earlier line goes first")
                continue
            graph.add_edge(line.source, line.target)
            if line.target not in text.terminal and line.target not in leaving:
                cause = f"the state {line.target} is not terminal, and no transition leaves it"
                yield warning(line, cause)
    reached = {text.initial, *nx.descendants(graph, text.initial)}
    for state, lines in leaving.items():
        if state not in reached:
            yield warning(lines[0], f"the state {state} is unreachable")
    if text.terminal and not text.terminal & reached:
        yield Finding(f"{text.path}: no terminal state can be reached from {text.initial}")


def _possible(lines: list[Line]) -> set[Line]:
    """Those that are the first to hold for some set of labels."""
    names = sorted(set().union(*(line.formula.propositions for line in lines)))
    if len(names) > _MAX_PROPOSITIONS:
        return set(lines)
    possible = set()
    for truths in product((False, True), repeat=len(names)):
        labels = {name for name, holds in zip(names, truths, strict=True) if holds}
        if first := next((line for line in lines if line.formula.holds(labels)), None):
            possible.add(first)
    return possible
