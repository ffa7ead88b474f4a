"""Where the shipped files are, and how ours are written."""

import os
from functools import cache
from pathlib import Path

from pbrms_ros.errors import InputError


@cache
def share() -> Path:
    """The folder that holds rm_specs/, config/ and weights/: the checkout, or share/pbrms."""
    for parent in Path(__file__).resolve().parents:
        for folder in (parent, parent / "share" / "pbrms"):
            if (folder / "package.xml").is_file() and (folder / "rm_specs").is_dir():
                return folder
    raise InputError(f"no share/pbrms folder above {__file__}; install pbrms again")


def write_atomically(path: Path, data: bytes) -> None:
    """Leaves either the old file or the whole new one, whenever the process dies."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from error
