"""Notices when a robot gets nowhere."""

import math

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.control.progress import Progress
from pbrms_ros.geometry import Pose, wrap
from pbrms_ros.messages import Cell
from pbrms_ros.readings import PERIOD_S

# It has stalled if it has neither moved nor turned so much for this long,
MOVED_M = 0.08
TURNED_RAD = 0.6
STANDING_S = 2.5
# or if it has kept within one of these radii for so many seconds and two whole turns.
CIRCLES = ((0.4, 8.0), (1.5, 45.0))
NAVIGATOR_PATIENCE = 4.0  # A navigator gets this many times as long, for its own recoveries.


class Headway(Progress):
    stood: tuple[Pose, int]  # Where it last moved or turned to, and at which step.
    circles: list[tuple[complex, int]]  # Each one's centre, and the step at which it began.
    turning_until: int
    navigated: bool  # Whether a navigator drove at the last step.

    def __init__(self, belief: MetricBelief) -> None:
        super().__init__()
        self._belief = belief
        self.turning_until = 0
        self.navigated = False
        self._begin_afresh()

    def watch(self, position: Cell, target: Cell, progressed: bool) -> bool:
        """A robot's map changes at every step, so only its own motion counts as progress."""
        belief = self._belief
        self.stalled = belief.step < self.turning_until
        if self.stalled or belief.at_skill:
            self._begin_afresh()
            return False
        if self.navigated != belief.navigating:  # Each driver is judged by its own time alone.
            self.navigated = belief.navigating
            self.stood = belief.pose, belief.step
        if not (self._is_standing() | self._is_circling() | belief.navigation_failed):
            return False
        self._begin_afresh()
        self.stalls += 1
        if belief.in_shadow:  # A whole turn shows whether the silent beams work.
            self.turning_until = belief.step + math.ceil(1.2 * self._turn_s / PERIOD_S)
        return True

    def gives_up(self, target: Cell) -> bool:
        return True

    @property
    def _turn_s(self) -> float:
        return math.tau / self._belief.body.max_turn_rate

    def _begin_afresh(self) -> None:
        pose, step = self._belief.pose, self._belief.step
        self.stood = pose, step
        self.circles = [(pose.at, step) for _ in CIRCLES]

    def _seconds_since(self, step: int) -> float:
        """For a slow robot they count for less."""
        body = self._belief.body
        pace = min(body.max_speed / 0.15, body.max_turn_rate / 0.6, 1)
        if self._belief.navigating:
            pace /= NAVIGATOR_PATIENCE
        return (self._belief.step - step) * PERIOD_S * pace

    def _is_standing(self) -> bool:
        pose, stood = self._belief.pose, self.stood[0]
        if abs(pose.at - stood.at) > MOVED_M or abs(wrap(pose.yaw - stood.yaw)) > TURNED_RAD:
            self.stood = pose, self._belief.step
        return self._seconds_since(self.stood[1]) > STANDING_S

    def _is_circling(self) -> bool:
        at, circling = self._belief.pose.at, False
        for index, (radius_m, most_s) in enumerate(CIRCLES):
            if abs(at - self.circles[index][0]) > radius_m:
                self.circles[index] = at, self._belief.step
            circling |= self._seconds_since(self.circles[index][1]) > most_s + 2 * self._turn_s
        return circling
