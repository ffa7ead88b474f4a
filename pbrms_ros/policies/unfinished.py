"""Tells the weights of a training that was cut off from those of one that ended."""

import shlex
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pbrms_ros.policies.tensor_files import read_note

CHECKPOINT = "checkpoint.safetensors"


class Reached(BaseModel):
    """How far a training had got. Unfinished weights carry it as their file's note."""

    stages_done: int
    stages: int
    steps: int


class _Evaluation(BaseModel):
    steps: int


class _Curriculum(BaseModel):
    stages: list[Any]


class _Job(BaseModel):
    curriculum: _Curriculum


class _Checkpoint(BaseModel):
    """The part of a checkpoint's progress that says how far it got."""

    job: _Job
    stage: int
    reports: list[_Evaluation]
    keeps_source: bool = False


def why_unfinished(folder: Path, note: str) -> str | None:
    """`note` is that of the folder's weights."""
    try:
        reached = Reached.model_validate_json(note) if note else _from_checkpoint(folder)
    except ValueError:  # The weights themselves are sound, and nothing more can be said of them.
        return None
    if reached is None:
        return None
    return (
        f"{folder}: unfinished weights: training got to stage {reached.stages_done + 1} of "
        f"{reached.stages}, after {reached.steps:,} steps; {how_to_resume(folder)}"
    )


def how_to_resume(folder: Path) -> str:
    if not (folder / CHECKPOINT).is_file():
        return "go on with 'pbrms train --out DIR --resume' on the run's own folder"
    return "go on with: " + shlex.join(["pbrms", "train", "--out", str(folder), "--resume"])


def _from_checkpoint(folder: Path) -> Reached | None:
    """Release 0.1.0 wrote no note, so only the checkpoint beside its weights can tell."""
    progress = _Checkpoint.model_validate_json(read_note(folder / CHECKPOINT))
    stages = len(progress.job.curriculum.stages)
    # A run that learns from a graph has no evaluations, and no end.
    if progress.stage >= stages or progress.keeps_source or not progress.reports:
        return None
    return Reached(stages_done=progress.stage, stages=stages, steps=progress.reports[-1].steps)
