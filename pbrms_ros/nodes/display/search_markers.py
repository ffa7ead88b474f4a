"""Markers for a robot's search: the searched ground, the people, the robot and its target."""

import cmath
import math
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import numpy as np
from geometry_msgs.msg import Pose
from numpy.typing import NDArray
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from pbrms_ros.control.controller import Controller
from pbrms_ros.nodes.display.sheet import ACTIVE, BESIDE_GROUND, ON_GROUND, Page, Sheet, Spot
from pbrms_ros.nodes.wire.geometry import robot_pose
from pbrms_ros.views.report_scene import believed_ground

# Importing it compiles a robot's kernels, which other missions should not wait for.
if TYPE_CHECKING:
    from pbrms_ros.belief.metric.belief import MetricBelief

SEARCHED = "#8fd99f"
UNSEARCHED = "#ffe14d"
PEOPLE = {"waiting": "#e00000", "helped": "#1555e0", "marked": "#1555e0", "given up": "#ff8000"}
PLATE = "#ffffff"
LABEL_SIZE = 1.3
LETTER_WIDTH = 0.48  # Of its height.
MAX_STRIPES = 2000  # Of one colour. A larger map is drawn more coarsely.


def ground(controller: Controller, header: Header) -> MarkerArray:
    """The floor in two colours, as stripes along the rows, which are far fewer than its cells."""
    believed = believed_ground(controller)
    assert believed.searched is not None
    sheet = Sheet(believed.frame, header)
    sheet.scale = 1
    for group, colour, cells in (
        ("searched", SEARCHED, believed.free & believed.searched),
        ("unsearched", UNSEARCHED, believed.free & ~believed.searched),
    ):
        stride = 1
        while len(ends := _stripes(cells, stride)) > 2 * MAX_STRIPES:
            stride += 1
        sheet.shapes(group, Marker.LINE_LIST, ends, stride, colour, z=0.2)
    return sheet.message()


def things(controller: Controller, header: Header) -> MarkerArray:
    belief = _belief(controller)
    assert controller.choice and controller.state
    sheet = Sheet(controller.frame, header)
    sheet.shapes("home", Marker.POINTS, [(0, 0)], 0.6, ON_GROUND)
    _label(sheet, "home", (0, 0), -6)
    for name, fate, spot in _people(controller):
        sheet.shapes("people", Marker.SPHERE_LIST, [spot], 1.8, PEOPLE[fate], z=1)
        _label(sheet, f"{name}: {fate}", spot, 8)

    row, column = controller.choice.target.cell
    ring = [cmath.rect(5, math.tau * part / 24) for part in range(25)]
    spots = [(row + it.imag, column + it.real) for it in ring]
    sheet.shapes("target", Marker.LINE_STRIP, spots, 0.3, ACTIVE, z=2)
    sheet.shapes("target", Marker.LINE_STRIP, [belief.place, (row, column)], 0.12, ACTIVE, z=2)
    _label(sheet, f"target of {controller.state.name}", (row, column), -10)

    sheet.shapes("robot", Marker.SPHERE_LIST, [belief.place], 1.4, ACTIVE, z=3)
    arrow = sheet.add("robot", Marker.ARROW, 0.5, ACTIVE)
    arrow.pose = pose_of(controller)
    arrow.pose.position.z = 3 * controller.frame.cell_size
    arrow.scale.x *= 5
    _caption(controller, sheet)
    return sheet.message()


def pose_of(controller: Controller) -> Pose:
    return robot_pose(controller.frame, _belief(controller).pose)


def _belief(controller: Controller) -> "MetricBelief":
    return cast("MetricBelief", controller.belief)


def _label(sheet: Sheet, words: str, spot: Spot, cells_above: float) -> None:
    """Upright on a white plate, so that it can be read over a wall too."""
    right = cmath.rect(1, sheet.frame.yaw)  # As column + i * row.
    middle = complex(spot[1], spot[0]) - 1j * right * cells_above
    half = right * sheet.scale * LABEL_SIZE * (LETTER_WIDTH * len(words) + 0.6) / 2
    ends = [(end.imag, end.real) for end in (middle - half, middle + half)]
    sheet.shapes("labels", Marker.LINE_LIST, ends, 1.2 * LABEL_SIZE, PLATE, z=0.8)
    sheet.text("labels", words, (middle.imag, middle.real), LABEL_SIZE, ON_GROUND)


def _caption(controller: Controller, sheet: Sheet) -> None:
    """The active task and the count of people above the map, and the colours' meaning below."""
    assert controller.state
    page = Page.around(controller)
    sheet.frame = page.frame
    middle = page.width / 2
    fates = Counter(fate for _, fate, _ in _people(controller))
    counts = [f"{fates.total()} found", *(f"{n} {fate}" for fate, n in sorted(fates.items()))]
    sheet.text("caption", controller.state.key, (-22, middle), 3, ACTIVE)
    sheet.text("caption", ", ".join(counts), (-8, middle), 2, BESIDE_GROUND)
    sheet.text("caption", "searched", (page.height + 8, middle - 28), 2, SEARCHED)
    sheet.text("caption", "not yet searched", (page.height + 8, middle + 22), 2, UNSEARCHED)


def _people(controller: Controller) -> Iterator[tuple[str, str, Spot]]:
    """The name, fate and place of each, as the report has them."""
    belief = _belief(controller)
    size = controller.frame.cell_size
    for instance in belief.instances.all.values():
        person = belief.person(instance.name)
        if person.confirmed:
            done = "helped" if belief.body.has_skills else "marked"
            fate = {None: "waiting", True: done, False: "given up"}[instance.succeeded]
            at = person.at if person.met_at is None else person.met_at
            yield instance.name, fate, (-at.imag / size, at.real / size)


def _stripes(cells: NDArray[np.bool_], stride: int) -> list[Spot]:
    """The two ends of each run of cells, from every `stride`th row and column."""
    sampled = cells[::stride, ::stride]
    rows, edges = np.nonzero(np.diff(sampled, axis=1, prepend=False, append=False))
    return list(zip((rows * stride).tolist(), ((edges - 0.5) * stride).tolist(), strict=True))
