"""Turns a battery's reported charge into the seconds that a search has left."""

import math
from collections import deque

import numpy as np

SAMPLE_EVERY_S = 1.0
MOST_SAMPLES = 600
LEVEL_SAMPLES = 10  # A charge that is read from the voltage sags while the motors pull.
TREND_AFTER_S = 120.0
FULL_AT_MOST = 1.2  # A larger charge is in per cent, as TurtleBot 3 gives it.


class Battery:
    def __init__(self, life_s: float | None, reserve: float) -> None:
        """`life_s` is how long a full charge lasts. `reserve` is the share that stays unused."""
        self._rated_drain = 1 / life_s if life_s else 0.0
        self._reserve = reserve
        self._samples: deque[tuple[float, float]] = deque(maxlen=MOST_SAMPLES)
        self._in_per_cent = False
        self._empty_s = math.inf  # When only the reserve will be left.

    def take(self, now: float, charge: float) -> None:
        """`charge` is a share of the full one. Drivers that cannot measure it send NaN or 0."""
        if not 0 < charge < math.inf:
            return
        if self._samples and now < self._samples[-1][0]:
            self._samples.clear()  # The clock was set back.
        if self._samples and now < self._samples[-1][0] + SAMPLE_EVERY_S:
            return
        self._in_per_cent |= charge > FULL_AT_MOST
        self._samples.append((now, charge / 100 if self._in_per_cent else charge))
        times, charges = np.array(self._samples).T
        usable = float(np.median(charges[-LEVEL_SAMPLES:])) - self._reserve
        drain = self._rated_drain
        if now - times[0] >= TREND_AFTER_S:
            drain = max(drain, -float(np.polyfit(times - now, charges, 1)[0]))
        if usable <= 0:
            self._empty_s = now
        else:
            self._empty_s = now + usable / drain if drain > 1e-9 else math.inf

    def seconds_left(self, now: float) -> float:
        """It goes on counting down if the battery falls silent."""
        return self._empty_s - now
