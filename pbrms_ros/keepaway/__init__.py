"""Keepaway, three against two: a simulator, a client for rcssserver, and keepers run by plans."""

from contextlib import suppress
from pathlib import Path


def drop_stale_code(folder: Path) -> None:
    """Numba's cache watches only a function's own file, but builds in what it uses of the others.
    Without this, an edit to physics.py would not reach the simulator."""
    edited = max((path.stat().st_mtime for path in folder.glob("*.py")), default=0)
    for index in folder.glob("__pycache__/*.nbi"):
        with suppress(OSError):
            if index.stat().st_mtime < edited:
                index.unlink()


drop_stale_code(Path(__file__).parent)
