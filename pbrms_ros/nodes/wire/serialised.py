"""PointCloud2 and JointState messages in their serialised form, which rclpy also takes and gives.

A Python object for each field of each message would cost more than the agent does. A layout never
changes, so its part of the message is serialised once, and recognised by comparing bytes.
"""

import struct
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState, PointCloud2, PointField

MAP_FRAME = "map"

Cloud: TypeAlias = PointCloud2 | bytes
Values: TypeAlias = JointState | bytes

_DATATYPES = {"d": PointField.FLOAT64, "f": PointField.FLOAT32, "i": PointField.INT32}
_LITTLE_ENDIAN_CDR, _IS_DENSE = b"\0\1\0\0", b"\1"
_START, _WORD = struct.Struct("<4siI"), struct.Struct("<I")  # The encoding and the stamp.


class Malformed(ValueError):
    """A message that its proper sender could not have made."""


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Malformed(otherwise)


class CloudLayout:
    """A point's fields: names by their `struct` code, in order, and then any arrays of floats."""

    def __init__(self, *scalars: tuple[str, str], **arrays: int) -> None:
        columns = [(name, code, 1) for code, names in scalars for name in names.split()]
        self.scalars = struct.Struct("<" + "".join(code for _, code, _ in columns))
        self._fields, self._size = [], 0
        for name, code, count in (*columns, *((name, "f", n) for name, n in arrays.items())):
            kind = _DATATYPES[code]
            self._fields.append(
                PointField(name=name, offset=self._size, datatype=kind, count=count)
            )
            self._size += struct.calcsize(code) * count
        # What stands between the stamp and the width, and between the width and the sizes.
        self._before = _text(MAP_FRAME) + _WORD.pack(1)
        self._after = _WORD.pack(len(self._fields))
        for field in self._fields:
            self._after += _text(field.name)
            self._after += struct.pack("<IB3xI", field.offset, field.datatype, field.count)
        self._after += struct.pack("<?3xI", False, self._size)
        self._head = struct.Struct(f"{_START.format}{len(self._before)}sI{len(self._after)}sII")

    def pack(self, points: bytes, stamp: int) -> bytes:
        size, start = len(points), (_LITTLE_ENDIAN_CDR, *divmod(stamp, 10**9), self._before)
        head = self._head.pack(*start, size // self._size, self._after, size, size)
        return head + points + _IS_DENSE

    def unpack(self, cloud: Cloud, at_least: int) -> tuple[tuple[Any, ...], NDArray[np.int32]]:
        """The first point's scalars, and all points as read-only rows of 4-byte words."""
        width, data = self._split(cloud) if isinstance(cloud, bytes) else self._check(cloud)
        require(width >= at_least, "too few points")
        require(len(data) == width * self._size, "the wrong length of data")
        return self.scalars.unpack_from(data), np.ndarray((width, self._size // 4), np.int32, data)

    def fits(self, cloud: Cloud) -> bool:
        """Whether a cloud has these fields."""
        if isinstance(cloud, bytes):
            return cloud.startswith(self._after, _START.size + len(self._before) + _WORD.size)
        return cloud.fields == self._fields

    def _split(self, cloud: bytes) -> tuple[int, bytes]:
        if len(cloud) > (start := self._head.size):
            _, _, _, before, width, after, _, size = self._head.unpack_from(cloud)
            if before == self._before and after == self._after:
                return width, cloud[start : start + size]
        return self._check(_parse(cloud, PointCloud2))

    def _check(self, cloud: PointCloud2) -> tuple[int, bytes]:
        require(cloud.fields == self._fields and not cloud.is_bigendian, "the wrong fields")
        return cloud.width, bytes(cloud.data)


class ValuesLayout:
    """Numbers in a JointState's `position`, by `name`."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, count = names, _WORD.pack(len(names))
        self._before = _text(MAP_FRAME) + count + b"".join(map(_text, names)) + count
        self._before += bytes(len(self._before) % 8)
        # The last 8 bytes say that `velocity` and `effort` are empty.
        self._whole = struct.Struct(f"{_START.format}{len(self._before)}s{len(names)}d8x")

    def pack(self, numbers: Sequence[float], stamp: int) -> bytes:
        return self._whole.pack(_LITTLE_ENDIAN_CDR, *divmod(stamp, 10**9), self._before, *numbers)

    def unpack(self, message: Values) -> Sequence[float]:
        if isinstance(message, bytes):
            if len(message) >= self._whole.size and message.startswith(self._before, _START.size):
                return self._whole.unpack_from(message)[4:]
            message = _parse(message, JointState)
        given = dict(zip(message.name, message.position, strict=False))
        try:
            return [given[name] for name in self._names]
        except KeyError as error:
            raise Malformed(f"no value named {error}") from None


def _parse(data: bytes, kind: Any) -> Any:
    """For another writer's message, which may be padded or ordered differently."""
    try:
        return deserialize_message(data, kind)
    except (RuntimeError, UnicodeError):
        raise Malformed(f"not a {kind.__name__}") from None


def _text(text: str) -> bytes:
    """A CDR string, padded for the word that follows it."""
    return _WORD.pack(len(text) + 1) + text.encode() + bytes(4 - len(text) % 4)
