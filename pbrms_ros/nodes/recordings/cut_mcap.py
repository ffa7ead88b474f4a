"""Reads an MCAP file from its start, for as far as it goes.

The library's reader needs the index at the file's end, which a killed recorder never wrote.
"""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from pbrms_ros.errors import InputError

MAGIC = b"\x89MCAP0\r\n"
_SCHEMA = 0x03
_CHANNEL = 0x04
_MESSAGE = 0x05
_CHUNK = 0x06
_RECORD_HEAD = struct.Struct("<BQ")  # Kind and length.
_SCHEMA_HEAD = struct.Struct("<HI")  # Its id, and the length of its type's name.
_CHANNEL_HEAD = struct.Struct("<HHI")  # Its id, its schema's, and the length of its topic's name.
_MESSAGE_HEAD = struct.Struct("<H20x")  # Its channel's id.
_CHUNK_HEAD = struct.Struct("<28xI8x")  # The length of its compression's name, if that is 0.


def is_mcap(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def messages(path: Path) -> Iterator[tuple[str, str, bytes]]:
    """The topic, the type's name and the data of each whole message."""
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with path.open("rb") as file:
        file.seek(len(MAGIC))
        for kind, content in _records(file):
            if kind == _SCHEMA and len(content) >= _SCHEMA_HEAD.size:
                schema, length = _SCHEMA_HEAD.unpack_from(content)
                types[schema] = _text(content, _SCHEMA_HEAD.size, length)
            elif kind == _CHANNEL and len(content) >= _CHANNEL_HEAD.size:
                channel, schema, length = _CHANNEL_HEAD.unpack_from(content)
                topic = _text(content, _CHANNEL_HEAD.size, length)
                channels[channel] = topic, types.get(schema, "")
            elif kind == _MESSAGE and len(content) >= _MESSAGE_HEAD.size:
                (channel,) = _MESSAGE_HEAD.unpack_from(content)
                if channel in channels:
                    yield *channels[channel], content[_MESSAGE_HEAD.size :]


def _text(content: bytes, start: int, length: int) -> str:
    return content[start : start + length].decode(errors="replace")


def _records(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """A chunk is entered and not read whole, so that a cut one gives what it has."""
    size = os.fstat(file.fileno()).st_size
    while len(head := file.read(_RECORD_HEAD.size)) == _RECORD_HEAD.size:
        kind, length = _RECORD_HEAD.unpack(head)
        if kind == _CHUNK:
            length = _CHUNK_HEAD.size
        if length > size - file.tell():
            return
        content = file.read(length)
        if kind == _CHUNK and _CHUNK_HEAD.unpack(content) != (0,):
            raise InputError(f"{file.name}: cut off and compressed; mend it with 'mcap recover'")
        yield kind, content
