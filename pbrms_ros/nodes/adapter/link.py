"""The topics and clients that a node makes from its parameters, and must drop on cleanup."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rclpy.action import ActionClient
from rclpy.client import Client
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.wire.topics import PROMPT, Topic


class Link:
    def __init__(self, node: ManagedNode[Any]) -> None:
        self.node = node
        self._closers = ExitStack()

    def now(self) -> float:
        return self.node.stamp() / 1e9

    def full_name(self, name: str) -> str:
        """With the namespace, and after remapping."""
        return str(self.node.resolve_topic_name(name))

    def listen(
        self, topic: Topic, take: Callable[[Any], None], qos: QoSProfile = PROMPT
    ) -> Subscription:
        """`take` runs while the node is inactive too, so that no latched message is lost."""
        subscription = self.node.listen(topic, take, qos, always=True)
        self._closers.callback(self.node.destroy_subscription, subscription)
        return subscription

    def publisher(self, topic: Topic) -> Publisher:
        publisher = self.node.create_publisher(*topic)
        self._closers.callback(self.node.destroy_publisher, publisher)
        return publisher

    def service(self, kind: type, name: str, answer: Callable[[Any, Any], Any]) -> None:
        service = self.node.create_service(kind, name, answer)
        self._closers.callback(self.node.destroy_service, service)

    def client(self, kind: type, name: str) -> Client:
        client = self.node.create_client(kind, name)
        self._closers.callback(self.node.destroy_client, client)
        return client

    def action_client(self, kind: type, name: str) -> ActionClient:
        client = ActionClient(self.node, kind, name)
        self._closers.callback(client.destroy)
        return client

    def close(self) -> None:
        self._closers.close()
