"""The message in which Gazebo's detector tells what it sees."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import Point

from pbrms_ros.gazebo.settings import CAMERA_AHEAD_M, CAMERA_FRAME, CAMERA_HEIGHT_M
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire.detections import PERSON, to_pose_array
from pbrms_ros.robot.senses import Detection

CHEST_HEIGHT_M = 1.2
SCORE = 0.9

Writer = Callable[[float, list[Detection]], Any]  # From the time and the detections.


def writer_for(only_people: bool, use_tf: bool) -> Writer:
    """As a camera's detector has it if TF can place the camera, or else as a leg detector has."""
    if not only_people:
        return wire.to_detections
    return _to_vision if use_tf and find_spec("vision_msgs") else _to_poses


def _to_poses(time: float, people: list[Detection]) -> Any:
    return to_pose_array(wire.to_header(time), [person.at for person in people])


def _to_vision(time: float, people: list[Detection]) -> Any:
    from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

    message = Detection3DArray(header=wire.to_header(time, CAMERA_FRAME))
    for person in people:
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id = PERSON
        result.hypothesis.score = SCORE
        result.pose.pose.position = Point(
            x=-person.at.imag, y=CAMERA_HEIGHT_M - CHEST_HEIGHT_M, z=person.at.real - CAMERA_AHEAD_M
        )
        detection = Detection3D(header=message.header, results=[result])
        detection.bbox.center = result.pose.pose
        message.detections.append(detection)
    return message
