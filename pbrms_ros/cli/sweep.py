"""`pbrms experiment` and `pbrms sweep`: variants over seeds, here or on Ray."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pbrms_ros.cli.options import Json, print_result
from pbrms_ros.cli.train import CurriculumName, MissionName, command_line
from pbrms_ros.errors import InputError, unknown
from pbrms_ros.specs.documents import override
from pbrms_ros.storage import write_atomically
from pbrms_ros.worlds.world import WorldOptions

if TYPE_CHECKING:
    from pbrms_ros.learning.experiments.trials import Parcel, Trial

# The variants of each. The first row of the table is what the others are tested against.
EXPERIMENTS = {
    "rooms": ["default"],
    **{
        rival: ["default", rival]
        for rival in ("no-curriculum", "no-surface", "recurrent-ppo", "greedy")
    },
    "single-dqn": ["default", "single-dqn", "single-dqn+no-task-input"],
    "paper": ["paper"],
    "mixing": ["no-fine-tuning+no-clutter", "no-fine-tuning+no-clutter+no-mixing"],
}

Out = Annotated[Path, typer.Option(help="The folder of runs. Finished ones are not repeated.")]
Seeds = Annotated[int, typer.Option(min=1, max=1000, help="Runs of each kind, on seeds from 0.")]
Tests = Annotated[int, typer.Option(min=1, help="Episodes in each run's final test.")]
Scale = Annotated[float, typer.Option(min=1e-4, max=1e4, help="Multiplies the training budget.")]
Minutes = Annotated[
    float | None,
    typer.Option(min=1e-3, max=1e6, help="Stop each training after this much CPU time."),
]


def experiment(
    name: Annotated[str, typer.Argument(help=", ".join(EXPERIMENTS))],
    out: Out,
    seeds: Seeds = 5,
    episodes: Tests = 200,
    scale: Scale = 1.0,
    minutes: Minutes = None,
    as_json: Json = False,
) -> None:
    """Run one of the paper's experiments, in this process."""
    if name not in EXPERIMENTS:
        raise InputError(unknown("experiment", name, EXPERIMENTS))
    from pbrms_ros.learning.experiments.trials import plan_trials, run_here

    sizes = [2, 3, 4] if name == "rooms" else [2]
    trials = plan_trials(
        WorldOptions(), None, None, EXPERIMENTS[name], sizes, seeds, episodes, scale
    )
    trials = [override(trial, minutes=minutes) for trial in trials]
    _run(trials, out, run_here, as_json)


def sweep(
    world: WorldOptions,
    out: Out,
    variant: Annotated[
        list[str] | None, typer.Option(help="Repeat it for several; join changes with '+'.")
    ] = None,
    seeds: Seeds = 5,
    episodes: Tests = 200,
    scale: Scale = 1.0,
    minutes: Minutes = None,
    mission: MissionName = None,
    curriculum: CurriculumName = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Local workers; one per core, if left out.")
    ] = None,
    address: Annotated[str | None, typer.Option(help="HOST:PORT of a Ray cluster's head.")] = None,
    as_json: Json = False,
) -> None:
    """Train and test seeds and variants in parallel, on Ray."""
    if address and workers:
        raise InputError("--workers is for a local Ray; a cluster has its own")
    from pbrms_ros.learning.experiments.cluster import run_on_ray
    from pbrms_ros.learning.experiments.trials import plan_trials

    variants = variant or ["default"]
    trials = plan_trials(
        world, mission, curriculum, variants, [world.rooms], seeds, episodes, scale
    )
    trials = [override(trial, minutes=minutes) for trial in trials]
    _run(trials, out, partial(run_on_ray, address=address, workers=workers), as_json)


def _run(
    trials: Sequence["Trial"], out: Path, runner: Callable[..., Iterable["Parcel"]], as_json: bool
) -> None:
    from pbrms_ros.learning.experiments.tables import panels, table
    from pbrms_ros.learning.experiments.trials import finished, keep
    from pbrms_ros.views.curves import draw_curves

    done = {trial.name: result for trial in trials if (result := finished(trial, out))}
    waiting = [trial for trial in trials if trial.name not in done]
    print(f"{len(waiting)} to run, {len(done)} finished before", file=sys.stderr)
    for parcel in runner(waiting, out, command_line()):
        keep(parcel, out)
        done[parcel.result.trial.name] = result = parcel.result
        print(f"{result.trial.name}: success {result.test['success']}", file=sys.stderr)
    results = [done[trial.name] for trial in trials]
    for folder, stages in panels(results).items():
        write_atomically(out / folder / "curves.png", draw_curves(stages))
    if as_json:
        print_result({"rows": table(results)}, as_json)
    else:
        print(_markdown(table(results)))


def _markdown(rows: list[dict[str, Any]]) -> str:
    lines = [[key.replace("_", " ") for key in rows[0]], ["---"] * len(rows[0])]
    lines += [["" if value is None else str(value) for value in row.values()] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
