"""`pbrms report`: the mission report after a crash."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pbrms_ros import interfaces
from pbrms_ros.cli.options import Json, Overwrite
from pbrms_ros.cli.report_files import PictureFile, ReportFile, ReportFiles
from pbrms_ros.errors import InputError, needs_extra
from pbrms_ros.nodes.runtime.state_files import state_folder


def report(
    source: Annotated[
        Path | None,
        typer.Argument(help="A controller's journal, or a bag. The newest journal, if left out."),
    ] = None,
    mission: Annotated[
        str | None, typer.Option(help="The mission that ran. The recorded one, if left out.")
    ] = None,
    json_file: ReportFile = None,
    picture: PictureFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Give the mission report of a graph's last episode, from its journal or a bag."""
    files = ReportFiles.checked(json_file, picture, overwrite)
    interfaces.require()
    with needs_extra("ros"):
        from pbrms_ros.nodes.recordings.aftermath import from_bag, from_journal

    source = source or _newest_journal()
    is_bag = source.is_dir() or source.suffix in (".mcap", ".db3")
    aftermath = (from_bag if is_bag else from_journal)(source, mission)
    made = aftermath.report()
    print(made.to_json() if as_json else made)
    files.write(made, aftermath.controller, aftermath.path)


def _newest_journal() -> Path:
    journals = list(state_folder().glob("*.journal"))
    if not journals:
        raise InputError(f"{state_folder()}: holds no journal; name one, or a bag")
    newest = max(journals, key=lambda path: path.stat().st_mtime)
    print(f"pbrms: from {newest}", file=sys.stderr)
    return newest
