"""Converts the parts of the loop's messages that only a robot that drives has."""

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pbrms import msg

from pbrms_ros.geometry import Points, Pose, Twist
from pbrms_ros.nodes.wire.checks import Malformed, require
from pbrms_ros.nodes.wire.fields import flat, plain_values
from pbrms_ros.readings import MAX_RANGE_M, Body, GivenMap, Lidar, Look, Reading, Steering

MAX_NUMBER = 2**53
MAX_LIDAR_OFFSET_M = 2.0

_SKILL_RESULTS = {
    msg.Reading.NO_RESULT: None,
    msg.Reading.SUCCEEDED: True,
    msg.Reading.FAILED: False,
}
_SKILL_CODES = {result: code for code, result in _SKILL_RESULTS.items()}


def to_reading(reading: Reading) -> msg.Reading:
    return msg.Reading(
        time=float(reading.time),
        body=_to_body(reading.body),
        odometry=_to_pose(reading.odometry),
        speed=float(reading.twist.speed),
        turn_rate=float(reading.twist.turn),
        located=[_to_pose(reading.located)] if reading.located else [],
        lidar=_to_lidar(reading.lidar),
        look=[_to_look(reading.look)] if reading.look else [],
        skill_result=_SKILL_CODES[reading.skill_result],
        seconds_left=[float(reading.seconds_left)] if reading.seconds_left < math.inf else [],
        given_map=[_to_map(reading.given_map)] if reading.given_map else [],
        skill_running=bool(reading.skill_running),
        navigating=bool(reading.navigating),
        navigation_failed=bool(reading.navigation_failed),
    )


def from_reading(message: msg.Reading) -> Reading:
    _require_plausible([message.time, *message.seconds_left])
    require(message.skill_result in _SKILL_RESULTS, "an unknown result of a skill")
    return Reading(
        time=message.time,
        body=_from_body(message.body),
        odometry=_from_pose(message.odometry),
        twist=_twist_of(message),
        located=_from_pose(message.located[0]) if message.located else None,
        lidar=_from_lidar(message.lidar),
        look=_from_look(message.look[0]) if message.look else None,
        skill_result=_SKILL_RESULTS[message.skill_result],
        seconds_left=message.seconds_left[0] if message.seconds_left else math.inf,
        given_map=_from_map(message.given_map[0]) if message.given_map else None,
        skill_running=message.skill_running,
        navigating=message.navigating,
        navigation_failed=message.navigation_failed,
    )


def to_steering(steering: Steering) -> msg.Steering:
    subject = np.array([] if steering.subject is None else [steering.subject], complex)
    return msg.Steering(
        body=_to_body(steering.body),
        pose=_to_pose(steering.pose),
        speed=float(steering.twist.speed),
        turn_rate=float(steering.twist.turn),
        obstacles_x=flat(steering.obstacles.real, "d"),
        obstacles_y=flat(steering.obstacles.imag, "d"),
        facing=[] if steering.facing is None else [float(steering.facing)],
        on_the_spot=bool(steering.on_the_spot),
        subject_x=flat(subject.real, "d"),
        subject_y=flat(subject.imag, "d"),
    )


def from_steering(message: msg.Steering) -> Steering:
    _require_plausible(message.facing)
    subject = _points(message.subject_x, message.subject_y)
    return Steering(
        body=_from_body(message.body),
        pose=_from_pose(message.pose),
        twist=_twist_of(message),
        obstacles=_points(message.obstacles_x, message.obstacles_y),
        facing=message.facing[0] if message.facing else None,
        on_the_spot=message.on_the_spot,
        subject=subject.item() if len(subject) else None,
    )


def _to_lidar(lidar: Lidar) -> msg.Lidar:
    return msg.Lidar(
        origin_x=float(lidar.origin.real),
        origin_y=float(lidar.origin.imag),
        hits_x=flat(lidar.hits.real, "d"),
        hits_y=flat(lidar.hits.imag, "d"),
        ranges=lidar.ranges.astype(np.float32),
        measured=lidar.measured.astype(np.uint8),
        shadows_x=flat(lidar.shadows.real, "d"),
        shadows_y=flat(lidar.shadows.imag, "d"),
    )


def _from_lidar(message: msg.Lidar) -> Lidar:
    lidar = Lidar(
        origin=complex(message.origin_x, message.origin_y),
        hits=_points(message.hits_x, message.hits_y),
        ranges=message.ranges,
        measured=message.measured.astype(bool),
        shadows=_points(message.shadows_x, message.shadows_y),
    )
    # The belief's kernels check no bounds.
    require(abs(lidar.origin) < MAX_LIDAR_OFFSET_M, "a lidar that is far from the robot")
    for reaches in (lidar.hits - lidar.origin, lidar.ranges):
        require((np.abs(reaches) <= MAX_RANGE_M).all(), "a scan out of range")
    return lidar


def _to_look(look: Look) -> msg.Look:
    return msg.Look(
        pose=_to_pose(look.pose),
        x=flat(look.points.real, "d"),
        y=flat(look.points.imag, "d"),
        tiles=flat(look.tiles, "i"),
    )


def _from_look(message: msg.Look) -> Look:
    points = _points(message.x, message.y)
    require(len(message.tiles) == len(points), "not one tile for each detection")
    return Look(_from_pose(message.pose), points, np.array(message.tiles, np.int32))


def _to_map(given: GivenMap) -> msg.GivenMap:
    height, width = given.values.shape
    return msg.GivenMap(
        resolution=float(given.resolution),
        origin=_to_pose(given.origin),
        width=width,
        height=height,
        values=flat(given.values, "b"),
    )


def _from_map(message: msg.GivenMap) -> GivenMap:
    require(len(message.values) == message.height * message.width, "a map of the wrong size")
    values = np.array(message.values, np.int8).reshape(message.height, message.width)
    given = GivenMap(message.resolution, _from_pose(message.origin), values)
    _check(given, "its map")
    return given


def _to_body(body: Body) -> msg.Body:
    return msg.Body(**plain_values(body))


def _from_body(message: msg.Body) -> Body:
    numbers = [getattr(message, field.name) for field in fields(Body)]
    _require_plausible(numbers)
    body = Body(*numbers)
    _check(body, "its robot")
    return body


def _to_pose(pose: Pose) -> msg.PlanarPose:
    return msg.PlanarPose(x=float(pose.at.real), y=float(pose.at.imag), yaw=float(pose.yaw))


def _from_pose(message: msg.PlanarPose) -> Pose:
    _require_plausible([message.x, message.y, message.yaw])
    return Pose(complex(message.x, message.y), message.yaw)


def _twist_of(message: Any) -> Twist:
    twist = Twist(message.speed, message.turn_rate)
    _require_plausible(twist)
    return twist


def _points(xs: Sequence[float], ys: Sequence[float]) -> Points:
    require(len(xs) == len(ys), "not as many y as x")
    pairs = np.column_stack([xs, ys])
    _require_plausible(pairs)
    return pairs.view(np.complex128).ravel()


def _require_plausible(numbers: Sequence[float] | NDArray[Any]) -> None:
    require((np.abs(numbers) < MAX_NUMBER).all(), "a number that is NaN or far too large")


def _check(part: Body | GivenMap, name: str) -> None:
    try:
        part.check()
    except ValueError as error:
        raise Malformed(f"{name}: {error}") from None
