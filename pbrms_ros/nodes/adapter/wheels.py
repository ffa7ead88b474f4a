"""Publishes velocities, and falls silent when someone else is to drive."""

import time

from geometry_msgs.msg import TwistStamped
from rclpy.duration import Duration

from pbrms_ros.geometry import Twist
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.wire import robot_messages as wire

# A stop is repeated for this long, since a base that listens best-effort may miss one.
STOPPING_S = 0.25
REPEAT_S = 0.05
DELIVERY = Duration(seconds=1)


class Wheels:
    def __init__(self, link: Link, stamped: bool, base_frame: str) -> None:
        self._link = link
        self._stamped = stamped
        self._base_frame = base_frame
        self.topic = wire.velocity_topic(stamped)
        self._commands = link.publisher(self.topic)
        self._stop_until_s = 0.0
        self._moving = False  # The last command was not a stop.

    @property
    def in_motion(self) -> bool:
        """Whether the base may still be acting on one of our commands."""
        return self._moving or time.monotonic() < self._stop_until_s

    def drive(self, twist: Twist) -> None:
        if self._moving and twist == Twist():
            self._stop_until_s = time.monotonic() + STOPPING_S
        self._moving = twist != Twist()
        message = wire.to_twist(twist)
        if self._stamped:
            header = wire.to_header(self._link.now(), self._base_frame)
            message = TwistStamped(header=header, twist=message)
        self._commands.publish(message)

    def stop(self) -> None:
        """Ends a motion that another node began."""
        self._moving = True
        self.drive(Twist())

    def hand_over(self) -> None:
        """Someone else drives now, so no more stops are due."""
        self._moving = False
        self._stop_until_s = 0.0

    def release(self) -> None:
        """Stops our own motion, and then sends nothing, so that a joystick or Nav2 can drive."""
        if self.in_motion:
            self.drive(Twist())

    def stop_for_good(self) -> None:
        """Blocks until the stop is out. It could otherwise be lost with its publisher."""
        while self.in_motion:
            self.drive(Twist())
            time.sleep(REPEAT_S)
        self._commands.wait_for_all_acked(DELIVERY)
