"""The way back to the start, and how much of the battery it leaves."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.belief.metric.ground import STRUCK_COST
from pbrms_ros.belief.metric.survey import foothold
from pbrms_ros.control.battery import Reserve
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.paths import Bounds, Paths
from pbrms_ros.readings import PERIOD_S

HOME_M = 0.4
SLOWER = 1.12  # Than the top speed, for bends and tight places.
FRESH_S = 2.0
BAR_M = 0.6  # What bars the way at one place is taken to reach this far.
EXACT_BELOW_S = 60.0  # A larger reserve may be an underestimate, which saves most floods.


class Homing(Reserve):
    # Home; or else the last open place on the way that it came; or else the nearest to home.
    end: complex
    bar: complex | None  # What the map shows across that way, if `end` lies before it.
    true_bars: list[complex]  # Those that were still there when the robot came up to them.
    way_m: float
    measured_s: float
    measured_at_m: float  # How far the robot had travelled by then.

    def __init__(self, belief: MetricBelief, scratch: Paths) -> None:
        self._belief, self._paths = belief, scratch
        self.end = 0j
        self.bar = None
        self.true_bars = []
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
        while self.bar is not None and self._is_at_the_end:
            self._measure()
            if self.bar is not None and self._is_at_the_end:
                self.true_bars.append(self.bar)
        return None if self.end and self._is_at_the_end else self.end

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

    @property
    def _is_at_the_end(self) -> bool:
        return abs(self.end - self._belief.pose.at) < HOME_M

    def _way_s(self) -> float:
        belief = self._belief
        metres = self.way_m + belief.locator.travelled_m - self.measured_at_m
        return SLOWER * metres / belief.body.max_speed + math.pi / belief.body.max_turn_rate

    def _measure(self) -> None:
        belief, ground, paths = self._belief, self._belief.grid, self._paths
        home = foothold(ground, 0j).item()
        robot = foothold(ground, belief.pose.at)
        paths.flood(ground.costs, robot, Bounds(goal=home))
        self.bar = None
        if paths.distances.item(home) < FAR:
            self.end = 0j if ground.costs.item(ground.index(0j)) else ground.point(home)
            way = paths.descend(home)
        else:
            belief.forgive_strikes()
            way = self._way_when_cut_off(robot, home)
        points = ground.points(way)
        self.way_m = float(np.abs(np.diff(points)).sum()) + abs(points.item(0))
        self.measured_s = belief.time_s
        self.measured_at_m = belief.locator.travelled_m

    def _way_when_cut_off(self, robot: NDArray[np.int32], home: int) -> NDArray[np.int32]:
        """What bars the way may have gone, and the lidar must get near enough to see that.
        Call it after a flood that did not reach home. Returns the way, from its far end."""
        ground, paths = self._belief.grid, self._paths
        nearest = paths.reached.item(np.abs(ground.points(paths.reached)).argmin())
        to_the_nearest = paths.descend(nearest)
        costs = np.where(ground.costs > 0, ground.costs, ground.trodden * np.uint8(STRUCK_COST))
        for bar in self.true_bars:
            around = ground.disc(bar, BAR_M)
            costs.put(around, ground.costs.take(around))
        paths.flood(costs, robot, Bounds(goal=home))
        if paths.distances.item(home) == FAR:
            self.end = ground.point(nearest)
            return to_the_nearest
        way = paths.descend(home)
        first_closed = np.flatnonzero(ground.costs.take(way[:-1]) == 0).max()
        self.bar = ground.point(way.item(first_closed))
        self.end = ground.point(way.item(first_closed + 1))
        return way
