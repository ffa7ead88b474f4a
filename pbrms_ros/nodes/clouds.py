"""NumPy records as sensor_msgs/PointCloud2, in the serialised form that rclpy also takes.

Building a Python object for each field of each message cost a third of the loop's time. A layout
never changes, so its part of the message is serialised once, and recognised by comparing bytes.
"""

import struct
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

MAP_FRAME = "map"

Cloud: TypeAlias = PointCloud2 | bytes

_DATATYPES = {"<f8": PointField.FLOAT64, "<f4": PointField.FLOAT32, "<i4": PointField.INT32}
_LITTLE_ENDIAN_CDR, _IS_DENSE = b"\0\1\0\0", b"\1"
_STAMP, _WORD, _SIZES = struct.Struct("<iI"), struct.Struct("<I"), struct.Struct("<II")


class Malformed(ValueError):
    """A message that its proper sender could not have made."""


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Malformed(otherwise)


class Layout:
    """The named fields of a cloud, given as for a NumPy record."""

    def __init__(self, *columns: tuple[Any, ...]) -> None:
        self.dtype = np.dtype(list(columns))
        self._fields = [
            PointField(
                name=name,
                offset=offset,
                datatype=_DATATYPES[kind.base.str],
                count=kind.itemsize // kind.base.itemsize,
            )
            for name, (kind, offset, *_) in (self.dtype.fields or {}).items()
        ]
        # What stands between the stamp and the width, and between the width and the sizes.
        self._before = _text(MAP_FRAME) + _WORD.pack(1)
        self._after = _WORD.pack(len(self._fields))
        for field in self._fields:
            self._after += _text(field.name)
            self._after += struct.pack("<IB3xI", field.offset, field.datatype, field.count)
        self._after += struct.pack("<?3xI", False, self.dtype.itemsize)

    def pack(self, points: NDArray[Any], header: Header) -> bytes:
        stamp, size = _STAMP.pack(header.stamp.sec, header.stamp.nanosec), points.nbytes
        head = _LITTLE_ENDIAN_CDR + stamp + self._before + _WORD.pack(len(points)) + self._after
        return head + _SIZES.pack(size, size) + points.tobytes() + _IS_DENSE

    def unpack(self, cloud: Cloud, at_least: int) -> NDArray[Any]:
        width, data = self._split(cloud) if isinstance(cloud, bytes) else self._check(cloud)
        require(width >= at_least, "too few points")
        require(len(data) == width * self.dtype.itemsize, "the wrong length of data")
        return np.frombuffer(data, self.dtype)

    def _split(self, cloud: bytes) -> tuple[int, Any]:
        before = len(_LITTLE_ENDIAN_CDR) + _STAMP.size
        after = before + len(self._before) + _WORD.size
        start = after + len(self._after) + _SIZES.size
        ours = cloud.startswith(self._before, before) and cloud.startswith(self._after, after)
        if ours and len(cloud) > start:
            (width,), (size,) = (_WORD.unpack_from(cloud, end - 4) for end in (after, start))
            return width, cloud[start : start + size]
        try:  # Another writer may pad the same message differently.
            return self._check(deserialize_message(cloud, PointCloud2))
        except (RuntimeError, UnicodeError):
            raise Malformed("not a PointCloud2") from None

    def _check(self, cloud: PointCloud2) -> tuple[int, Any]:
        require(cloud.fields == self._fields and not cloud.is_bigendian, "the wrong fields")
        return cloud.width, cloud.data


def _text(text: str) -> bytes:
    """A CDR string, padded for the word that follows it."""
    return _WORD.pack(len(text) + 1) + text.encode() + bytes(4 - len(text) % 4)
