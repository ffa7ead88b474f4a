"""At a stop: which way to turn, and how far, to see what is worth the time."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.control.metric.wanted import Wanted
from pbrms_ros.geometry import wrap
from pbrms_ros.snapshots import Array, Stateful

SECTORS = 72
SECTOR_RAD = math.tau / SECTORS
STARE_LOOKS = 4  # After this many, what is left in a sector cannot be seen from here.
EDGE_RAD = 0.1  # Of the detector's angle, that is not relied on.
LEAD_RAD = 1.5  # The target is at most this far round, so that it says which way to turn.
OVERSHOOT_RAD = 0.3  # A cell takes several looks, so it turns a little more than it must.
DWELL_S = 0.4  # What any look costs, besides the turning.
REVERSAL_S = 1.0  # And what it costs to change sides.


class Lookout(Stateful):
    wanted: Wanted  # The unsearched cells in sight, each worth some seconds. Empty while idle.
    stared: Array  # Looks at each sector.
    onward: float  # The yaw at which the robot will leave.
    side: int  # 1 if it is turning left, -1 if right, 0 at first.

    def __init__(self, belief: MetricBelief) -> None:
        self._belief = belief
        self.wanted = Wanted(belief)
        self.stared = np.zeros(SECTORS, np.int32)
        self.onward = 0.0
        self.side = 0

    def begin(self, cells: NDArray[np.int32], seconds: NDArray[np.float32], onward: float) -> None:
        self.wanted.begin(cells, seconds)
        self.stared[:] = 0
        self.onward = onward
        self.side = 0

    def end(self) -> None:
        self.wanted.clear()

    def facing(self) -> float | None:
        """The yaw to turn toward, or None when no turn is worth its time. Call it once a step."""
        if not self.wanted.points.size:
            return None
        belief = self._belief
        yaw = belief.pose.yaw
        half_view = max(belief.body.detector_fov / 2 - EDGE_RAD, SECTOR_RAD)
        self.stared += _off(yaw) <= half_view
        worth = self._worth_by_sector()
        # What lies ahead on the way out will be seen on that way.
        worth[(self.stared > STARE_LOOKS) | (_off(self.onward) < half_view / 2)] = 0
        sides = self.side or 1, -self.side or -1
        gains = np.array([self._gains(worth, side, half_view) for side in sides])
        choice, sectors = np.unravel_index(gains.argmax(), gains.shape)
        if gains.max() <= 0:
            self._note_hidden()
            self.end()
            return None
        self.side = sides[choice]
        turn = float(sectors * SECTOR_RAD) + OVERSHOOT_RAD if sectors else 0.0
        return wrap(yaw + self.side * min(turn, LEAD_RAD))

    def _gains(
        self, worth: NDArray[np.float64], side: int, half_view: float
    ) -> NDArray[np.float64]:
        """The seconds gained by turning so many sectors to one side, and then to the way out."""
        yaw, turn_rate = self._belief.pose.yaw, self._belief.body.max_turn_rate
        turns = np.arange(SECTORS) * SECTOR_RAD
        # How far round each sector is, from the trailing edge of the view.
        around = (side * (_CENTRES - yaw) + half_view) % math.tau
        needed = np.maximum(around - 2 * half_view, 0)
        seen = np.bincount(np.ceil(needed / SECTOR_RAD).astype(int), worth, SECTORS + 1)
        back = np.abs((self.onward - yaw - side * turns + math.pi) % math.tau - math.pi)
        extra_s = (turns + back - abs(wrap(self.onward - yaw))) / turn_rate
        return seen.cumsum()[:SECTORS] - extra_s - DWELL_S - REVERSAL_S * (self.side == -side)

    def _note_hidden(self) -> None:
        """What the detector was turned to and did not see is hidden from here."""
        ground, wanted = self._belief.grid, self.wanted
        cells = ground.indices(wanted.points)
        hidden = (self.stared[self._sectors()] > 2) & (ground.looks.take(cells) == wanted.looks)
        self._belief.note_fruitless(cells[hidden], visits=3)

    def _sectors(self) -> NDArray[np.int64]:
        bearings = np.angle(self.wanted.points - self._belief.pose.at)
        return (bearings // SECTOR_RAD % SECTORS).astype(np.int64)

    def _worth_by_sector(self) -> NDArray[np.float64]:
        return np.bincount(self._sectors(), self.wanted.left(), SECTORS).astype(float)


_CENTRES = (np.arange(SECTORS) + 0.5) * SECTOR_RAD


def _off(yaw: float) -> NDArray[np.float64]:
    """The angle from a yaw to each sector."""
    return np.abs((_CENTRES - yaw + math.pi) % math.tau - math.pi)
