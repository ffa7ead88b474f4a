"""Turns the messages in bags and journals of release 0.1.0 into today's.

That release sent an observation as a PointCloud2, with the agent's cell as its first point and the
step's numbers repeated in each. A few numbers went by name in a JointState.
"""

from typing import Any

import numpy as np
from pbrms import msg
from sensor_msgs.msg import JointState, PointCloud2, PointField

from pbrms_ros.nodes.wire.checks import Malformed, deserialise, require
from pbrms_ros.nodes.wire.fields import flat

OLD_TYPES = ("sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/JointState")

_FORMATS = {PointField.INT32: "<i4", PointField.FLOAT32: "<f4", PointField.FLOAT64: "<f8"}
# The array of today's message that each field of the cells' points becomes.
_CELL_ARRAYS = {
    "row": "rows",
    "column": "columns",
    "tile": "tiles",
    "id": "ids",
    "confidence": "confidence",
}
_LIMITS = {"int8": 2**7, "int32": 2**31, "uint32": 2**32, "int64": 2**63, "uint64": 2**64}


def migrate(data: bytes, kind: Any) -> Any:
    """`data` is serialised, and `kind` is the type that its topic has today."""
    if kind is msg.Observation:
        return _observation(deserialise(data, PointCloud2))
    old = deserialise(data, JointState)
    numbers = dict(zip(old.name, old.position, strict=False))
    return kind(header=old.header, **_scalars(kind, numbers))


def _observation(cloud: PointCloud2) -> msg.Observation:
    try:
        layout: Any = {it.name: (_FORMATS[it.datatype], it.offset) for it in cloud.fields}
        points: Any = np.frombuffer(cloud.data, np.dtype(layout))
        numbers = dict(zip(points.dtype.names, points[0].tolist(), strict=True))
        arrays = {
            name: flat(points[field][1:], "f" if field == "confidence" else "i")
            for field, name in _CELL_ARRAYS.items()
        }
    except (IndexError, KeyError, TypeError, ValueError):
        raise Malformed("not an observation of release 0.1.0") from None
    return msg.Observation(header=cloud.header, **_scalars(msg.Observation, numbers), **arrays)


def _scalars(kind: Any, numbers: dict[str, float]) -> dict[str, Any]:
    """Those of `kind`, each with the type that it has there."""
    values: dict[str, Any] = {}
    for name, ros_type in kind.get_fields_and_field_types().items():
        if ros_type not in (*_LIMITS, "boolean", "double"):
            continue
        require(name in numbers, f"no value named {name}")
        number = numbers[name]
        if limit := _LIMITS.get(ros_type):
            least = 0 if ros_type.startswith("u") else -limit
            require(least <= number < limit and number % 1 == 0, f"{name} cannot be {number}")
            values[name] = int(number)
        else:
            values[name] = bool(number) if ros_type == "boolean" else float(number)
    return values
