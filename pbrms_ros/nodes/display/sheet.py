"""Collects markers for rviz. Places and sizes are in cells."""

from collections.abc import Iterable
from typing import NamedTuple

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import Frame
from pbrms_ros.nodes.wire.geometry import point

LEAST_CELL_M = 0.4
ACTIVE = "#ff2d95"
ON_GROUND = "#000000"  # For words.
BESIDE_GROUND = "#e6e6e6"

Spot = tuple[float, float]


class Sheet:
    def __init__(self, frame: Frame, header: Header) -> None:
        self.frame = frame
        self.header = header
        self.scale = max(1, LEAST_CELL_M / frame.cell_size)  # Of sizes, for a fine map.
        self._markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(self, group: str, kind: int, size: float, colour: str) -> Marker:
        red, green, blue = (part / 255 for part in bytes.fromhex(colour[1:]))
        side = float(size * self.scale * self.frame.cell_size)
        marker = Marker(header=self.header, ns=group, id=len(self._markers), type=kind)
        marker.scale = Vector3(x=side, y=side, z=side)
        marker.color = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        self._markers.append(marker)
        return marker

    def shapes(
        self, group: str, kind: int, spots: Iterable[Spot], size: float, colour: str, z: float = 0.5
    ) -> None:
        if points := [point(self.frame, spot, z) for spot in spots]:
            self.add(group, kind, size, colour).points = points

    def text(self, group: str, words: str, spot: Spot, size: float, colour: str) -> None:
        marker = self.add(group, Marker.TEXT_VIEW_FACING, size, colour)
        marker.text = words
        marker.pose.position = point(self.frame, spot, 3 * self.scale)
        marker.scale.x *= 0.4  # The width of a space.

    def message(self) -> MarkerArray:
        return MarkerArray(markers=self._markers)


class Page(NamedTuple):
    """The upright rectangle around the map, however that is turned. It is measured in cells."""

    frame: Frame  # Cell (0, 0) is its top left corner.
    height: float
    width: float

    @classmethod
    def around(cls, controller: Controller) -> "Page":
        grid = controller.belief.grid
        size = controller.frame.cell_size
        rows, columns = grid.seen()
        corners = [
            controller.frame.point(grid.top + row, grid.left + column)
            for row in (rows.start, rows.stop)
            for column in (columns.start, columns.stop)
        ]
        xs, ys = zip(*corners, strict=True)
        frame = Frame(size, min(xs), max(ys))
        return cls(frame, (max(ys) - min(ys)) / size, (max(xs) - min(xs)) / size)
