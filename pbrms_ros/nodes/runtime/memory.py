"""Hands the parameters that were set while a node ran to its respawned successor."""

import time
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from rclpy.parameter import Parameter

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.wire import topics
from pbrms_ros.storage import write_atomically

WAIT_SECONDS = 5.0  # For a heartbeat, which tells whether the world is still the same.

Value = bool | int | float | str


class _Change(BaseModel):
    started_with: Value | None
    value: Value


class _Saved(BaseModel):
    worlds: set[str]  # The DDS ids of the heartbeat's publishers. A new run has new ones.
    changes: dict[str, _Change]


class ParameterMemory:
    """A change holds for as long as the world's process lives, and never for a later run."""

    def __init__(self, node: ManagedNode[Any], path: Path) -> None:
        self._node = node
        self._path = path
        self._started_with = node.settings.model_dump(mode="json")
        self._changes: dict[str, _Change] = {}
        self._episode: int | None = None
        self._left_behind = self._read()
        self._deadline: float | None = None

    @property
    def undecided(self) -> bool:
        """Whether the node should take no step yet, since it may have the wrong parameters."""
        if self._left_behind is None:
            return False
        self._deadline = self._deadline or time.monotonic() + WAIT_SECONDS
        return time.monotonic() < self._deadline

    def note(self, names: set[str]) -> None:
        values = self._node.settings.model_dump(mode="json")
        for name in names:
            if values[name] is None:
                self._changes.pop(name, None)
            else:
                started_with = self._started_with[name]
                self._changes[name] = _Change(started_with=started_with, value=values[name])
        self._save()

    def heard_world(self, episode: int) -> None:
        if self._left_behind and (worlds := self._worlds()):
            saved = self._left_behind
            self._left_behind = None
            self._save()
            if saved.worlds & worlds:
                self._recall(saved)
        if episode != self._episode and self._changes:  # The world may be a new process.
            self._episode = episode
            self._save()

    def _recall(self, saved: _Saved) -> None:
        """What the operator gave this process, at its start or since, is newer and wins."""
        values = {
            name: change.value
            for name, change in saved.changes.items()
            if name in self._node.LIVE
            and name not in self._changes
            and change.started_with == self._started_with[name]
        }
        parameters = [Parameter(name, value=value) for name, value in values.items()]
        if parameters and self._node.set_parameters_atomically(parameters).successful:
            listed = ", ".join(f"{name}:={value!r}" for name, value in values.items())
            self._node.get_logger().info(f"recalled from before the restart: {listed}")

    def _worlds(self) -> set[str]:
        topic = self._node.resolve_topic_name(topics.HEARTBEAT.name)
        publishers = self._node.get_publishers_info_by_topic(topic)
        return {bytes(each.endpoint_gid).hex() for each in publishers}

    def _read(self) -> _Saved | None:
        try:
            return _Saved.model_validate_json(self._path.read_bytes())
        except (OSError, ValueError):
            return None

    def _save(self) -> None:
        try:
            if self._changes:
                saved = _Saved(worlds=self._worlds(), changes=self._changes)
                write_atomically(self._path, saved.model_dump_json().encode())
            else:
                self._path.unlink(missing_ok=True)
        except (InputError, OSError) as error:
            self._node.complain(f"a restart would forget the parameters that were set: {error}")
