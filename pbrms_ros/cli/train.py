"""`pbrms train`: a curriculum from nothing to a folder of weights."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pbrms_ros.cli.options import Json, print_result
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
    from pbrms_ros.learning.job import plan
    from pbrms_ros.learning.trainer import open_run

    unchanged = seed is mission is curriculum is None and world == WorldOptions()
    job = None if resume and unchanged else plan(world, mission, curriculum, seed or 0)
    command = command_line()
    with open_run(out, job, command, resume=resume, overwrite=overwrite, device=device) as trainer:
        try:
            _show(trainer)
        except KeyboardInterrupt:
            again = shlex.join(["pbrms", "train", "--out", str(out), "--resume"])
            print(f"pbrms: stopped; go on from the last checkpoint with: {again}", file=sys.stderr)
            raise typer.Exit(130) from None
        print_result(trainer.summary(), as_json)


def command_line() -> str:
    return shlex.join(["pbrms", *sys.argv[1:]])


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
                score = report.score
                console.print(
                    f"{report.stage + 1}. {stages[report.stage].name}: {report.steps:,} steps, "
                    f"{report.seconds:.0f} s: success {score.success:.2f} in "
                    f"{score.mean_steps:.0f} steps, {score.stalls} stalls"
                )
                continue
            stage = stages[trainer.progress.stage]
            bars.update(whole, completed=trainer.progress.stage)
            bars.update(
                part, description=stage.name, completed=trainer.stage_steps, total=stage.steps
            )
