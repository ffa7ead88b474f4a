"""Publishes pictures: latched, throttled, and drawn only for someone who listens."""

import time
from collections.abc import Callable, Hashable
from typing import Any

from rclpy.node import Node

from pbrms_ros.nodes.topics import Topic

MAX_SHARE = 0.1  # Of the node's time. Pictures of a large map come less often instead.


class Pictures:
    def __init__(self, node: Node, *drawings: tuple[Topic, Callable[[], Any]]) -> None:
        self._drawings = {
            topic.name: (node.create_publisher(*topic), draw) for topic, draw in drawings
        }
        self._shown: dict[str, Hashable] = {}
        self._due = 0.0

    def refresh(self, version: Hashable, rate: float) -> None:
        """Publishes all that are out of date, unless it is too soon."""
        began = time.monotonic()
        if began >= self._due and sum(self.show(name, version) for name in self._drawings):
            self._due = began + max(0.9 / rate, (time.monotonic() - began) / MAX_SHARE)

    def show(self, name: str, version: Hashable) -> bool:
        """Publishes one now, if it is out of date and anyone listens."""
        publisher, draw = self._drawings[name]
        if not publisher.get_subscription_count() or self._shown.get(name) == version:
            return False
        publisher.publish(draw())
        self._shown[name] = version
        return True
