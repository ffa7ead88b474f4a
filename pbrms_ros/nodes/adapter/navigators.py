"""Hands goals to Nav2: through its NavigateToPose action, or on its goal_pose topic."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose
from pbrms_ros.nodes.adapter.goals import SentGoal
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.wheels import DELIVERY, STOPPING_S
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.robot.navigation import NavigationGoal


class Navigator(Protocol):
    @property
    def busy(self) -> bool:
        """Whether it may still be driving the robot."""

    @property
    def fault(self) -> str | None:
        """Why it can take no goal, if it cannot."""

    def follow(self, goal: NavigationGoal | None, robot: Pose, frame: str) -> None:
        """Call it often, with the goal that is wanted now. None is a stop."""

    def flush(self) -> None:
        """Blocks until the last stop is out."""


class ActionNavigator:
    def __init__(self, link: Link, on_end: Callable[[bool | None], None]) -> None:
        """`on_end` is told whether the wanted goal was reached, or None if it was not tried."""
        try:
            from nav2_msgs.action import NavigateToPose
        except ModuleNotFoundError:
            raise InputError(
                "drive: nav2_msgs is not installed; source a ROS 2 with Nav2"
            ) from None
        self._link = link
        self._on_end = on_end
        self._kind = NavigateToPose
        self._client = link.action_client(NavigateToPose, wire.NAVIGATE)
        self._ids = link.publisher(wire.NAVIGATION_GOAL)
        self._goal: NavigationGoal | None = None
        self._sent: SentGoal | None = None

    @property
    def busy(self) -> bool:
        return self._sent is not None

    @property
    def fault(self) -> str | None:
        if self._client.server_is_ready():
            return None
        return f"nobody offers the action {self._link.full_name(wire.NAVIGATE)}; is Nav2 running?"

    def follow(self, goal: NavigationGoal | None, robot: Pose, frame: str) -> None:
        sent = self._sent
        if sent and (sent.unanswered or self.fault):
            sent.cancel()
            sent.forget()
            self._end(None, "it does not answer")
        elif sent and (goal is None or (self._goal and goal.task != self._goal.task)):
            sent.cancel()  # A new task's goal is sent once this one has ended.
        elif sent and (sent.cancelled or goal is self._goal):
            return
        elif goal and not self.fault:
            self._send(goal, frame)

    def flush(self) -> None:
        if self._sent:
            time.sleep(STOPPING_S)

    def _send(self, goal: NavigationGoal, frame: str) -> None:
        if self._sent:
            self._sent.forget()  # Nav2 reports a superseded goal as aborted.
        # With no stamp, Nav2 takes the latest transform at each new plan.
        pose = PoseStamped(header=wire.to_header(0, frame), pose=wire.to_pose(goal.pose))
        self._goal = goal
        self._sent = SentGoal(self._client, self._kind.Goal(pose=pose), self._on_result)
        self._ids.publish(self._sent.id)

    def _on_result(self, status: int, result: Any) -> None:
        if self._sent and self._sent.cancelled:
            self._sent = None
        elif status == GoalStatus.STATUS_SUCCEEDED:
            self._end(True)
        elif status == GoalStatus.STATUS_CANCELED:
            self._end(None, "another node cancelled it")
        elif result is None:
            self._end(None, "it rejected the goal, so it may not be active yet")
        else:
            self._end(False, f"error code {result.error_code} {result.error_msg}".strip())

    def _end(self, succeeded: bool | None, cause: str = "") -> None:
        self._sent = None
        if not succeeded:
            self._link.node.complain(f"Nav2 did not reach its goal: {cause}")
        self._on_end(succeeded)


class TopicNavigator:
    """A topic cannot cancel a goal, so a stop is a goal where the robot is."""

    busy = False

    def __init__(self, link: Link) -> None:
        self._link = link
        self._goals = link.publisher(wire.GOAL)
        self._goal: NavigationGoal | None = None

    @property
    def fault(self) -> str | None:
        if self._goals.get_subscription_count():
            return None
        return f"nobody listens to {self._goals.topic_name}; is Nav2 running?"

    def follow(self, goal: NavigationGoal | None, robot: Pose, frame: str) -> None:
        if goal is not self._goal:
            self._goal = goal
            header = wire.to_header(self._link.now(), frame)
            pose = wire.to_pose(goal.pose if goal else robot)
            self._goals.publish(PoseStamped(header=header, pose=pose))

    def flush(self) -> None:
        self._goals.wait_for_all_acked(DELIVERY)
