"""`pbrms train`: a curriculum from nothing to a folder of weights."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pbrms_ros.cli.options import Json, print_result
from pbrms_ros.text import one_line
from pbrms_ros.worlds.world import WorldOptions

if TYPE_CHECKING:
    from pbrms_ros.learning.trainer import Trainer

MissionName = Annotated[
    str | None,
    typer.Option(help="A mission file, or a shipped mission's name. The world's own, if left out."),
]
CurriculumName = Annotated[
    str | None,
    typer.Option(help="A curriculum file, or a preset such as paper. The mission's, if left out."),
]
Device = Annotated[str, typer.Option(help="cpu, or cuda for a GPU.")]


def train(
    world: WorldOptions,
    out: Annotated[Path, typer.Option(help="The folder for weights, checkpoint and logs.")],
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="The run's seed; 0 if left out.")
    ] = None,
    mission: MissionName = None,
    curriculum: CurriculumName = None,
    policies: Annotated[
        Path | None, typer.Option(help="Weights for a new run to start from.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the folder's checkpoint.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the run that the folder holds.")
    ] = False,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Train the mission's primitive DQNs through a curriculum."""
    from pbrms_ros.learning.job import plan_or_resume
    from pbrms_ros.learning.runs import open_run

    job = plan_or_resume(world, mission, curriculum, seed, resume)
    command = command_line()
    with open_run(
        out, job, command, resume=resume, overwrite=overwrite, device=device, policies=policies
    ) as trainer:
        try:
            _show(trainer)
        except KeyboardInterrupt:
            again = shlex.join(["pbrms", "train", "--out", str(out), "--resume"])
            print(f"pbrms: stopped; go on from the last checkpoint with: {again}", file=sys.stderr)
            raise typer.Exit(130) from None
        print_result(trainer.summary(), as_json)


def command_line() -> str:
    """For a manifest, whose reader refuses control characters."""
    return one_line(shlex.join(["pbrms", *sys.argv[1:]]))


def _show(trainer: "Trainer") -> None:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    title = TextColumn("{task.description}", markup=False)
    columns = title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    stages = trainer.stages
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:
        whole, part = bars.add_task("Stages", total=len(stages)), bars.add_task("")
        for report in trainer.run():
            if report:
                console.print(trainer.describe(report))
                continue
            stage = stages[trainer.progress.stage]
            bars.update(whole, completed=trainer.progress.stage)
            bars.update(
                part, description=stage.name, completed=trainer.stage_steps, total=stage.steps
            )
