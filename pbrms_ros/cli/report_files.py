"""The options `--report` and `--picture`, which keep the mission report in files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pbrms_ros.cli.options import check_output, check_suffix
from pbrms_ros.storage import write_atomically

if TYPE_CHECKING:
    from pbrms_ros.control.controller import Controller
    from pbrms_ros.report import Report

ReportFile = Annotated[
    Path | None, typer.Option("--report", help="Save the last mission report as a .json file.")
]
PictureFile = Annotated[
    Path | None, typer.Option("--picture", help="Draw it on the map, as .png, .svg or .pdf.")
]


@dataclass(frozen=True)
class ReportFiles:
    json: Path | None
    picture: Path | None

    @classmethod
    def checked(cls, json: Path | None, picture: Path | None, overwrite: bool) -> "ReportFiles":
        check_suffix("--report", json, ".json")
        check_suffix("--picture", picture, ".png", ".svg", ".pdf")
        for path in filter(None, (json, picture)):
            check_output(path, overwrite)
        return cls(json, picture)

    def write(
        self, report: "Report", controller: "Controller", path: Sequence[tuple[float, float]]
    ) -> None:
        """`path` is the way that the agent went, in metres."""
        if self.json:
            write_atomically(self.json, report.to_json().encode() + b"\n")
        if self.picture:
            from pbrms_ros.views.report_picture import draw_report
            from pbrms_ros.views.report_scene import scene_of

            scene = scene_of(report, controller, path)
            write_atomically(self.picture, draw_report(scene, self.picture.suffix[1:].lower()))
