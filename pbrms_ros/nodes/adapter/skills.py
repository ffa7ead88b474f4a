"""Calls a robot's skills. Each is a pbrms/Skill action or a Trigger service at skills/NAME."""

from collections.abc import Callable, Iterable
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PointStamped
from pbrms.action import Skill
from rclpy.task import Future
from std_srvs.srv import Trigger

from pbrms_ros.nodes.adapter.goals import SentGoal
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.wire.robot_messages import skill_service

CAUSES = {
    Skill.Result.NOBODY_THERE: "nobody is there",
    Skill.Result.OUT_OF_REACH: "the target is out of reach",
    Skill.Result.NO_ANSWER: "there was no answer",
    Skill.Result.HARDWARE: "a hardware fault",
}


class Skills:
    def __init__(
        self, link: Link, names: Iterable[str], on_end: Callable[[bool | None], None]
    ) -> None:
        """`on_end` is told whether a skill succeeded, or None if we cancelled it."""
        self._link = link
        self._on_end = on_end
        self._services = {name: link.client(Trigger, skill_service(name)) for name in names}
        self._actions = {
            name: link.action_client(Skill, skill_service(name)) for name in self._services
        }
        self._goal: SentGoal | None = None
        self._call: Future | None = None
        self.running: str | None = None
        self.progress = ""  # The last feedback, in words.

    def missing(self) -> list[str]:
        return [
            name
            for name, service in self._services.items()
            if not (service.service_is_ready() or self._actions[name].server_is_ready())
        ]

    def start(self, name: str, target: PointStamped) -> None:
        self.running = name
        self.progress = ""
        if self._actions[name].server_is_ready():
            goal = Skill.Goal(name=name, target=target)
            self._goal = SentGoal(self._actions[name], goal, self._on_result, self._on_feedback)
        elif self._services[name].service_is_ready():
            self._call = self._services[name].call_async(Trigger.Request())
            self._call.add_done_callback(self._on_answer)
        else:
            self._fail(f"nobody offers {self._link.full_name(skill_service(name))}")

    def cancel(self) -> None:
        """A service cannot be cancelled, so it runs to its end."""
        if self._goal:
            self._goal.cancel()

    def abandon(self) -> None:
        """Cancels the skill, and does not wait for its end."""
        if self._goal:
            self._goal.cancel()
            self._goal.forget()
        if self._call and self.running:
            self._services[self.running].remove_pending_request(self._call)
        self._clear()

    def _on_feedback(self, message: Any) -> None:
        self.progress = f"{message.feedback.progress:.0%} {message.feedback.note}".strip()

    def _on_result(self, status: int, result: Any) -> None:
        if status == GoalStatus.STATUS_SUCCEEDED:
            self._end(True)
        elif self._goal and self._goal.cancelled:
            self._end(None)
        elif result is None:
            self._fail("its server rejected the goal")
        else:
            self._fail(": ".join(filter(None, [CAUSES.get(result.cause), result.message])))

    def _on_answer(self, future: Future) -> None:
        if future is not self._call:
            return
        answer = future.result()
        if answer and answer.success:
            self._end(True)
        else:
            self._fail(answer.message if answer else "")

    def _fail(self, cause: str) -> None:
        self._link.node.complain(f"the skill {self.running} failed: {cause or 'no cause given'}")
        self._end(False)

    def _end(self, succeeded: bool | None) -> None:
        self._clear()
        self._on_end(succeeded)

    def _clear(self) -> None:
        self._goal = None
        self._call = None
        self.running = None
