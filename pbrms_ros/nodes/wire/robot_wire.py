"""The loop's messages for a robot that drives. Each is a cloud that holds a safetensors file."""

from dataclasses import astuple, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from pbrms_ros.geometry import Points, Pose, Twist
from pbrms_ros.nodes.wire.serialised import Cloud, CloudLayout, Malformed, require
from pbrms_ros.readings import (
    BEARINGS,
    MAX_RANGE_M,
    Body,
    GivenMap,
    Lidar,
    Look,
    Reading,
    Steering,
)

Arrays = dict[str, NDArray[Any]]
MAX_NUMBER = 2**53

LAYOUT = CloudLayout(("i", "safetensors"))


def pack(arrays: Arrays, stamp: int) -> bytes:
    padding = np.zeros(-sum(array.nbytes for array in arrays.values()) % 4, np.uint8)
    return LAYOUT.pack(save(arrays | {"padding": padding}), stamp)


def unpack(cloud: Cloud) -> Arrays:
    try:
        arrays = load(LAYOUT.unpack(cloud, 1)[1].tobytes())
    except (SafetensorError, KeyError) as error:
        raise Malformed(f"not a safetensors file: {error}") from None
    in_range = all((np.abs(array) < MAX_NUMBER).all() for array in arrays.values())
    require(in_range, "a number that is NaN or far too large")
    return arrays


def from_reading(reading: Reading) -> Arrays:
    lidar = reading.lidar
    arrays = {
        "time": np.array([reading.time]),
        "body": np.array(astuple(reading.body)),
        "odometry": _from_pose(reading.odometry),
        "twist": np.array(reading.twist, float),
        "origin": _from_points(np.array([lidar.origin], complex)),
        "hits": _from_points(lidar.hits),
        "shadows": _from_points(lidar.shadows),
        "ranges": lidar.ranges,
        "measured": lidar.measured,
        "activity": np.array(
            [reading.skill_running, reading.navigating, reading.navigation_failed]
        ),
    }
    if reading.located:
        arrays["located"] = _from_pose(reading.located)
    if reading.look:
        arrays["looked_from"] = _from_pose(reading.look.pose)
        arrays["detections"] = _from_points(reading.look.points)
        arrays["tiles"] = reading.look.tiles
    if reading.skill_result is not None:
        arrays["skill_result"] = np.array([reading.skill_result])
    if reading.seconds_left < np.inf:
        arrays["seconds_left"] = np.array([reading.seconds_left])
    if reading.given_map:
        arrays["map"] = np.ascontiguousarray(reading.given_map.values)
        arrays["map_resolution"] = np.array([reading.given_map.resolution])
        arrays["map_origin"] = _from_pose(reading.given_map.origin)
    return arrays


def to_reading(arrays: Arrays) -> Reading:
    """Raises KeyError, TypeError or ValueError if the arrays are not a reading's."""
    lidar = Lidar(
        _to_points(arrays["origin"]).item(),
        _to_points(arrays["hits"]),
        arrays["ranges"].astype(np.float32).reshape(BEARINGS),
        arrays["measured"].astype(bool).reshape(BEARINGS),
        _to_points(arrays["shadows"]),
    )
    look = given_map = None
    if "looked_from" in arrays:
        points = _to_points(arrays["detections"])
        tiles = arrays["tiles"].astype(np.int32).reshape(len(points))
        look = Look(_to_pose(arrays["looked_from"]), points, tiles)
    if "map" in arrays:
        origin = _to_pose(arrays["map_origin"])
        given_map = GivenMap(arrays["map_resolution"].item(), origin, arrays["map"].astype(np.int8))
        given_map.check()
    # The belief's kernels check no bounds.
    reach = np.abs(lidar.hits - lidar.origin).max(initial=0)
    in_range = max(reach, np.abs(lidar.ranges).max()) <= MAX_RANGE_M
    require(in_range and abs(lidar.origin) < 2, "a scan out of range")
    return Reading(
        time=arrays["time"].item(),
        body=_to_body(arrays["body"]),
        odometry=_to_pose(arrays["odometry"]),
        twist=Twist(*arrays["twist"].tolist()),
        located=_to_pose(arrays["located"]) if "located" in arrays else None,
        lidar=lidar,
        look=look,
        skill_result=bool(arrays["skill_result"].item()) if "skill_result" in arrays else None,
        seconds_left=arrays["seconds_left"].item() if "seconds_left" in arrays else np.inf,
        given_map=given_map,
        skill_running=bool(arrays["activity"][0]),
        navigating=bool(arrays["activity"][1]),
        navigation_failed=bool(arrays["activity"][2]),
    )


def from_steering(steering: Steering) -> Arrays:
    return {
        "body": np.array(astuple(steering.body)),
        "pose": _from_pose(steering.pose),
        "twist": np.array(steering.twist, float),
        "obstacles": _from_points(steering.obstacles),
        "facing": np.array([] if steering.facing is None else [steering.facing], float),
        "on_the_spot": np.array([steering.on_the_spot]),
        "subject": _from_points(
            np.array([] if steering.subject is None else [steering.subject], complex)
        ),
    }


def to_steering(arrays: Arrays) -> Steering:
    return Steering(
        _to_body(arrays["body"]),
        _to_pose(arrays["pose"]),
        Twist(*arrays["twist"].tolist()),
        _to_points(arrays["obstacles"]),
        arrays["facing"].item() if arrays["facing"].size else None,
        bool(arrays["on_the_spot"].item()),
        _to_points(arrays["subject"]).item() if arrays["subject"].size else None,
    )


def _to_body(numbers: NDArray[Any]) -> Body:
    body = Body(*numbers[:-1].tolist())
    body = replace(body, has_skills=bool(numbers[-1]))
    body.check()
    return body


def _from_pose(pose: Pose) -> NDArray[np.float64]:
    return np.array([pose.at.real, pose.at.imag, pose.yaw])


def _to_pose(numbers: NDArray[Any]) -> Pose:
    x, y, yaw = numbers.astype(float).tolist()
    return Pose(complex(x, y), yaw)


def _from_points(points: Points) -> NDArray[np.float64]:
    return np.ascontiguousarray(points).view(np.float64)


def _to_points(numbers: NDArray[Any]) -> Points:
    return numbers.astype(np.float64).ravel().view(np.complex128)
