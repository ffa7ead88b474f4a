"""The table of commands, and the one place where a user's error is printed."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from pbrms_ros.cli import (
    bringup,
    check,
    draw,
    gazebo,
    interfaces,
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
from pbrms_ros.errors import InputError, InputWarning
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
    "interfaces": interfaces.interfaces,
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


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Ours are for the user, who has no use for a line of source code."""
    show_other = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *more: Any) -> None:
        if issubclass(category, InputWarning):
            print(f"pbrms: warning: {one_line(str(message))}", file=sys.stderr)
        else:
            show_other(message, category, *more)

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def main() -> None:
    # colcon's script sets this. pygame's pkg_resources would then refuse valid names of packages.
    vars(sys.modules["__main__"]).pop("__requires__", None)
    try:
        with _plain_warnings():
            app(prog_name="pbrms")
    except InputError as error:
        print(f"pbrms: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2)
