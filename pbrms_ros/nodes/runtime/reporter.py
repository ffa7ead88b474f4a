"""The controller's mission report: on its topic all along, and in the log at any ending."""

from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticArray

from pbrms_ros.nodes.display.pictures import Pictures
from pbrms_ros.nodes.runtime.health import OK, WARN, status
from pbrms_ros.nodes.runtime.late_report import report_of
from pbrms_ros.nodes.wire import topics
from pbrms_ros.report import Report

if TYPE_CHECKING:
    from pbrms_ros.nodes.controller import ControllerNode

UNDER_WAY = "under way"


class Reporter:
    def __init__(self, node: "ControllerNode") -> None:
        self._node = node
        self._pictures = Pictures(node, (topics.REPORT, self._message))
        self._unfinished: str | None = UNDER_WAY
        self._has_steps = False

    @property
    def report(self) -> Report:
        return report_of(self._node.controller, self._unfinished)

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
        if self._has_steps and self._node.controller.choice:
            self._pictures.refresh(self._version(), rate)

    def _conclude(self, unfinished: str | None) -> None:
        self._unfinished = unfinished
        self._node.get_logger().info(str(self.report))
        self._pictures.publish(topics.REPORT.name, self._version())

    def _version(self) -> tuple[Any, ...]:
        controller = self._node.controller
        return controller.episode, controller.belief.step, controller.aborted, self._unfinished

    def _message(self) -> DiagnosticArray:
        report = self.report
        totals = {
            "episode": self._node.controller.episode,
            "step": report.steps,
            "risk": report.risk,
            "expected_left": report.expected_left,
            "found": len(report.people),
            "helped": report.helped,
            "unfinished": report.unfinished or "",
        }
        level = OK if report.unfinished in (None, UNDER_WAY) else WARN
        rows = [status("mission", level, report.headline, totals)]
        for person in report.people:
            values = {"x": person.place.x, "y": person.place.y, "found_step": person.found_step}
            values |= {} if person.helped_step is None else {"helped_step": person.helped_step}
            level = WARN if person.helped_step is None else OK
            rows.append(status(person.name, level, str(person), values))
        for lock in report.locked:
            rows.append(status(lock.tile, WARN, str(lock), {"x": lock.place.x, "y": lock.place.y}))
        return DiagnosticArray(header=self._node.header(), status=rows)
