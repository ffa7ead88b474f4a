"""Draws a mission report on the map, with axes in metres."""

import io
import warnings
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from pbrms_ros.text import one_line
from pbrms_ros.views.report_scene import Ground, Mark, MarkKind, Point, Scene

NEVER_SEEN = "#c9ccd1"
FREE = "#ffffff"
NOT_SEARCHED = "#ffe9a8"
BLOCKED = "#30343a"
PATH = "#3b7dd8"
# Each kind has its own shape too, for those who cannot tell red from green.
MARKERS: dict[MarkKind, tuple[str, str]] = {
    "exit": ("s", "#a855f7"),
    "locked": ("D", "#f08c00"),
    "not passed": ("D", "#f08c00"),
    "helped": ("o", "#1a9641"),
    "not helped": ("X", "#d7191c"),
}
MAX_LABELS = 30  # Of one kind. More would hide the map.
MAP_INCHES = 8


def draw_report(scene: Scene, file_format: str = "png") -> bytes:
    """`file_format` is png, svg or pdf."""
    figure = Figure(layout="constrained")
    axes = figure.add_subplot()
    swatches = _draw_ground(axes, scene.ground)
    _draw_path(axes, scene.path)
    _draw_marks(axes, scene.marks)
    axes.set(xlabel="x (m)", ylabel="y (m)", facecolor=NEVER_SEEN, aspect="equal")
    axes.autoscale_view()
    figure.suptitle(one_line(scene.title), fontsize=10, parse_math=False)
    handles = swatches + axes.get_legend_handles_labels()[0]
    figure.legend(handles=handles, loc="outside lower center", ncols=5, frameon=False)
    figure.set_size_inches(
        MAP_INCHES + 1, MAP_INCHES * np.clip(axes.get_data_ratio(), 0.3, 1) + 1.5
    )
    picture = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format=file_format, dpi=150)
    return picture.getvalue()


def _draw_ground(axes: Axes, ground: Ground) -> list[Patch]:
    """Returns the legend's entries for it."""
    layers = [("never seen", NEVER_SEEN, np.ones_like(ground.free))]
    if ground.searched is None:
        layers.append(("free", FREE, ground.free))
    else:
        layers.append(("not searched", NOT_SEARCHED, ground.free))
        layers.append(("searched", FREE, ground.free & ground.searched))
    layers.append(("blocked", BLOCKED, ground.blocked))
    if ground.free.size:
        colours = np.zeros((*ground.free.shape, 3), np.float32)
        for _, colour, where in layers:
            colours[where] = to_rgb(colour)
        frame = ground.frame
        to_metres = Affine2D().scale(frame.cell_size, -frame.cell_size)
        to_metres.rotate(frame.yaw).translate(frame.x, frame.y)
        height, width = ground.free.shape
        edges = (-0.5, width - 0.5, height - 0.5, -0.5)
        image = AxesImage(axes, origin="upper", extent=edges, interpolation="nearest")
        image.set_data(colours)
        image.set_transform(to_metres + axes.transData)
        axes.add_image(image)
        corners = [(column, row) for column in (-1, width) for row in (-1, height)]
        axes.update_datalim(to_metres.transform(corners))
    return [Patch(facecolor=colour, edgecolor=BLOCKED, label=name) for name, colour, _ in layers]


def _draw_path(axes: Axes, path: Sequence[Point]) -> None:
    if not len(path):
        return
    axes.plot(*np.transpose(path), color=PATH, linewidth=0.8, label="path")
    axes.plot(*path[-1], "^", color=PATH, markeredgecolor=FREE, markersize=8, label="robot")


def _draw_marks(axes: Axes, marks: Sequence[Mark]) -> None:
    for kind, (shape, colour) in MARKERS.items():
        chosen = [mark for mark in marks if mark.kind == kind]
        if not chosen:
            continue
        x, y = np.transpose([mark.point for mark in chosen])
        axes.plot(x, y, shape, color=colour, markeredgecolor=FREE, markersize=9, label=kind)
        if len(chosen) > MAX_LABELS:
            continue
        for mark in chosen:
            axes.annotate(
                one_line(mark.label),
                mark.point,
                xytext=(6, 5),
                textcoords="offset points",
                fontsize=7,
                parse_math=False,
                in_layout=False,
                bbox={"facecolor": FREE, "alpha": 0.8, "linewidth": 0, "pad": 1},
            )
