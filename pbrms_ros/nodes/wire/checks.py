"""How a message is refused."""

from typing import Any

from rclpy.serialization import deserialize_message


class Malformed(ValueError):
    """A message that its proper sender could not have made."""


class Unreadable(Malformed):
    """Bytes that are no message of their type at all."""


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Malformed(otherwise)


def deserialise(data: bytes, kind: Any) -> Any:
    try:
        return deserialize_message(data, kind)
    except (RuntimeError, UnicodeError):
        raise Unreadable(f"not a {kind.__name__}") from None
