"""Opens a training run: a new one, or the one that a folder holds."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import torch

from pbrms_ros.errors import InputError
from pbrms_ros.learning.job import Job, Progress
from pbrms_ros.learning.run_folder import RunFolder
from pbrms_ros.learning.trainer import Trainer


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
            trainer = Trainer(folder, progress, device, live)
            trainer.restore(arrays)
        else:
            source = Path(policies).expanduser() if policies else None
            keeps_source = source is not None and folder.holds_weights_of(source)
            progress = Progress(job=job, command=command, keeps_source=keeps_source)
            trainer = Trainer(folder, progress, device, live)
            if source:
                trainer.start_from(source)
            folder.claim(overwrite, keep_weights=keeps_source)
        trainer.save()  # A resumed run may have died between its checkpoint and the rest.
        yield trainer
