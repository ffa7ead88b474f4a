"""Cells as poses and grids in metres (REP 103). Rows run down, and the map's y runs up."""

import array
import math
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, TransformStamped, Vector3
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray
from std_msgs.msg import Header

from pbrms_ros import geometry
from pbrms_ros.grids.grid import Grid
from pbrms_ros.messages import Frame


def point(frame: Frame, cell: tuple[float, float], z: float = 0.0) -> Point:
    """`z` is in cells too."""
    x, y = frame.point(*cell)
    return Point(x=float(x), y=float(y), z=float(z * frame.cell_size))


def pose(frame: Frame, cell: tuple[float, float], heading: int | None = None) -> Pose:
    """With no heading it faces the way that columns run."""
    yaw = frame.yaw + (0 if heading is None else (1 - heading) * math.pi / 2)
    return Pose(position=point(frame, cell), orientation=_turned(yaw))


def robot_pose(frame: Frame, own: geometry.Pose) -> Pose:
    """`own` is in metres from the centre of cell (0, 0), with x along the columns."""
    cell = -own.at.imag / frame.cell_size, own.at.real / frame.cell_size
    return Pose(position=point(frame, cell), orientation=_turned(frame.yaw + own.yaw))


def _turned(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def transform(stamped: PoseStamped, child: str) -> TransformStamped:
    at, link = stamped.pose.position, TransformStamped(header=stamped.header, child_frame_id=child)
    link.transform.translation = Vector3(x=at.x, y=at.y, z=at.z)
    link.transform.rotation = stamped.pose.orientation
    return link


def occupancy(
    values: NDArray[Any], grid: Grid, part: tuple[slice, slice], frame: Frame, header: Header
) -> OccupancyGrid:
    """`values` cover that part of the grid, and run from 0 to 100, or are -1."""
    message = OccupancyGrid(header=header)
    info, (rows, columns) = message.info, part
    info.map_load_time, info.resolution = header.stamp, float(frame.cell_size)
    info.height, info.width = values.shape
    info.origin = pose(frame, (grid.top + rows.stop - 0.5, grid.left + columns.start - 0.5))
    message.data = array.array("b", values[::-1].astype(np.int8).tobytes())
    return message
