"""Opens a training run: a new one, or the one that a folder holds."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import torch

from pbrms_ros.errors import InputError
from pbrms_ros.learning.evaluation import Course
from pbrms_ros.learning.job import Job, Progress
from pbrms_ros.learning.run_folder import RunFolder
from pbrms_ros.learning.survey import survey
from pbrms_ros.learning.trainer import Trainer
from pbrms_ros.policies.weights import load_weights
from pbrms_ros.surface.motion import MotionModel


@contextmanager
def open_run(
    out: Path,
    job: Job | None,
    command: str,
    *,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "cpu",
    policies: str | Path | None = None,
    live: bool = False,
) -> Iterator[Trainer]:
    """Starts `job` in the folder, or resumes the run there, which must then be of the same job."""
    if resume and overwrite:
        raise InputError("choose one of --resume and --overwrite")
    if job is None and not out.expanduser().exists():
        raise InputError(f"{out}: no such folder, so there is no run to resume")
    torch.set_num_threads(1)  # Networks this small are slower on several.
    with closing(RunFolder(out)) as folder:
        if job is None or (resume and folder.resumable):
            progress, arrays = folder.load()
            if changed := [key for key, value in job or () if value != getattr(progress.job, key)]:
                raise InputError(
                    f"{out}: this run was started with another {' and '.join(changed)}; "
                    "to go on with it, give only --out and --resume"
                )
            if live:
                _check_live(progress.job, progress.motion)
            courses = None if live else _courses(progress.job, progress.stage)
            trainer = Trainer(folder, progress, device, courses)
            trainer.restore(arrays)
        else:
            source = Path(policies).expanduser() if policies else None
            keeps_source = source is not None and folder.holds_weights_of(source)
            progress = Progress(job=job, command=command, keeps_source=keeps_source)
            trainer = _start(folder, progress, device, source, live)
            folder.claim(overwrite, keep_weights=keeps_source)
        trainer.save()  # A resumed run may have died between its checkpoint and the rest.
        yield trainer


def _start(
    folder: RunFolder, progress: Progress, device: str, source: Path | None, live: bool
) -> Trainer:
    """Weights to start from keep their kind of surface, though its model is learned anew."""
    job = progress.job
    courses = None if live else _courses(job, 0)
    manifest, weights = load_weights(source, job.load_mission()) if source else (None, {})
    motion = manifest.motion if manifest else None
    if courses is None:
        _check_live(job, motion)
    elif motion or not source:
        envs = [env for course in courses.values() for env in course.envs]
        motion = survey(job, envs, insist=motion is not None)
    trainer = Trainer(folder, progress.model_copy(update={"motion": motion}), device, courses)
    if source and manifest:
        trainer.start_from(source, manifest, weights)
    return trainer


def _courses(job: Job, first: int) -> dict[int, Course]:
    """Built at once, so that a wrong world is refused before anything is overwritten or trained."""
    mission = job.load_mission()
    stages = enumerate(job.curriculum.stages[first:], first)
    return {index: Course(stage, mission, job.world) for index, stage in stages}


def _check_live(job: Job, motion: MotionModel | None) -> None:
    if motion or job.load_mission().surface.kind == "learned":
        raise InputError(
            "source: a graph's topics do not carry what a learned surface pays for an action; "
            "train these weights with 'pbrms train' or source:=curriculum"
        )
