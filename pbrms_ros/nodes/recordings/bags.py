"""Reads a bag, whole or cut off."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from rosbags.rosbag2 import Reader

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.recordings import cut_mcap
from pbrms_ros.nodes.recordings.migration import OLD_TYPES, migrate
from pbrms_ros.nodes.wire.checks import Malformed, Unreadable, deserialise
from pbrms_ros.nodes.wire.topics import Topic
from pbrms_ros.specs.documents import Strict, load
from pbrms_ros.storage import write_atomically

# rosbag2 keeps notes in the metadata, which is written last. These are there from the start.
NOTES_FILE = "pbrms.json"

Converted = TypeVar("Converted")


class Notes(Strict):
    """What it takes to be the same agent: keywords of `Agent.load`. Empty ones were not set."""

    mission: str = ""
    policy: str = ""
    policies: str = ""
    choices: str = ""

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value}

    def save(self, bag: Path) -> None:
        write_atomically(bag / NOTES_FILE, json.dumps(dict(self)).encode())


class Bag:
    def __init__(self, path: Path) -> None:
        """`path` is a bag's folder, or its .mcap file."""
        self.path = path
        self._cut_file: Path | None = None
        try:
            with Reader(path) as reader:
                custom = getattr(reader.storage.metadata, "custom", None) or {}
            self.notes = Notes(**{name: custom.get(name) or "" for name in Notes.model_fields})
        except Exception as error:  # On a damaged index, the library raises errors of any kind.
            self._cut_file = _only_mcap(path)
            if self._cut_file is None:
                raise InputError(f"{path}: not a readable bag: {error}") from None
            notes = self._cut_file.with_name(NOTES_FILE)
            self.notes = load(notes, Notes) if notes.is_file() else Notes()

    @property
    def is_cut(self) -> bool:
        return self._cut_file is not None

    def read(self, topic: Topic, convert: Callable[[Any], Converted]) -> Iterator[Converted]:
        """Skips what the nodes too would have dropped."""
        full_names = set()
        for full_name, type_name, data in self._messages(topic.name):
            full_names.add(full_name)
            if len(full_names) > 1:
                raise InputError(f"{self.path}: holds the {topic.name} of several graphs")
            if type_name not in (topic.type_name, *OLD_TYPES):
                raise InputError(f"{self.path}: {full_name} is no {topic.type_name}")
            read = migrate if type_name in OLD_TYPES else deserialise
            try:
                yield convert(read(data, topic.type))
            except Unreadable:
                raise InputError(f"{self.path}: a damaged message on {topic.name}") from None
            except Malformed:
                continue

    def _messages(self, name: str) -> Iterator[tuple[str, str, bytes]]:
        def is_wanted(full_name: str) -> bool:
            return full_name.rpartition("/")[2] == name

        try:
            if self._cut_file:
                yield from (it for it in cut_mcap.messages(self._cut_file) if is_wanted(it[0]))
                return
            with Reader(self.path) as reader:
                wanted = [each for each in reader.connections if is_wanted(each.topic)]
                for connection, _, data in reader.messages(wanted) if wanted else ():
                    yield connection.topic, connection.msgtype, bytes(data)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.path}: not a readable bag: {error}") from None


def _only_mcap(path: Path) -> Path | None:
    files = list(path.glob("*.mcap")) if path.is_dir() else [path]
    try:
        return files[0] if len(files) == 1 and cut_mcap.is_mcap(files[0]) else None
    except OSError:
        return None
