"""The fields that many of our messages share: headers, turns and flat arrays."""

import array
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_type_hints

import numpy as np
from builtin_interfaces.msg import Time
from numpy.typing import NDArray
from std_msgs.msg import Header

from pbrms_ros.nodes.wire.checks import require
from pbrms_ros.nodes.wire.turns import Turn

MAP_FRAME = "map"

field_types: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def header(stamp: int, frame_id: str = "") -> Header:
    """`stamp` is in nanoseconds."""
    seconds, nanoseconds = divmod(stamp, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def turn_of(message: Any) -> Turn:
    require(message.episode < 2**53 and message.step < 2**31, "an impossible episode or step")
    return Turn(message.episode, message.step)


def plain_values(record: Any) -> dict[str, Any]:
    """The fields of a dataclass of numbers and flags, each cast to the type that it declares."""
    return {name: cast(getattr(record, name)) for name, cast in field_types(type(record)).items()}


def flat(values: NDArray[Any], typecode: str) -> "array.array[Any]":
    """rclpy copies such an array at once, and any other sequence number by number."""
    return array.array(typecode, values.astype(typecode, copy=False).tobytes())


def table(*columns: Sequence[int]) -> NDArray[np.int32]:
    """A row for each cell, from a message's arrays."""
    require(len(set(map(len, columns))) == 1, "arrays of cells that differ in length")
    return np.array(columns, np.int32).T.copy()
