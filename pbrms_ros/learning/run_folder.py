"""A training run's folder, which one process holds at a time and nobody overwrites unasked."""

import fcntl
import os
import shutil
from pathlib import Path

from pydantic import ValidationError

from pbrms_ros.errors import InputError
from pbrms_ros.learning.job import Progress
from pbrms_ros.policies.tensor_files import Arrays, read_tensors, write_tensors
from pbrms_ros.policies.unfinished import CHECKPOINT
from pbrms_ros.policies.weights import MANIFEST, WEIGHTS
from pbrms_ros.specs.documents import first_fault

CURVES = "curves.png"
LOGS = "training-logs"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path = path.expanduser()
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(path, os.O_RDONLY)
        except OSError as error:
            raise InputError(f"{path}: cannot use as a folder: {error.strerror}") from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # It goes with the process.
        except BlockingIOError:
            self.close()
            raise InputError(f"{path}: another training run is writing here") from None

    def close(self) -> None:
        os.close(self._lock)

    @property
    def resumable(self) -> bool:
        return (self.path / CHECKPOINT).exists()

    def holds_weights_of(self, source: Path) -> bool:
        """Whether these are the very files, under whichever name."""
        try:
            return (self.path / WEIGHTS).samefile(source / WEIGHTS)
        except OSError:
            return False

    def claim(self, overwrite: bool, keep_weights: bool) -> None:
        """Makes room for a new run. Files that are not a run's are left alone."""
        names = (WEIGHTS, MANIFEST, CURVES, LOGS, CHECKPOINT)
        for path in (self.path / name for name in names if (self.path / name).exists()):
            if not overwrite:
                raise InputError(
                    f"{self.path}: already holds a run's {path.name}; go on with --resume, "
                    "replace it with --overwrite, or choose another folder"
                )
            if keep_weights and path.name in (WEIGHTS, MANIFEST):
                continue
            try:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            except OSError as error:
                raise InputError(f"{path}: cannot remove: {error.strerror}") from None

    def save(self, progress: Progress, arrays: Arrays) -> None:
        """One file, so that networks, replay and progress can never be out of step."""
        write_tensors(self.path / CHECKPOINT, arrays, progress.model_dump_json())

    def load(self) -> tuple[Progress, Arrays]:
        arrays, note = read_tensors(self.path / CHECKPOINT)
        try:
            return Progress.model_validate_json(note), arrays
        except ValidationError as error:
            place, cause = first_fault(error, Progress)
            where = ".".join(map(str, place)) or "not a checkpoint"
            raise InputError(f"{self.path / CHECKPOINT}: {where}: {cause}") from None
