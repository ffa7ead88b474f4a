"""`pbrms interfaces`: builds pbrms.msg and pbrms.action, which pip leaves out."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pbrms_ros.interfaces import provide


def interfaces(
    prefix: Annotated[
        Path | None,
        typer.Option(help="Build them here, and not in this Python environment. Then source them."),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Even if they are up to date, as after a ROS upgrade.")
    ] = False,
) -> None:
    """Build the ROS 2 messages and actions, against a sourced ROS 2 or the `ros` extra."""
    built = provide(prefix, again)
    print(f"The ROS interfaces are in {built}.")
    if (setup := built / "setup.sh").is_file():
        print(f"To use pbrms with the ros2 command: source {shlex.quote(str(setup))}")
