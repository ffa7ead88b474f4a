"""Keeps what a restarted controller needs: a rare snapshot, and every input since.

The file is a line with the format and the episode, then records of kind, length and content.
Appends are not synced: they outlive the process, which is what a respawn needs.
"""

import struct
from collections.abc import Iterator
from enum import IntEnum
from io import FileIO
from pathlib import Path

from pbrms_ros.storage import write_atomically

FORMAT = 1
_HEAD = struct.Struct("<BI")


class Entry(IntEnum):
    SNAPSHOT = 0
    OBSERVATION = 1
    ORDERS = 2


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.length = 0  # Records appended since the last snapshot.
        self._file: FileIO | None = None

    def begin(self, episode: int, snapshot: bytes | None = None) -> None:
        """Replaces the file. Raises InputError or OSError, and then appends do nothing."""
        self.close()
        self.length = 0
        if snapshot is None:  # Nothing in the old file is of use, so spare the wait for the disk.
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(_title(episode))
        else:
            write_atomically(self.path, _title(episode) + _record(Entry.SNAPSHOT, snapshot))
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

    def resume(self, episode: int) -> Iterator[tuple[int, bytes]]:
        """If the file is of this episode, gives its whole records and goes on after them."""
        data = self.path.read_bytes() if self.path.is_file() else b""
        if not data.startswith(_title(episode)):
            return
        at = len(_title(episode))
        while (start := at + _HEAD.size) <= len(data):
            kind, length = _HEAD.unpack_from(data, at)
            if start + length > len(data):
                break
            at, self.length = start + length, self.length + 1
            yield kind, data[start:at]
        self._file = FileIO(self.path, "a")
        self._file.truncate(at)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None


def _title(episode: int) -> bytes:
    return f"pbrms journal {FORMAT}, episode {episode}\n".encode()


def _record(kind: Entry, content: bytes) -> bytes:
    return _HEAD.pack(kind, len(content)) + content
