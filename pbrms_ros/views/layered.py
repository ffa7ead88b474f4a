"""Lays a graph out in rows from the top, with room for each edge's label (Sugiyama's method).

NetworkX's layouts know no sizes or labels, and Graphviz is a program that pip cannot install.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import networkx as nx
import numpy as np

Size = tuple[float, float]
GAP_X, GAP_Y = 12.0, 15.0
_SWEEPS = 12


class Link(NamedTuple):
    source: Hashable
    target: Hashable
    label: Size


@dataclass(eq=False)
class Box:
    """A node, a label, or a point that a long edge passes. `x` and `y` are its centre."""

    width: float = 0.0
    height: float = 0.0
    x: float = 0.0
    y: float = 0.0


@dataclass(frozen=True)
class Layout:
    nodes: dict[Hashable, Box]
    routes: list[list[Box]]  # Each link's boxes from source to target. The second is its label.
    width: float
    height: float


def lay_out(sizes: Mapping[Hashable, Size], links: Sequence[Link], left: float = 0.0) -> Layout:
    """Nodes get the even rows. An edge has a box in each row that it crosses."""
    depth = _depths(list(sizes), links)
    nodes = {node: Box(*size) for node, size in sizes.items()}
    rows: list[list[Box]] = [[] for _ in range(max(depth.values()) + 2)]
    for node, box in nodes.items():
        rows[depth[node]].append(box)
    routes = []
    for source, target, label in links:
        start, end = depth[source], depth[target]
        way = -1 if end < start else 1
        crossed = range(start + way, end if source != target else start + 2, way)
        between = [Box(*label), *(Box() for _ in crossed[1:])]
        for level, box in zip(crossed, between, strict=True):
            rows[level].append(box)
        routes.append([nodes[source], *between, nodes[target]])

    rows = [row for row in rows if row]
    height = _stack(rows)
    _untangle(rows, routes)
    boxes = [box for row in rows for box in row]
    shift = left - min(box.x - box.width / 2 for box in boxes)
    for box in boxes:
        box.x += shift
    return Layout(nodes, routes, max(box.x + box.width / 2 for box in boxes) - left, height)


def _stack(rows: list[list[Box]]) -> float:
    """Puts each row below the last, and returns the height of them all."""
    top = 0.0
    for row in rows:
        _spread(row, [0.0] * len(row))
        height = max(box.height for box in row)
        for box in row:
            box.y, box.height = top + height / 2, box.height or height
        top += height + GAP_Y
    return top - GAP_Y


def _untangle(rows: list[list[Box]], routes: list[list[Box]]) -> None:
    """Moves each box toward those that it is joined to, going down and up the rows in turn."""
    neighbours = defaultdict(list)
    for one, other in (pair for route in routes for pair in pairwise(route)):
        neighbours[one].append(other)
        neighbours[other].append(one)
    for sweep in range(_SWEEPS):
        # Early sweeps follow the row before, to undo crossings. Late ones balance both sides.
        way, settling = -1 if sweep % 2 else 1, sweep >= _SWEEPS // 2
        for row in rows[::way]:
            wishes = {}
            for box in row:
                pulls = [n.x for n in neighbours[box] if settling or (box.y - n.y) * way > 0]
                wishes[box] = fmean(pulls or [box.x])
            row.sort(key=wishes.__getitem__)
            _spread(row, sorted(wishes.values()))


def _depths(nodes: list[Hashable], links: Sequence[Link]) -> dict[Hashable, int]:
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(link[:2] for link in links)
    # In this order only the edges that close a cycle point backwards.
    depth: dict[Hashable, int] = {}
    for node in reversed(list(nx.dfs_postorder_nodes(graph))):
        above = [depth[other] for other in nx.all_neighbors(graph, node) if other in depth]
        depth[node] = max(above, default=-2) + 2
    return depth


def _spread(row: list[Box], wishes: list[float]) -> None:
    """Puts the boxes near where they wish to be, in order and apart."""
    widths = np.array([box.width + GAP_X for box in row])
    packed = widths.cumsum() - widths / 2
    slack = wishes - packed
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    for box, x in zip(row, packed + slack, strict=True):
        box.x = float(x)
