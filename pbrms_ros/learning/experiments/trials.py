"""One variant trained on one seed and then tested, and the folder that keeps the results."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pbrms_ros.agent import Agent
from pbrms_ros.episodes import play, summarise
from pbrms_ros.errors import InputError, InputWarning, needs_extra
from pbrms_ros.learning.experiments.variants import GREEDY, PAPER, PPO, least_steps, vary
from pbrms_ros.learning.job import Job, plan
from pbrms_ros.learning.runs import open_run
from pbrms_ros.policies.loading import load_policy
from pbrms_ros.policies.weights import MANIFEST, WEIGHTS
from pbrms_ros.specs.documents import Strict, load, override
from pbrms_ros.storage import write_atomically
from pbrms_ros.worlds.world import WorldOptions, make_world

RESULT = "result.json"


class Trial(Strict):
    variant: str
    job: Job
    episodes: int  # Of the final test, on seeds from 0.
    minutes: float | None = None  # Of CPU time, after which training stops wherever it is.

    @property
    def cpu_seconds(self) -> float:
        return 60 * (self.minutes or math.inf)

    @property
    def rooms(self) -> int | None:
        return self.job.world.rooms if self.job.world.name == "gridworld" else None

    @property
    def name(self) -> str:
        place = f"rooms-{self.rooms}" if self.rooms else self.job.world.name
        return f"{self.variant}/{place}/seed-{self.job.seed}"


class Result(Strict):
    format: Literal[1] = 1
    trial: Trial
    test: dict[str, Any]
    steps: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    curves: Sequence[tuple[str, Sequence[tuple[int, float]]]] = ()


class Parcel(NamedTuple):
    """What a worker sends home, which need not share a disk with it."""

    result: Result
    files: dict[str, bytes]


def plan_trials(
    world: WorldOptions,
    mission: str | None,
    curriculum: str | None,
    variants: Iterable[str],
    sizes: Iterable[int],
    seeds: int,
    episodes: int,
    scale: float,
) -> list[Trial]:
    trials = []
    for variant, rooms in product(dict.fromkeys(variants), dict.fromkeys(sizes)):
        preset = PAPER if PAPER in variant.split("+") else curriculum
        job = plan(override(world, rooms=rooms), mission, preset, 0)
        job = override(job, curriculum=vary(job.curriculum, variant, scale))
        if variant == PPO:
            with needs_extra("baselines"):
                import sb3_contrib  # noqa: F401
        trials += [
            Trial(variant=variant, job=override(job, seed=seed), episodes=episodes)
            for seed in range(1 if variant == GREEDY else seeds)
        ]
    return trials


def run_trial(trial: Trial, out: Path, command: str) -> Parcel:
    """Goes on from the trial's checkpoint, if this machine has one."""
    job, folder = trial.job, out / trial.name
    if trial.variant == PPO:
        return Parcel(_run_ppo(trial, folder), {})
    spent: dict[str, Any] = {}
    files = {}
    if trial.variant != GREEDY:
        with open_run(folder, job, command, resume=True) as trainer:
            steps = trainer.run()
            while (
                not trainer.progress.finished and trainer.progress.cpu_seconds < trial.cpu_seconds
            ):
                next(steps)
        last = trainer.progress.reports[-1]
        spent = last.model_dump(include={"steps", "seconds", "cpu_seconds"})
        spent["curves"] = trainer.progress.curves()
        files = {name: (folder / name).read_bytes() for name in (MANIFEST, WEIGHTS)}
    mission, world = job.load_mission(), make_world(job.world)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # The time limit leaves weights unfinished.
        agent = Agent(mission, load_policy(mission, folder, "dqn" if files else GREEDY))
    test = summarise([play(agent, world, seed) for seed in range(trial.episodes)])
    return Parcel(Result(trial=trial, test=test, **spent), files)


def run_here(trials: Sequence[Trial], out: Path, command: str) -> Iterator[Parcel]:
    return (run_trial(trial, out, command) for trial in trials)


def keep(parcel: Parcel, out: Path) -> None:
    """The result goes last, since it marks the trial as finished."""
    result = {RESULT: parcel.result.model_dump_json().encode()}
    for name, data in (parcel.files | result).items():
        write_atomically(out / parcel.result.trial.name / name, data)


def finished(trial: Trial, out: Path) -> Result | None:
    """A trial that now has more minutes is not finished, and goes on from its checkpoint."""
    path = out / trial.name / RESULT
    if not path.exists():
        return None
    result = load(path, Result)
    before = result.trial.minutes
    if (
        before
        and before < (trial.minutes or 0)
        and override(result.trial, minutes=trial.minutes) == trial
    ):
        return None
    if result.trial != trial:
        raise InputError(f"{path}: is from other settings than these; choose another --out")
    return result


def _run_ppo(trial: Trial, folder: Path) -> Result:
    from pbrms_ros.learning.experiments.recurrent_ppo import RecurrentBaseline

    baseline = RecurrentBaseline(trial.job, folder)
    steps = math.inf if trial.minutes else least_steps(trial.job.curriculum)
    spent = baseline.train(steps, trial.cpu_seconds)
    test = summarise([baseline.play(seed) for seed in range(trial.episodes)])
    return Result(trial=trial, test=test, **spent.model_dump(exclude={"job"}))
