"""Publishes pictures: latched, throttled, and drawn only for someone who listens."""

import time
from collections.abc import Callable, Hashable
from typing import Any

from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.wire.topics import Topic

MAX_SHARE = 0.03  # Of the loop's time. Pictures of a large map come less often instead.


class Pictures:
    def __init__(self, node: ManagedNode[Any], *drawings: tuple[Topic, Callable[[], Any]]) -> None:
        self._health = node.health
        self._drawings = {
            topic.name: (node.create_publisher(*topic), draw) for topic, draw in drawings
        }
        self._shown: dict[str, Hashable] = {}
        self._due = self._drawn = 0.0
        self._steps = 0

    def refresh(self, version: Hashable, rate: float) -> None:
        """Publishes all that are out of date, unless it is too soon."""
        began, steps = time.monotonic(), self._health.steps
        if began >= self._due and sum(self.show(name, version) for name in self._drawings):
            # In a slow world, drawing fits between two steps and holds nothing up.
            between_steps = (began - self._drawn) / max(steps - self._steps, 1)
            held_up = time.monotonic() - began - between_steps
            self._due = began + max(0.9 / rate, held_up / MAX_SHARE)
            self._drawn, self._steps = began, steps

    def show(self, name: str, version: Hashable) -> bool:
        """Publishes one now, if it is out of date and anyone listens."""
        publisher, _ = self._drawings[name]
        if not publisher.get_subscription_count() or self._shown.get(name) == version:
            return False
        self.publish(name, version)
        return True

    def publish(self, name: str, version: Hashable) -> None:
        """Publishes one now, also for those who will listen only later."""
        publisher, draw = self._drawings[name]
        publisher.publish(draw())
        self._shown[name] = version
