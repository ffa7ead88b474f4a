"""Lets a signal end an episode where the agent's belief is whole."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

GRACE_SECONDS = 2  # After these, a step that hangs is broken off.


@contextmanager
def stop_between_steps() -> Iterator[Callable[..., None]]:
    """Gives a watcher that raises KeyboardInterrupt after Ctrl-C, SIGTERM or a hang-up."""
    asked = False

    def ask(*_: object) -> None:
        nonlocal asked
        if not asked:
            signal.alarm(GRACE_SECONDS)
        asked = True

    def watch(*_: object) -> None:
        if asked:
            raise KeyboardInterrupt

    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    heeded = [number for number in stops if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, ask) for number in heeded}
    before[signal.SIGALRM] = signal.signal(signal.SIGALRM, watch)
    try:
        yield watch
    finally:
        signal.alarm(0)
        for number, handler in before.items():
            signal.signal(number, handler)
