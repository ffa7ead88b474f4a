"""Lays a graph out in rows from the top, with room for each edge's label (Sugiyama's method)."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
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


@dataclass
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


def lay_out(sizes: Mapping[Hashable, Size], links: Sequence[Link]) -> Layout:
    """Nodes get the even rows. An edge has a box in each row that it crosses."""
    depth = _depths(list(sizes), links)
    nodes = {node: Box(*size) for node, size in sizes.items()}
    rows: list[list[Box]] = [[] for _ in range(max(depth.values()) + 2)]
    for node, box in nodes.items():
        rows[depth[node]].append(box)
    routes, neighbours = [], {id(box): list[Box]() for box in nodes.values()}
    for source, target, label in links:
        start, end = depth[source], depth[target]
        way = -1 if end < start else 1
        crossed = range(start + way, end if source != target else start + 2, way)
        between = [Box(*label), *(Box() for _ in crossed[1:])]
        for level, box in zip(crossed, between, strict=True):
            rows[level].append(box)
        routes.append([nodes[source], *between, nodes[target]])
        for one, other in nx.utils.pairwise(routes[-1]):
            neighbours.setdefault(id(one), []).append(other)
            neighbours.setdefault(id(other), []).append(one)

    rows, top = [row for row in rows if row], 0.0
    for row in rows:
        _spread(row, [0.0] * len(row))
        height = max(box.height for box in row)
        for box in row:
            box.y, box.height = top + height / 2, box.height or height
        top += height + GAP_Y
    for sweep in range(_SWEEPS):
        way = -1 if sweep % 2 else 1
        for row in rows[::way]:
            # Early sweeps follow the row before, to undo crossings. Late ones balance both sides.
            settling = sweep >= _SWEEPS // 2
            pulls = [
                [n.x for n in neighbours[id(box)] if settling or (box.y - n.y) * way > 0] or [box.x]
                for box in row
            ]
            wishes, row[:] = _sorted_by([fmean(pull) for pull in pulls], row)
            _spread(row, wishes)
    boxes = [box for row in rows for box in row]
    left = min(box.x - box.width / 2 for box in boxes)
    for box in boxes:
        box.x -= left
    return Layout(nodes, routes, max(box.x + box.width / 2 for box in boxes), top - GAP_Y)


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


def _sorted_by(wishes: list[float], row: list[Box]) -> tuple[list[float], list[Box]]:
    order = np.argsort(wishes, kind="stable")
    return [wishes[index] for index in order], [row[index] for index in order]


def _spread(row: list[Box], wishes: list[float]) -> None:
    """Puts the boxes near where they wish to be, in order and apart."""
    widths = np.array([box.width + GAP_X for box in row])
    packed = widths.cumsum() - widths / 2
    slack = wishes - packed
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    for box, x in zip(row, packed + slack, strict=True):
        box.x = float(x)
