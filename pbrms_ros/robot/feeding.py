"""Gives a pilot one moment's senses as plain Python values, and checks them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import NO_ID
from pbrms_ros.readings import GivenMap
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection, Senses
from pbrms_ros.specs.vocabulary import Vocabulary

MAX_NUMBER = 1e7


def feed(
    senses: Senses,
    vocabulary: Vocabulary,
    time: float,
    *,
    odom: Sequence[float] | None,
    twist: Sequence[float] | None,
    pose: Sequence[float] | None,
    scan: Any,
    detections: Iterable[Sequence[Any]] | None,
    map: Any = None,
) -> None:
    """None stands for an input that has nothing new. Nothing is taken if anything is wrong."""
    if not math.isfinite(time):
        raise InputError(f"time: should be a number of seconds, not {time}")
    odometry = None
    if odom is not None:
        velocity = Twist() if twist is None else Twist(*_numbers("twist", twist, 2))
        odometry = Odometry(time, _pose("odom", odom), velocity)
    located = None if pose is None else _pose("pose", pose)
    scanned = None if scan is None else _scan(time, scan)
    found = None if detections is None else _detections(detections, vocabulary)
    if map is not None:
        senses.given_map = _map(map)
    if odometry:
        senses.take_odometry(time, odometry)
    if located:
        senses.take_location(time, time, located)
    if found is not None:
        senses.take_detections(time, time, found)
    if scanned:
        senses.take_scan(time, scanned)


def _map(given: Any) -> GivenMap:
    try:
        origin = _pose("origin", given.origin)
        taken = GivenMap(float(given.resolution), origin, np.asarray(given.data).astype(np.int8))
        taken.check()
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"map: {error}") from None
    return taken


def _numbers(name: str, given: Sequence[float], count: int) -> list[float]:
    try:
        numbers = [float(number) for number in given]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != count or not all(abs(number) < MAX_NUMBER for number in numbers):
        raise InputError(f"{name}: should be {count} finite numbers, not {given!r}")
    return numbers


def _pose(name: str, given: Sequence[float]) -> Pose:
    x, y, yaw = _numbers(name, given, 3)
    return Pose(complex(x, y), yaw)


def _scan(time: float, given: Any) -> Scan:
    """`time` is that of its last beam."""
    try:
        ranges = np.asarray(given.ranges, np.float32).ravel()
        limits = given.angle_min, given.angle_increment, given.range_min, given.range_max
        first_stamp = time - max(given.time_increment, 0) * (len(ranges) - 1)
        scan = Scan(first_stamp, *limits, ranges, given.time_increment)
        scan.check()
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"scan: {error}") from None
    return scan


def _detections(given: Iterable[Sequence[Any]], vocabulary: Vocabulary) -> list[Detection]:
    """A detector may know more classes than the mission does."""
    found = []
    for detection in given:
        if len(detection) not in (3, 4):
            raise InputError(f"detections: each should be (x, y, name), not {detection!r}")
        x, y = _numbers("detections", detection[:2], 2)
        if tile := vocabulary.tiles.get(detection[2]):
            label = int(detection[3]) if len(detection) == 4 else NO_ID
            found.append(Detection(complex(x, y), tile.code, label))
    return found
