"""A folder of trained weights: weights.safetensors, and manifest.json to say what they are."""

import warnings
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pbrms_ros.errors import InputError, InputWarning
from pbrms_ros.machines.mission import Mission, SurfaceSettings
from pbrms_ros.policies.tensor_files import Arrays, read_tensors, write_tensors
from pbrms_ros.policies.unfinished import CHECKPOINT, Reached, how_to_resume, why_unfinished
from pbrms_ros.specs.documents import Document, Strict, read
from pbrms_ros.storage import write_atomically
from pbrms_ros.surface.motion import MotionModel

MANIFEST, WEIGHTS = "manifest.json", "weights.safetensors"
SHARED = "all"  # The name of the network, where one serves every primitive.
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...], Field(min_length=1, max_length=8)
]


class Manifest(Strict):
    format: Literal[1]
    mission: str
    seed: int
    command: str
    versions: dict[str, str]
    surface: SurfaceSettings
    hidden: Widths
    sight: int | None = Field(None, ge=1)
    primitives: dict[str, tuple[str, ...]] = Field(description="Each one's action names.")
    actions: dict[str, int] = Field(description="Each action's code in the world.")
    single_dqn: bool = False
    task_input: bool = Field(False, description="Each input ends with one flag per primitive.")
    motion: MotionModel | None = Field(None, description="What a learned surface is the value of.")

    def network(self, primitive: str) -> tuple[str, tuple[str, ...]]:
        """The name of the primitive's network, and the action of each of its outputs."""
        if self.single_dqn:
            return SHARED, tuple(self.actions)
        return primitive, self.primitives[primitive]

    def task_flags(self, primitive: str) -> NDArray[np.float32]:
        """What follows the crop in the primitive's inputs. Without `task_input`, it is empty."""
        names = self.primitives if self.task_input else ()
        return np.array([name == primitive for name in names], np.float32)


def save_weights(
    folder: Path, manifest: Manifest, arrays: Arrays, unfinished: Reached | None = None
) -> None:
    """A run's manifest never changes, so a reader cannot meet one that is out of step."""
    write_atomically(folder / MANIFEST, manifest.model_dump_json(indent=2).encode() + b"\n")
    write_tensors(folder / WEIGHTS, arrays, unfinished.model_dump_json() if unfinished else "")


def load_weights(folder: Path, mission: Mission) -> tuple[Manifest, Arrays]:
    """Warns if they are of a training that has not ended."""
    if (folder / CHECKPOINT).is_file() and not (folder / WEIGHTS).exists():
        raise InputError(
            f"{folder}: no weights yet, as training has not reached its first evaluation; "
            + how_to_resume(folder)
        )
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder}: not a folder of weights, as it has no {MANIFEST}; "
            "make one with 'pbrms train --out DIR'"
        )
    document, manifest = _read_manifest(folder)
    _check_fit(document, manifest, mission)
    arrays, note = read_tensors(folder / WEIGHTS)
    for name, array in arrays.items():
        if array.dtype != np.float32 or not np.isfinite(array).all():
            raise InputError(f"{folder / WEIGHTS}: {name}: should hold finite float32 values")
    if remark := why_unfinished(folder, note):
        warnings.warn(remark, InputWarning, stacklevel=2)
    return manifest, arrays


def load_motion(folder: Path | None, mission: Mission) -> MotionModel | None:
    """The model for a surface that is run without these weights' networks, if they have one."""
    if folder and mission.surface.may_be_learned and (folder / MANIFEST).is_file():
        return _read_manifest(folder)[1].motion
    return None


def _read_manifest(folder: Path) -> tuple[Document, Manifest]:
    document = read(folder / MANIFEST)
    manifest = document.validate(Manifest)
    if (manifest.surface.kind == "learned") != (manifest.motion is not None):
        raise document.error(["surface", "kind"], "is 'learned' with a 'motion', and only then")
    return document, manifest


def _check_fit(document: Document, manifest: Manifest, mission: Mission) -> None:
    misfit = f"does not fit the mission {mission.name!r}, which"
    for primitive, actions in mission.primitives.items():
        if primitive not in manifest.primitives:
            raise document.error(["primitives"], f"{misfit} needs the primitive {primitive!r}")
        if sorted(actions) != sorted(manifest.primitives[primitive]):
            cause = f"{misfit} gives it the actions {list(actions)}"
            raise document.error(["primitives", primitive], cause)
        for name in manifest.network(primitive)[1]:
            action = mission.vocabulary.actions.get(name)
            if action is None or action.code != manifest.actions.get(name):
                has = f"gives it the code {action.code}" if action else "has no such action"
                raise document.error(["actions", name], f"{misfit} {has}")
    # The other settings change only the reward, which a trained network no longer needs.
    takes_ours = manifest.motion is not None and mission.surface.may_be_learned
    for setting in ("crop", "power") if takes_ours else ("kind", "crop", "power"):
        if (wanted := getattr(mission.surface, setting)) != getattr(manifest.surface, setting):
            raise document.error(["surface", setting], f"{misfit} has {wanted!r}")
