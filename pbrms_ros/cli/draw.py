"""`pbrms draw`: a machine, a mission or a plan, as Mermaid or as a picture."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pbrms_ros.cli.check import ForMission
from pbrms_ros.cli.options import Overwrite, check_output
from pbrms_ros.errors import InputError, unknown
from pbrms_ros.specs.documents import read
from pbrms_ros.storage import write_atomically

if TYPE_CHECKING:
    from pbrms_ros.views.diagram import Diagram

_PICTURES = (".png", ".svg", ".pdf")
_FENCES = {".mmd": "{}", ".md": "```mermaid\n{}```\n"}
_DRAWN = re.compile(rb"\s*(```mermaid[^`]*```\s*)?")


def draw(
    file: Annotated[str, typer.Argument(help="A machine, mission or plan, or a mission's name.")],
    out: Annotated[
        Path | None,
        typer.Option(help="A .png, .svg, .pdf, .mmd or .md file. If left out, Mermaid is printed."),
    ] = None,
    snmdp: Annotated[
        bool, typer.Option("--snmdp", help="Draw the decision process that a plan gives.")
    ] = False,
    mission: ForMission = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw machines and their priorities, or a plan."""
    from pbrms_ros.views.mermaid import mermaid

    suffix = out.suffix.lower() if out else ".mmd"
    if suffix not in (known := [*_PICTURES, *_FENCES]):
        raise InputError(f"--out: {unknown('format', suffix, known)}")
    if out and suffix == ".md" and out.is_file() and not _DRAWN.fullmatch(out.read_bytes()):
        raise InputError(
            f"{out}: holds more than a diagram, which would be lost; name another file"
        )
    if out:
        check_output(out, overwrite)
    diagram = _diagram(file, mission, snmdp)
    if out is None:
        typer.echo(mermaid(diagram).encode(), nl=False)  # UTF-8, whatever the locale.
    elif suffix in _FENCES:
        write_atomically(out, _FENCES[suffix].format(mermaid(diagram)).encode())
    else:
        from pbrms_ros.views.diagram_picture import picture

        write_atomically(out, picture(diagram, suffix[1:]))


def _diagram(file: str, mission: str | None, snmdp: bool) -> "Diagram":
    from pbrms_ros.cli.inspection import lone_machine
    from pbrms_ros.cli.kinds import Company, kind_of
    from pbrms_ros.machines.grounding import load_text_machine
    from pbrms_ros.machines.mission import load_mission
    from pbrms_ros.machines.reward_machine import load_reward_machine
    from pbrms_ros.plans import load_plan, plan_graph, snmdp_graph
    from pbrms_ros.specs.machine_text import is_machine_text
    from pbrms_ros.views.diagram import (
        machine_diagram,
        mission_diagram,
        plan_diagram,
        reward_machine_diagram,
    )

    path = Path(file)
    if is_text := is_machine_text(path):
        kind = "machine"
    else:
        kind = kind_of(read(path)) if path.suffix or path.is_file() else "mission"
    if kind == "plan":
        return plan_diagram((snmdp_graph if snmdp else plan_graph)(load_plan(path)))
    if snmdp:
        raise InputError(f"--snmdp: only a plan has one, and {file} is a {kind}")
    if kind == "mission":
        return mission_diagram(load_mission(file))
    if is_text and mission:
        return machine_diagram(load_text_machine(path, load_mission(mission).vocabulary))
    if is_text:
        return reward_machine_diagram(load_reward_machine(path))
    if kind == "machine":
        return machine_diagram(lone_machine(path, Company([path], mission))[0])
    raise InputError(f"{file}: a {kind} cannot be drawn; give a machine, a mission or a plan")
