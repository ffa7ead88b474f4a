"""Saves and restores a stage, as JSON with compressed arrays. Nothing is pickled."""

import base64
import io
import json
import zlib
from functools import cache
from typing import Annotated, Any, ClassVar, TypeVar, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema, PlainSerializer, TypeAdapter, ValidationError
from pydantic_core import core_schema

from pbrms_ros.errors import InputError

FORMAT = 1
MAX_ARRAY_BYTES = 2**30  # More than any layer of the largest map.


def _pack(array: NDArray[Any]) -> str:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return base64.b64encode(zlib.compress(buffer.getbuffer(), 1)).decode()


def unpack_array(text: str) -> NDArray[Any]:
    inflater = zlib.decompressobj()
    data = inflater.decompress(base64.b64decode(text), MAX_ARRAY_BYTES)
    if not inflater.eof:
        raise ValueError("an array is cut short, or too large")
    return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)


def _checksum(state: Any) -> int:
    return zlib.crc32(json.dumps(state).encode())


Array = Annotated[
    NDArray[Any],
    GetPydanticSchema(
        lambda *_: core_schema.no_info_plain_validator_function(
            unpack_array, serialization=core_schema.plain_serializer_function_ser_schema(_pack)
        )
    ),
]

_Item = TypeVar("_Item")
# Sorted, so that equal states save equal bytes.
Members = Annotated[set[_Item], PlainSerializer(lambda items: sorted(items))]


class Stateful:
    """The attributes annotated in the class body are the state. All others follow from them.

    One with a default there may be missing from a snapshot of an earlier release.
    """

    def save(self) -> bytes:
        state = self._state()
        return json.dumps({"format": FORMAT, "checksum": _checksum(state), "state": state}).encode()

    def restore(self, saved: bytes) -> None:
        """Takes what `save` gave, from an object that was built for the same mission."""
        try:
            snapshot = json.loads(saved)
            if snapshot["format"] != FORMAT:
                raise ValueError(f"format {snapshot['format']} is not {FORMAT}")
            # The kernels check no bounds, so a changed number could crash the process later.
            # Release 0.1.0 wrote no checksum.
            if "checksum" in snapshot and snapshot["checksum"] != _checksum(snapshot["state"]):
                raise ValueError("it does not match its checksum")
            self._adopt(snapshot["state"])
        except Exception as error:  # Rebuilding from a damaged state can fail in any way.
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise InputError(f"not a usable {type(self).__name__} snapshot: {cause}") from error

    def _restored(self) -> None:
        """Rebuilds what follows from the state."""

    def _state(self) -> dict[str, Any]:
        return {
            name: adapter.dump_python(getattr(self, name), mode="json")
            if adapter
            else getattr(self, name)._state()
            for name, adapter in self._adapters().items()
        }

    def _adopt(self, state: dict[str, Any]) -> None:
        for name, adapter in self._adapters().items():
            if adapter and name not in state and hasattr(type(self), name):
                setattr(self, name, getattr(type(self), name))
            elif adapter:
                setattr(self, name, adapter.validate_python(state[name]))
            else:
                getattr(self, name)._adopt(state.get(name, {}))
        self._restored()

    @classmethod
    @cache
    def _adapters(cls) -> dict[str, TypeAdapter[Any] | None]:
        hints = get_type_hints(cls, include_extras=True)
        return {
            name: None if Stateful in getattr(hint, "__mro__", ()) else TypeAdapter(hint)
            for name, hint in hints.items()
            if get_origin(hint) is not ClassVar
        }
