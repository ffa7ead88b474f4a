"""The controller's mission report: on its topic all along, and in the log at any ending."""

from typing import Any

from pbrms import msg

from pbrms_ros.control.controller import Controller
from pbrms_ros.nodes.display.pictures import Pictures
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.runtime.late_report import report_of
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.reports import to_report
from pbrms_ros.report import Report

UNDER_WAY = "under way"


class Reporter:
    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._pictures = Pictures(node, (topics.REPORT, self._message))
        self._unfinished: str | None = UNDER_WAY
        self._has_steps = False

    def watch(self, controller: Controller) -> None:
        self._controller = controller
        self._has_steps = False

    @property
    def report(self) -> Report:
        return report_of(self._controller, self._unfinished)

    @property
    def ended(self) -> bool:
        """Whether the controller has taken its episode's last observation."""
        return self._unfinished is None

    def follow(self, final: bool) -> None:
        """Call it once the controller has taken a step."""
        self._has_steps = True
        self._unfinished = UNDER_WAY
        if final:
            self._conclude(None)

    def cut_short(self, cause: str) -> None:
        """Gives the report so far, unless the last step's has been given already."""
        if self._has_steps and self._unfinished == UNDER_WAY:
            self._conclude(cause)

    def refresh(self, rate: float) -> None:
        if self._has_steps and self._controller.choice:
            self._pictures.refresh(self._version(), rate)

    def _conclude(self, unfinished: str | None) -> None:
        self._unfinished = unfinished
        self._node.get_logger().info(str(self.report))
        self._pictures.publish(topics.REPORT.name, self._version())

    def _version(self) -> tuple[Any, ...]:
        controller = self._controller
        return controller.episode, controller.belief.step, controller.aborted, self._unfinished

    def _message(self) -> msg.Report:
        return to_report(self.report, self._controller.episode or 0, self._node.header())
