"""One goal of a ROS 2 action, from sending it to its end."""

import time
import uuid
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

ANSWER_S = 5.0  # For a server to accept a goal, or to end one that was cancelled.
REJECTED = GoalStatus.STATUS_UNKNOWN


class SentGoal:
    def __init__(
        self,
        client: ActionClient,
        goal: Any,
        on_end: Callable[[int, Any], None],
        on_feedback: Callable[[Any], None] | None = None,
    ) -> None:
        """`on_end` gets a GoalStatus, and the result unless the goal was rejected."""
        self.id = UUID(uuid=list(uuid.uuid4().bytes))
        self.cancelled = False
        self._on_end: Callable[[int, Any], None] | None = on_end
        self._handle: Any = None
        self._asked_s = time.monotonic()
        sent = client.send_goal_async(goal, on_feedback, self.id)
        sent.add_done_callback(self._on_answer)

    @property
    def unanswered(self) -> bool:
        """Whether the server has ignored the goal, or its cancellation, for too long."""
        waits = self.cancelled or self._handle is None
        return waits and time.monotonic() > self._asked_s + ANSWER_S

    def cancel(self) -> None:
        if self.cancelled:
            return
        self.cancelled = True
        self._asked_s = time.monotonic()
        if self._handle:
            self._handle.cancel_goal_async()

    def forget(self) -> None:
        """Its end is of no more interest."""
        self._on_end = None

    def _on_answer(self, future: Future) -> None:
        handle = future.result()
        if not handle.accepted:
            self._end(REJECTED, None)
            return
        self._handle = handle
        handle.get_result_async().add_done_callback(self._on_result)
        if self.cancelled:
            handle.cancel_goal_async()

    def _on_result(self, future: Future) -> None:
        self._end(future.result().status, future.result().result)

    def _end(self, status: int, result: Any) -> None:
        if self._on_end:
            self._on_end(status, result)
