"""A node's rate, latency and dropped messages, as a diagnostic status (REP 107)."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from pbrms_ros.text import one_line

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
DROPS = ("repeated", "stale", "early", "malformed")
_COMPLAIN_FOR = 3.0  # Seconds.


def status(name: str, level: bytes, message: str, values: Mapping[str, Any]) -> DiagnosticStatus:
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(
        level=level, name=one_line(name), message=one_line(message), values=pairs
    )


class Health:
    def __init__(self) -> None:
        self.dropped: Counter[str] = Counter()
        self.steps = 0
        self._busy = self._worst = 0.0
        self._complaint, self._until = "", 0.0
        self._open_window()

    @property
    def complaint(self) -> str:
        """A recent trouble that the node lived through."""
        return self._complaint if time.monotonic() < self._until else ""

    def complain(self, trouble: str) -> None:
        self._complaint, self._until = trouble, time.monotonic() + _COMPLAIN_FOR

    def stepped(self, began: float) -> None:
        took = time.monotonic() - began
        self.steps += 1
        self._busy, self._worst = self._busy + took, max(self._worst, took)

    def figures(self) -> dict[str, Any]:
        """Rate and latency are those since the last call."""
        steps = self.steps - self._steps_before
        figures = {
            "rate_hz": round(steps / max(time.monotonic() - self.since, 1e-9), 1),
            "latency_ms": round(1000 * self._busy / max(steps, 1), 3),
            "worst_latency_ms": round(1000 * self._worst, 3),
            "steps": self.steps,
        }
        self._open_window()
        return figures | {kind: self.dropped[kind] for kind in DROPS}

    def _open_window(self) -> None:
        self.since, self._steps_before = time.monotonic(), self.steps
        self._busy = self._worst = 0.0
