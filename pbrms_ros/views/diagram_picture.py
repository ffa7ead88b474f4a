"""A diagram as a PNG, SVG or PDF picture. Lengths are in points, and y runs down."""

import io
import textwrap
from itertools import pairwise
from typing import Any

import matplotlib as mpl
import networkx as nx
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from pbrms_ros.views.diagram import FILLS, Diagram, Priority
from pbrms_ros.views.layered import Box, Link, Size, lay_out

_FONT, _LINE, _PAD, _MARGIN, _HEADING = 9, 12, 6, 24, 26
_WRAP = 38  # Characters.
_INK = "#444444"
_ARROW: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 9, "color": _INK, "lw": 0.8}
_MAX_PIXELS = 8000  # Along the longer side.
# Names stay text: no mathtext, no TeX, and real <text> in an SVG.
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}


def picture(diagram: Diagram, file_format: str) -> bytes:
    with mpl.rc_context(_STYLE | {"font.size": _FONT}):
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        left, height = float(_MARGIN), 0.0
        for graph in diagram.graphs:
            wide, high = _draw_graph(axes, graph, left)
            left, height = left + wide + 2 * _MARGIN, max(height, high)
        if diagram.priorities:
            wide, high = _draw_priorities(axes, diagram, left)
            left, height = left + wide + 2 * _MARGIN, max(height, high)
        width, height = left - _MARGIN, height + _HEADING + 2 * _MARGIN
        axes.set(xlim=(0, width), ylim=(height - _HEADING - _MARGIN, -_HEADING - _MARGIN))
        figure.set_size_inches(width / 72, height / 72)
        file = io.BytesIO()
        figure.savefig(
            file, format=file_format, dpi=min(130, 72 * _MAX_PIXELS / max(width, height))
        )
    return file.getvalue()


def _draw_graph(axes: Axes, graph: nx.MultiDiGraph, left: float) -> Size:
    texts = {node: [_wrap(line) for line in lines] for node, lines in graph.nodes(data="lines")}
    edges = [(source, target, _wrap(label)) for source, target, label in graph.edges(data="label")]
    layout = lay_out(
        {node: _size(text[0], text[1:], _PAD) for node, text in texts.items()},
        [Link(source, target, _size([], [label], 1)) for source, target, label in edges],
        left,
    )
    for route, (*_, label) in zip(layout.routes, edges, strict=True):
        axes.add_artist(FancyArrowPatch(path=_curve(route), **_ARROW))
        _write(axes, route[1], [], label, color=_INK, bbox={"fc": "w", "ec": "none", "pad": 0.5})
    for node, box in layout.nodes.items():
        corner, fill = (box.x - box.width / 2, box.y - box.height / 2), graph.nodes[node]["role"]
        style: Any = {"boxstyle": "round,pad=0,rounding_size=5", "ec": _INK, "zorder": 2}
        axes.add_artist(FancyBboxPatch(corner, box.width, box.height, fc=FILLS[fill], **style))
        _write(axes, box, texts[node][0], [line for part in texts[node][1:] for line in part])
    return max(layout.width, _heading(axes, graph.name, left)), layout.height


def _curve(route: list[Box]) -> Path:
    """Runs straight through each row's box, and bends between rows."""
    first, *between, last = route
    looped = first is last

    def port(node: Box, near: Box, aside: float) -> tuple[float, float]:
        reach = node.width / 2 - _PAD
        x = node.x + max(-reach, min(reach, (near.x - node.x) / 3 + aside))
        return x, node.y + (node.height if near.y > node.y else -node.height) / 2

    way = 1 if between[0].y > first.y else -1
    points = [port(first, between[0], -_PAD * looped)]
    for box in between:
        top, bottom = box.y - way * box.height / 2, box.y + way * box.height / 2
        points += (
            [(box.x - _PAD, top), (box.x + _PAD, top)]
            if looped
            else [(box.x, top), (box.x, bottom)]
        )
    points.append(port(last, between[-1], _PAD * looped))
    vertices = points[:1]
    for (x0, y0), (x1, y1) in pairwise(points):
        vertices += [(x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2), (x1, y1)]
    # A straight last stretch points the arrowhead.
    x, y = vertices.pop()
    vertices += [(x, y - (-4 if looped else 4 * way)), (x, y)]
    return Path(vertices, [Path.MOVETO, *[Path.CURVE4] * (len(vertices) - 2), Path.LINETO])


def _draw_priorities(axes: Axes, diagram: Diagram, left: float) -> Size:
    x = left
    for column in range(len(Priority._fields)):
        cells = [" ".join(row[column].split()) for row in diagram.priorities]
        for index, cell in enumerate(cells):
            axes.text(x, (index + 0.5) * (_LINE + 3), cell, va="center")
        x += max(map(_width, cells)) + _LINE
    heading = _heading(axes, f"{diagram.title}: priorities", left)
    return max(x - left - _LINE, heading), len(diagram.priorities) * (_LINE + 3)


def _heading(axes: Axes, text: str, left: float) -> float:
    text = " ".join(text.split())
    axes.text(left, -_HEADING, text, va="top", weight="bold", size=_FONT * 1.25)
    return 1.25 * _width(text, "bold")


def _write(axes: Axes, box: Box, bold: list[str], plain: list[str], **style: Any) -> None:
    top = box.y - _LINE * (len(bold) + len(plain) - 1) / 2
    for index, line in enumerate(bold + plain):
        weight = "bold" if index < len(bold) else "normal"
        axes.text(
            box.x, top + index * _LINE, line, ha="center", va="center", weight=weight, **style
        )


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(text, _WRAP, max_lines=12, break_on_hyphens=False) or [""]


def _size(bold: list[str], parts: list[list[str]], pad: float) -> Size:
    widths = [_width(line, "bold") for line in bold]
    widths += [_width(line) for part in parts for line in part]
    return max(widths) + 2 * pad, _LINE * len(widths) + pad


def _width(text: str, weight: str = "normal") -> float:
    font = FontProperties(size=_FONT, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
