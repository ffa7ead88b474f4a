"""Keeps what a restarted controller needs: a rare snapshot, and every input since.

The file is a line with the format and the episode, then records of kind, length and content.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from io import FileIO
from pathlib import Path

from pbrms_ros.nodes.runtime.syncing import Syncer
from pbrms_ros.storage import write_atomically

FORMAT = 2  # Format 1 has the messages of release 0.1.0.
_HEAD = struct.Struct("<BI")
_TITLE = re.compile(rb"pbrms journal (\d{1,9}), episode (\d{1,19})\n")

Record = tuple[int, bytes]  # Its kind and its content.


class Entry(IntEnum):
    SNAPSHOT = 0
    OBSERVATION = 1
    ORDERS = 2
    ORIGIN = 3


class Journal:
    def __init__(self, path: Path, origin: bytes) -> None:
        """`origin` says which mission runs."""
        self.path = path
        self._origin = _record(Entry.ORIGIN, origin)
        self.length = 0  # Records appended since the last snapshot.
        self._file: FileIO | None = None
        self._syncer = Syncer()

    def begin(self, episode: int, snapshot: bytes | None = None) -> None:
        """Replaces the file. Raises InputError or OSError, and then appends do nothing."""
        self.close()
        self.length = 0
        head = _title(episode) + self._origin
        if snapshot is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # A graph that is started again after a crash must not erase the crashed one's report.
            with suppress(FileNotFoundError):
                self.path.replace(self.path.with_name(f"{self.path.name}.previous"))
            self.path.write_bytes(head)
        else:
            write_atomically(self.path, head + _record(Entry.SNAPSHOT, snapshot))
        self._file = FileIO(self.path, "a")

    def append(self, kind: Entry, content: bytes) -> None:
        self.length += 1
        if self._file:
            record = _record(kind, content)
            try:
                if self._file.write(record) != len(record):
                    raise OSError("the disk is full")
            except OSError:
                self.close()  # What came after a gap would be worse than nothing.
                raise

    def resume(self, episode: int) -> Iterator[Record]:
        """If the file is of this episode, gives its whole records and goes on after them."""
        data = self.path.read_bytes() if self.path.is_file() else b""
        if not data.startswith(_title(episode)):
            return
        end = len(_title(episode))
        for kind, content in _records(data, end):
            end += _HEAD.size + len(content)
            self.length += 1
            yield kind, content
        self._file = FileIO(self.path, "a")
        self._file.truncate(end)

    def sync_soon(self) -> None:
        if self._file:
            self._syncer.sync_soon(self._file.fileno())

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None


def read_journal(path: Path) -> tuple[int, list[Record]]:
    """Its format and its whole records. The file stays as it is, as a controller may be writing."""
    data = path.read_bytes()
    title = _TITLE.match(data)
    if not title:
        raise ValueError("it does not start as one does")
    version = int(title[1])
    if not 1 <= version <= FORMAT:
        raise ValueError(f"it has format {version}, but this pbrms reads formats 1 to {FORMAT}")
    return version, list(_records(data, title.end()))


def _records(data: bytes, at: int) -> Iterator[Record]:
    while (start := at + _HEAD.size) <= len(data):
        kind, length = _HEAD.unpack_from(data, at)
        at = start + length
        if at > len(data) or not length:  # A power cut can leave zeros at the end.
            return
        yield kind, data[start:at]


def _title(episode: int) -> bytes:
    return f"pbrms journal {FORMAT}, episode {episode}\n".encode()


def _record(kind: Entry, content: bytes) -> bytes:
    return _HEAD.pack(kind, len(content)) + content
