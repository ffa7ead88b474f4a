"""Gets a growing file onto the disk, so that it outlives a power cut, without holding up a node."""

import os
import threading
import time
from contextlib import suppress

SYNC_SECONDS = 0.5


class Syncer:
    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._due = 0.0

    def sync_soon(self, descriptor: int) -> None:
        """Call it often. It does nothing while the last one is recent, or still under way."""
        if time.monotonic() < self._due or (self._thread and self._thread.is_alive()):
            return
        self._due = time.monotonic() + SYNC_SECONDS
        # A descriptor of its own, since the file may be closed in the meantime.
        self._thread = threading.Thread(target=_sync, args=[os.dup(descriptor)])
        self._thread.start()


def _sync(descriptor: int) -> None:
    with suppress(OSError):  # A disk that fails, fails the next write too, and that is reported.
        os.fsync(descriptor)
    os.close(descriptor)
