"""Frame.point and Frame.cell for many points at once. A place on the grid is row + i column."""

from pbrms_ros.geometry import Points, Pose
from pbrms_ros.messages import HEADINGS, Cell, Frame


def to_cells(frame: Frame, points: Points) -> Points:
    return _origin(frame).inward(points) * (1j / frame.cell_size)


def to_metres(frame: Frame, places: Points) -> Points:
    return _origin(frame).outward(places * (frame.cell_size / 1j))


def centre(frame: Frame, cell: Cell) -> complex:
    return complex(*frame.point(*cell))


def cell_of(frame: Frame, point: complex) -> Cell:
    return frame.cell(point.real, point.imag)


def beside(cell: Cell) -> list[Cell]:
    return [(cell[0] + down, cell[1] + right) for down, right in HEADINGS]


def _origin(frame: Frame) -> Pose:
    return Pose(complex(frame.x, frame.y), frame.yaw)
