"""The topics between a robot and its adapter, and their conversion both ways."""

import array
import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from nav_msgs import msg as nav
from sensor_msgs.msg import BatteryState, LaserScan, PointCloud2, PointField
from std_msgs.msg import Bool, Header
from unique_identifier_msgs.msg import UUID

from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import NO_ID
from pbrms_ros.nodes.wire.conversions import Malformed
from pbrms_ros.nodes.wire.topics import LATCHED, RELIABLE, Topic
from pbrms_ros.readings import GivenMap
from pbrms_ros.robot.pose import Odometry, yaw_of
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection

BASE_FRAME = "base_link"
MAX_DETECTIONS = 1000
MAX_NUMBER = 2**31

SCAN = Topic(LaserScan, "scan", RELIABLE)
ODOMETRY = Topic(nav.Odometry, "odom", RELIABLE)
LOCATION = Topic(geometry.PoseWithCovarianceStamped, "localised_pose", RELIABLE)
DETECTIONS = Topic(PointCloud2, "detections", RELIABLE)
MAP = Topic(nav.OccupancyGrid, "map", LATCHED)
BATTERY = Topic(BatteryState, "battery_state", RELIABLE)
GOAL = Topic(geometry.PoseStamped, "goal_pose", RELIABLE)
NAVIGATE = "navigate_to_pose"  # Nav2's action.
# For the watchdog: whether the base acts on a velocity of ours, and our last goal for Nav2.
DRIVING = Topic(Bool, "driving", RELIABLE)
NAVIGATION_GOAL = Topic(UUID, "navigation_goal", LATCHED)

_COLUMNS = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("tile", "<i4"), ("id", "<i4")])
_DATATYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), PointField.INT8))


def velocity_topic(stamped: bool) -> Topic:
    return Topic(geometry.TwistStamped if stamped else geometry.Twist, "cmd_vel", RELIABLE)


def skill_service(action: str) -> str:
    return f"skills/{action}"


def seconds(stamp: Time) -> float:
    return (stamp.sec * 10**9 + stamp.nanosec) / 1e9


def to_header(time: float, frame: str = BASE_FRAME) -> Header:
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame)


def to_twist(twist: Twist) -> geometry.Twist:
    message = geometry.Twist()
    message.linear.x, message.angular.z = map(float, twist)
    return message


def from_twist(message: geometry.Twist) -> Twist:
    _check_numbers(message.linear.x, message.angular.z)
    return Twist(message.linear.x, message.angular.z)


def to_pose(pose: Pose) -> geometry.Pose:
    message = geometry.Pose()
    message.position.x, message.position.y = float(pose.at.real), float(pose.at.imag)
    message.orientation.z, message.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message


def from_pose(message: geometry.Pose) -> Pose:
    at, yaw = message.position, yaw_of(message.orientation)
    _check_numbers(at.x, at.y, yaw)
    return Pose(complex(at.x, at.y), yaw)


def to_odometry(odometry: Odometry, frame: str) -> nav.Odometry:
    message = nav.Odometry(header=to_header(odometry.stamp, frame), child_frame_id=BASE_FRAME)
    message.pose.pose, message.twist.twist = to_pose(odometry.pose), to_twist(odometry.twist)
    return message


def from_odometry(message: nav.Odometry) -> Odometry:
    pose, twist = from_pose(message.pose.pose), from_twist(message.twist.twist)
    return Odometry(seconds(message.header.stamp), pose, twist)


def to_scan(scan: Scan) -> LaserScan:
    return LaserScan(
        header=to_header(scan.stamp),
        angle_min=scan.angle_min,
        angle_max=scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
        angle_increment=scan.angle_increment,
        time_increment=scan.time_increment,
        range_min=scan.range_min,
        range_max=scan.range_max,
        ranges=array.array("f", scan.ranges.astype(np.float32).tobytes()),
    )


def from_scan(message: LaserScan) -> Scan:
    limits = message.angle_min, message.angle_increment, message.range_min, message.range_max
    ranges = np.frombuffer(message.ranges, np.float32)
    scan = Scan(seconds(message.header.stamp), *limits, ranges, message.time_increment)
    try:
        scan.check()
    except ValueError as error:
        raise Malformed(str(error)) from None
    return scan


def from_map(message: nav.OccupancyGrid) -> GivenMap:
    info = message.info
    try:
        values = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
        given = GivenMap(info.resolution, from_pose(info.origin), values)
        given.check()
    except ValueError as error:
        raise Malformed(str(error)) from None
    return given


def from_battery(message: BatteryState) -> float:
    """The share of a full charge, or NaN or 0 if the driver does not know it."""
    if not message.percentage > 0 and message.capacity > 0:
        return float(message.charge / message.capacity)
    return float(message.percentage)


def to_detections(time: float, detections: list[Detection]) -> PointCloud2:
    points = np.array([(at.real, at.imag, 0, *label) for at, *label in detections], _COLUMNS)
    codes = {kind: code for code, kind in _DATATYPES.items()}
    return PointCloud2(
        header=to_header(time),
        height=1,
        width=len(points),
        fields=[
            PointField(name=name, offset=offset, datatype=codes[kind.str[1:]], count=1)
            for name, (kind, offset, *_) in (_COLUMNS.fields or {}).items()
        ],
        point_step=points.itemsize,
        row_step=points.nbytes,
        data=points.tobytes(),
        is_dense=True,
    )


def from_detections(cloud: PointCloud2) -> list[Detection]:
    """The fields may come in any order and of any type, among others."""
    if not (count := cloud.width * cloud.height):
        return []
    if count > MAX_DETECTIONS:
        raise Malformed(f"more than the limit of {MAX_DETECTIONS} points")
    size = cloud.width * cloud.point_step
    # Many writers leave row_step unset in a cloud of one row.
    row_step = cloud.row_step if cloud.height > 1 else size
    if row_step < size or len(cloud.data) < row_step * cloud.height:
        raise Malformed("less data than its width, height and steps call for")
    fields, order = {it.name: it for it in cloud.fields}, ">" if cloud.is_bigendian else "<"
    try:
        wanted = [fields[name] for name in ("x", "y", "tile", "id")]
        layout: Any = {
            "names": [it.name for it in wanted],
            "formats": [order + _DATATYPES[it.datatype] for it in wanted],
            "offsets": [it.offset for it in wanted],
            "itemsize": cloud.point_step,
        }
        shape, steps = (cloud.height, cloud.width), (row_step, cloud.point_step)
        points = np.ndarray(shape, np.dtype(layout), cloud.data, strides=steps).ravel().tolist()
    except (KeyError, ValueError):
        raise Malformed("its points need the fields x, y, tile and id") from None
    if not cloud.is_dense:
        points = [point for point in points if all(map(math.isfinite, point))]
    _check_numbers(*(number for point in points for number in point))
    return [
        Detection(complex(x, y), int(tile), max(int(label), NO_ID)) for x, y, tile, label in points
    ]


def _check_numbers(*numbers: float) -> None:
    if not all(abs(number) < MAX_NUMBER for number in numbers):
        raise Malformed("a number that is NaN or far too large")
