"""Looks frames up in tf2. Import it only if `use_tf` is set, as the ROS wheels have no tf2."""

from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, ExtrapolationException, TransformException

from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.placement import NoTransform, Placement
from pbrms_ros.nodes.wire.robot_messages import seconds
from pbrms_ros.nodes.wire.topics import Topic

# Relative names, as Nav2 remaps them, so that each robot's namespace has a tree of its own.
MOVING = Topic(TFMessage, "tf", QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT))
STATIC = Topic(
    TFMessage, "tf_static", QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
)


class Transforms:
    def __init__(self, link: Link, tolerance_s: float) -> None:
        self._link = link
        self._tolerance_s = tolerance_s
        self._buffer = Buffer()
        self._heard_s = 0.0
        link.listen(MOVING, self._on_moving, MOVING.offered)
        link.listen(STATIC, self._on_static, STATIC.offered)

    def latest(self, parent: str, child: str) -> Placement:
        """Raises NoTransform. The stamp of a static transform is 0."""
        return self._look_up(parent, child, Time())

    def at(self, parent: str, child: str, stamp: float) -> Placement:
        """Raises NoTransform. The latest one stands in for one that has yet to arrive."""
        try:
            return self._look_up(parent, child, Time(nanoseconds=max(round(stamp * 1e9), 0)))
        except NoTransform as error:
            if not isinstance(error.__cause__, ExtrapolationException):
                raise
        latest = self.latest(parent, child)
        if abs(stamp - latest.stamp) > self._tolerance_s:
            raise NoTransform(
                f"the transform from {parent} to {child} is stamped "
                f"{abs(stamp - latest.stamp):.0f} s apart from the data"
            )
        return latest

    def _look_up(self, parent: str, child: str, time: Time) -> Placement:
        try:
            found = self._buffer.lookup_transform_core(parent, child.lstrip("/"), time)
        except TransformException as error:
            raise NoTransform(f"TF has no transform from {parent} to {child}") from error
        return Placement.of(seconds(found.header.stamp), found.transform)

    def _on_moving(self, message: Any) -> None:
        now = self._link.now()
        if now < self._heard_s:
            self._buffer.clear()  # A simulator started again, and tf2 refuses older stamps.
        self._heard_s = now
        for transform in message.transforms:
            self._buffer.set_transform(transform, "tf")

    def _on_static(self, message: Any) -> None:
        for transform in message.transforms:
            self._buffer.set_transform_static(transform, "tf_static")
