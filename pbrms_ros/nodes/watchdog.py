"""The `watchdog` node: stops the robot if the `robot` node dies or hangs while it drives.

Some bases keep their last command for ever. At all other times this node is silent.
"""

import time
from typing import Any

from action_msgs.srv import CancelGoal

from pbrms_ros.geometry import Twist
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.wheels import Wheels
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.runtime.parameters import WatchdogParameters
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics

CHECK_S = 0.02
SILENCE_S = 0.25  # The `robot` node says every 0.05 s whether it drives.
IN_FLIGHT_S = 0.1  # A command that comes this long after its last word is someone else's.


class WatchdogNode(ManagedNode[WatchdogParameters]):
    def __init__(self, **options: Any) -> None:
        super().__init__("watchdog", WatchdogParameters, **options)
        self._heard_s: float | None = None  # None once there is nothing left to stop.
        self.every(CHECK_S, self._check)

    def configure(self) -> None:
        self._link = link = Link(self)
        self._wheels = Wheels(link, self.settings.stamped, self.settings.robot_base_frame)
        self._cancels = link.client(CancelGoal, f"{wire.NAVIGATE}/_action/cancel_goal")
        self._driving = False
        self._goal: Any = None
        link.listen(wire.DRIVING, self._on_driving)
        link.listen(wire.NAVIGATION_GOAL, self._on_goal, topics.LATCHED)
        link.listen(self._wheels.topic, self._on_command)

    def deactivate(self) -> None:
        """A launch file ends this node as soon as the `robot` node has died."""
        self._stop_robot()
        self._wheels.stop_for_good()

    def cleanup(self) -> None:
        self._link.close()

    def _on_driving(self, message: Any) -> None:
        self._heard_s = time.monotonic()
        self._driving = message.data
        self._wheels.hand_over()

    def _on_goal(self, message: Any) -> None:
        self._goal = message

    def _on_command(self, message: Any) -> None:
        twist = wire.from_twist(message.twist if self.settings.stamped else message)
        is_late = self._heard_s is None or time.monotonic() > self._heard_s + IN_FLIGHT_S
        if is_late and twist != Twist():
            self._driving = False
            self._wheels.hand_over()

    def _check(self) -> None:
        if not self.active:
            return
        if self._heard_s is not None and time.monotonic() > self._heard_s + SILENCE_S:
            if self._driving:
                self.complain("the robot node fell silent while it drove, so the robot was stopped")
            self._stop_robot()
        self._wheels.release()

    def _stop_robot(self) -> None:
        if self._driving:
            self._wheels.stop()
        if self._goal and self._heard_s is not None:
            # Only our own goal is cancelled. If it has ended, this does nothing.
            request = CancelGoal.Request()
            request.goal_info.goal_id = self._goal
            self._cancels.call_async(request)
        self._driving = False
        self._heard_s = None
