"""The table of commands, and the one place where a user's error is printed."""

import sys
from collections.abc import Callable

import typer

from pbrms_ros.cli import (
    bringup,
    check,
    draw,
    gazebo,
    keepaway,
    plans,
    play,
    replay,
    report,
    sweep,
    train,
    tune,
)
from pbrms_ros.cli.options import spread_models
from pbrms_ros.errors import InputError
from pbrms_ros.text import one_line

app = typer.Typer(
    help="Search and rescue with priority-based reward-machine switching.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

COMMANDS: dict[str, Callable[..., None]] = {
    "run": play.run,
    "eval": play.evaluate,
    "train": train.train,
    "tune": tune.tune,
    "keepaway": keepaway.keepaway,
    "freeze": plans.freeze,
    "experiment": sweep.experiment,
    "sweep": sweep.sweep,
    "replay": replay.replay,
    "report": report.report,
    "bringup": bringup.bringup,
    "gazebo": gazebo.gazebo,
    "parameters": bringup.parameters,
    "check": check.check,
    "draw": draw.draw,
    "schemas": check.schemas,
}
for name, command in COMMANDS.items():
    app.command(name)(spread_models(command))
_ROS_ARGUMENTS = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=_ROS_ARGUMENTS)(bringup.node)


def main() -> None:
    # colcon's script sets this. pygame's pkg_resources would then refuse valid names of packages.
    vars(sys.modules["__main__"]).pop("__requires__", None)
    try:
        app(prog_name="pbrms")
    except InputError as error:
        print(f"pbrms: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2)
