"""The report of a controller that joined its episode late, having found no journal."""

from dataclasses import dataclass

from pbrms_ros.control.controller import Controller
from pbrms_ros.report import Report, make_report


@dataclass(frozen=True)
class LateReport(Report):
    missed_steps: int = 0

    @property
    def headline(self) -> str:
        return f"knowing nothing of {self.missed_steps} steps, {super().headline}"


def report_of(controller: Controller, unfinished: str | None) -> Report:
    """Says so if people may have been found or helped at steps that the controller never saw."""
    report = make_report(controller, unfinished)
    taken = sum(controller.spent.values())
    missed = report.steps + 1 - taken
    return LateReport(**vars(report), missed_steps=missed) if taken and missed > 0 else report
