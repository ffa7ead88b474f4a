"""The way back to the start, and how much of the battery it leaves."""

import math

import numpy as np

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.belief.metric.survey import foothold
from pbrms_ros.control.battery import Reserve
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.paths import Bounds, Paths
from pbrms_ros.readings import PERIOD_S

HOME_M = 0.4
SLOWER = 1.12  # Than the top speed, for bends and tight places.
FRESH_S = 2.0
EXACT_BELOW_S = 60.0  # A larger reserve may be an underestimate, which saves most floods.


class Homing(Reserve):
    end: complex  # Home, or the nearest place to it that can be reached.
    way_m: float
    measured_s: float
    measured_at_m: float  # How far the robot had travelled by then.

    def __init__(self, belief: MetricBelief, scratch: Paths) -> None:
        self._belief, self._paths = belief, scratch
        self.end = 0j
        self.way_m = 0.0
        self.measured_s = -2 * FRESH_S
        self.measured_at_m = 0.0

    @property
    def at_home(self) -> bool:
        return abs(self._belief.pose.at) < HOME_M

    def limited(self, budget: int | None) -> bool:
        return budget is not None or self._belief.seconds_left is not None

    def destination(self) -> complex | None:
        """None once the robot is as near as it can get."""
        if self.at_home:
            return None
        if self._belief.time_s > self.measured_s + FRESH_S + self.way_m / 10:
            self._measure()
        return None if self.end and abs(self.end - self._belief.pose.at) < HOME_M else self.end

    def seconds_left(self, budget: int | None) -> float:
        belief = self._belief
        by_steps = math.inf if budget is None else (budget - belief.step) * PERIOD_S
        return min(by_steps, math.inf if belief.seconds_left is None else belief.seconds_left)

    def spare_steps(self, tile: str, budget: int | None) -> float:
        left = self.seconds_left(budget)
        stale = self._belief.time_s > self.measured_s + FRESH_S
        if stale and left - self._way_s() < EXACT_BELOW_S:
            self._measure()
        return (left - self._way_s()) / PERIOD_S

    def _way_s(self) -> float:
        belief = self._belief
        metres = self.way_m + belief.locator.travelled_m - self.measured_at_m
        return SLOWER * metres / belief.body.max_speed + math.pi / belief.body.max_turn_rate

    def _measure(self) -> None:
        belief, ground, paths = self._belief, self._belief.grid, self._paths
        home = foothold(ground, 0j).item()
        paths.flood(ground.costs, foothold(ground, belief.pose.at), Bounds(goal=home))
        if paths.distances.item(home) < FAR:
            self.end = 0j if ground.costs.item(ground.index(0j)) else ground.point(home)
        else:
            # What bars the way may have gone, and the lidar must get near enough to see that.
            belief.forgive_strikes()
            home = paths.reached.item(np.abs(ground.points(paths.reached)).argmin())
            self.end = ground.point(home)
        path = ground.points(paths.descend(home))
        self.way_m = float(np.abs(np.diff(path)).sum()) + abs(self.end)
        self.measured_s = belief.time_s
        self.measured_at_m = belief.locator.travelled_m
