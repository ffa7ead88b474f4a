"""The `recorder` node: writes the graph's topics to an MCAP bag."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.qos import QoSProfile
from rosbags import interfaces
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.recordings.bags import Notes
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.runtime.health import ERROR, OK, WARN
from pbrms_ros.nodes.runtime.joining import Joining
from pbrms_ros.nodes.runtime.parameters import RecorderParameters
from pbrms_ros.nodes.runtime.syncing import Syncer
from pbrms_ros.nodes.wire import topics
from pbrms_ros.storage import share

EXTRAS = (topics.ORDERS, topics.STATUS, topics.REPORT, topics.DIAGNOSTICS, *topics.PICTURES)
FLUSH_SECONDS = 0.25  # What a killed recorder may lose.


class RecorderNode(ManagedNode[RecorderParameters]):
    LINGER = 0.5

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", RecorderParameters, **options)
        self._listening: list[Any] = []
        self._syncer = Syncer()
        self.every(FLUSH_SECONDS, self._flush)

    def configure(self) -> None:
        self._path = Path(self.settings.bag or time.strftime("pbrms-%Y%m%d-%H%M%S")).expanduser()
        if self._path.exists():
            raise InputError(f"{self._path}: exists already, and a bag is never overwritten")
        self._writer = Writer(self._path, version=9, storage_plugin=StoragePlugin.MCAP)
        self._trouble = ""
        try:
            self._writer.open()
        except OSError as error:
            raise InputError(f"{self._path}: cannot write: {error.strerror}") from None
        notes = Notes(**{name: getattr(self.settings, name) or "" for name in Notes.model_fields})
        notes.save(self._path)
        for name, value in notes:
            self._writer.set_custom_data(name, value)
        self._file: Any = self._writer.storage  # The library has no other way to flush.
        self.get_logger().info(f"recording to {self._path}")
        self._types = _known_types()
        self._connections: dict[str, Connection] = {}

    def activate(self) -> None:
        self._joining = Joining(topics.LOOP, partial(self._record, topics.OUTCOME))
        for topic in (*EXTRAS, *topics.LOOP):
            self._record(topic)

    def deactivate(self) -> None:
        while self._listening:
            self.destroy_subscription(self._listening.pop())

    def cleanup(self) -> None:
        if self._trouble:  # An index after a gap would make the bag look whole.
            with suppress(OSError):
                self._file.bio.close()
            raise InputError(self._trouble)
        try:
            self._writer.close()
        except OSError as error:
            raise InputError(self._cut_off(error)) from None

    def condition(self) -> tuple[bytes, str]:
        if self._trouble:
            return ERROR, self._trouble
        if unheard := self._joining.unheard:
            return WARN, f"waiting for {', '.join(unheard)}"
        return OK, f"recording to {self._path}"

    def _record(self, topic: topics.Topic) -> None:
        qos = QoSProfile(depth=topics.LOSSLESS.depth, durability=topic.offered.durability)
        write = partial(self._write, topic, self._connection(topic))
        self._listening.append(
            self.create_subscription(topic.type, topic.name, write, qos, raw=True)
        )

    def _connection(self, topic: topics.Topic) -> Connection:
        if topic.name not in self._connections:
            self._connections[topic.name] = self._writer.add_connection(
                self.resolve_topic_name(topic.name),
                topic.type_name,
                typestore=self._types,
                offered_qos_profiles=[_noted(topic.offered)],
            )
        return self._connections[topic.name]

    def _write(self, topic: topics.Topic, connection: Connection, data: bytes) -> None:
        if self.active and not self._trouble:
            began = time.monotonic()
            try:
                self._writer.write(connection, self.get_clock().now().nanoseconds, data)
            except OSError as error:
                self._trouble = self._cut_off(error)
            self.health.stepped(began)
            self._joining.heard(topic)

    def _flush(self) -> None:
        """The library would keep up to 1 MiB in memory, which is minutes of a slow world."""
        if self.configured and not self._trouble:
            try:
                if self._file.chunk.msgs:
                    self._file.close_chunk()
                self._file.bio.flush()
                self._syncer.sync_soon(self._file.bio.fileno())
            except OSError as error:
                self._trouble = self._cut_off(error)

    def _cut_off(self, error: OSError) -> str:
        return (
            f"{self._path}: stopped recording at {time.strftime('%H:%M:%S')}: {error.strerror}; "
            "the bag replays up to there"
        )


def _known_types() -> Typestore:
    """A bag carries the definitions of its types, so that any tool can read it."""
    types = get_typestore(Stores.ROS2_JAZZY)
    ours: dict[str, Any] = {}
    for file in (share() / "msg").glob("*.msg"):
        ours |= get_types_from_msg(file.read_text(encoding="utf-8"), f"pbrms/msg/{file.stem}")
    types.register(ours)
    return types


def _noted(qos: QoSProfile) -> interfaces.Qos:
    """`ros2 bag play` offers what the bag notes, and rviz2 takes a map only if it is latched."""
    unlimited = interfaces.QosTime(0, 0)
    return interfaces.Qos(
        history=interfaces.QosHistory[qos.history.name],
        depth=qos.depth,
        reliability=interfaces.QosReliability[qos.reliability.name],
        durability=interfaces.QosDurability[qos.durability.name],
        deadline=unlimited,
        lifespan=unlimited,
        liveliness=interfaces.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unlimited,
        avoid_ros_namespace_conventions=False,
    )
