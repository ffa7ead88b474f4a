"""Reads and writes the kinds of message in which detectors tell what they see."""

import math
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import Pose, PoseArray
from numpy.typing import NDArray
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from pbrms_ros.messages import NO_ID
from pbrms_ros.nodes.wire.conversions import Malformed
from pbrms_ros.nodes.wire.robot_messages import MAX_DETECTIONS, MAX_NUMBER, from_detections
from pbrms_ros.nodes.wire.topics import RELIABLE, Topic
from pbrms_ros.specs.vocabulary import Vocabulary

NAME = "detections"
TYPES = (
    "vision_msgs/msg/Detection3DArray",
    "geometry_msgs/msg/PoseArray",
    "sensor_msgs/msg/PointCloud2",
)
PERSON = "person"


class Label(NamedTuple):
    tile: int
    id: int = NO_ID


class Look(NamedTuple):
    frame: str
    points: NDArray[np.float64]  # Rows of x, y and z.
    labels: list[Label]
    doubt: str = ""  # Why people may have been left out.


def topic_for(type_name: str) -> Topic | None:
    """None for another type, or one whose package is missing."""
    if type_name not in TYPES:
        return None
    package, _, kind = type_name.split("/")
    try:
        return Topic(getattr(import_module(f"{package}.msg"), kind), NAME, RELIABLE)
    except ModuleNotFoundError:
        return None


def is_cloud(message: Any) -> bool:
    return isinstance(message, PointCloud2)


def to_pose_array(header: Header, people: Sequence[complex]) -> PoseArray:
    poses = [Pose() for _ in people]
    for pose, at in zip(poses, people, strict=True):
        pose.position.x = at.real
        pose.position.y = at.imag
    return PoseArray(header=header, poses=poses)


class Reader:
    def __init__(self, vocabulary: Vocabulary, person_classes: str, min_score: float) -> None:
        self._min_score = min_score
        self._codes = {name.lower(): tile.code for name, tile in vocabulary.tiles.items()}
        self._person = self._codes.pop(PERSON, None)
        classes = [name.strip().lower() for name in person_classes.split(",")]
        self._knows_numbers = any(name.isdecimal() for name in classes)
        if self._person is not None:
            self._codes |= dict.fromkeys(classes, self._person)

    def read(self, message: Any) -> Look:
        frame = message.header.frame_id
        if is_cloud(message):
            things = from_detections(message)
            points = [(it.at.real, it.at.imag, 0.0) for it in things]
            return _look(frame, points, [Label(it.tile, it.id) for it in things])
        if isinstance(message, PoseArray):
            if self._person is None:
                return _look(frame, [], [])
            points = [_xyz(pose.position) for pose in message.poses]
            return _look(frame, points, [Label(self._person)] * len(points))
        return self._read_vision(message)

    def _read_vision(self, message: Any) -> Look:
        frame = message.header.frame_id
        points, labels = [], []
        doubt = ""
        for detection in message.detections:
            best = max(detection.results, key=lambda it: it.hypothesis.score, default=None)
            # A detector that gives no scores leaves them at 0.
            if best is None or 0 < best.hypothesis.score < self._min_score:
                continue
            name = best.hypothesis.class_id.strip().lower()
            if name in self._codes:
                points.append(_position(detection, best))
                labels.append(self._label(self._codes[name], detection.id))
                frame = frame or detection.header.frame_id
            elif name.isdecimal() and not self._knows_numbers:
                doubt = "the detector numbers its classes; give a person's number as person_classes"
        return _look(frame, points, labels)._replace(doubt=doubt)

    def _label(self, tile: int, name: str) -> Label:
        """An id links a key to its door. A person's is only their tracker's."""
        links = tile != self._person and name.isdecimal() and len(name) < 10
        return Label(tile, int(name) if links else NO_ID)


def _position(detection: Any, result: Any) -> tuple[float, float, float]:
    """Some drivers put the place in the result's pose, and a box in pixels in `bbox`."""
    posed = _xyz(result.pose.pose.position)
    return posed if any(posed) else _xyz(detection.bbox.center.position)


def _xyz(point: Any) -> tuple[float, float, float]:
    return point.x, point.y, point.z


def _look(frame: str, points: Sequence[Sequence[float]], labels: list[Label]) -> Look:
    if len(points) > MAX_DETECTIONS:
        raise Malformed(f"more than the limit of {MAX_DETECTIONS} detections")
    # Where a depth camera has no range for a detection, it gives NaN.
    kept = [i for i, it in enumerate(points) if not any(map(math.isnan, it))]
    placed = np.array([points[i] for i in kept], float).reshape(-1, 3)
    if not (np.abs(placed) < MAX_NUMBER).all():
        raise Malformed("a number that is far too large")
    return Look(frame, placed, [labels[i] for i in kept])
