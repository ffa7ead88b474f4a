"""Keeps a graph to one node in each role. The one that came second says so, and ends."""

import os
import socket
import time
from collections.abc import Callable

from diagnostic_msgs.msg import KeyValue
from rclpy.node import Node

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.claims import Claim, Taken
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.checks import require


class Seat:
    """On one machine a claim decides, before anything is sent. Between machines, the nodes of a
    role tell each other since when they hold it. DDS's own list of nodes would not do, since a
    killed node stays on it for many seconds."""

    def __init__(self, node: Node, role: str, complain: Callable[[str], None]) -> None:
        """The node must pass what comes on `topic` to `on_presence`."""
        self._complain = complain
        self._node = node
        self._role = role
        self._claim: Claim | None = None
        self._since = 0  # Nanoseconds of the wall clock.
        name = node.get_fully_qualified_name()
        self._holder = f"{name} (process {os.getpid()} on {socket.gethostname()})"
        self.topic = topics.Topic(KeyValue, f"presence/{role}", topics.PROMPT)
        self._presence = node.create_publisher(*self.topic)

    def take(self) -> None:
        # A node whose topics are remapped belongs to the graph that they lead to.
        graph = self._node.resolve_topic_name(_OUTPUTS[self._role].name).rpartition("/")[0]
        try:
            self._claim = Claim(self._node.context.get_domain_id(), graph, self._role, self._holder)
        except Taken as taken:
            raise self._refusal(str(taken)) from None
        self._since = time.time_ns()

    def leave(self) -> None:
        if self._claim:
            self._claim.close()
            self._claim = None

    def announce(self) -> None:
        if self._presence.get_subscription_count() > 1:  # One is this node's own.
            self._presence.publish(KeyValue(key=self._holder, value=str(self._since)))

    def on_presence(self, message: KeyValue) -> None:
        require(message.value.isdecimal() and len(message.value) < 30, "no time")
        if message.key == self._holder:
            return
        if (int(message.value), message.key) < (self._since, self._holder):
            raise self._refusal(message.key)
        self._complain(f"a second {self._role} came, and is to end: {message.key}")

    def _refusal(self, holder: str) -> InputError:
        return InputError(
            f"{self._node.get_fully_qualified_name()}: this graph has a {self._role} already: "
            f"{holder}; end that one, or give this run a namespace of its own"
        )


_OUTPUTS = {
    "world": topics.OBSERVATION,
    "controller": topics.CONTEXT,
    "surface": topics.POLICY_INPUT,
    "policy": topics.ACTION,
}
