"""Plans the search: viewpoints for all the unsearched ground, in an order that ends at home.

Every few seconds it drops the stops that show too little, and adds some for what is new.
"""

import cmath

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.belief.metric.ground import CELL_M
from pbrms_ros.belief.metric.survey import foothold
from pbrms_ros.control.metric.aims import Aims
from pbrms_ros.control.metric.ordering import best_order, distances_between
from pbrms_ros.control.metric.pruning import within_battery, without_poor_stretches
from pbrms_ros.control.metric.viewpoints import LOOK_S, Cover, Viewpoint
from pbrms_ros.control.metric.wanted import Wanted
from pbrms_ros.geometry import wrap
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.paths import OPEN_COST, Paths
from pbrms_ros.snapshots import Stateful

REPLAN_S = 4.0
IDLE_REPLAN_S = 6.0  # While there is nothing to visit.
NEAR_M = 10.0  # New stops are sought this near to the robot.
GAIN_POWER = 0.3  # A stop is the more urgent the more it shows, but far from in proportion.
SLID_STOPS = 3  # So many of the next stops are moved to where they cost least.
STALE_SHARE = 0.3  # With less than this of the next stop's own gain left, it is planned anew.
WIDE_EVERY = 10  # Every so many plans, far ground gets new viewpoints too.
# Up to 1,100 m² are planned as a whole. In a larger building, all but the nearest 400 m² wait.
SMALL_BUILDING_CELLS = 110_000
HORIZON_CELLS = 40_000
MOST_STOPS = 130
TIDY_WEIGHT = 0.06  # The urgency of each stop near by that shows only known ground,
TIDY_WITHIN_S = 30.0  # which falls off over this much driving.
TURN_WEIGHT = 1.5  # Turning away from a stop counts for more than its time, so the plan holds.
WAYS_AHEAD = 3  # The ways to this many kept stops count as driven anyway.
_UNITS_PER_M = OPEN_COST / CELL_M


class Tour(Stateful):
    stops: list[complex]
    beyond: list[complex]  # Stops past the horizon, the last to have left it first.
    due_s: float
    plans: int
    is_large: bool
    wanted: Wanted  # What only the next stop shows.
    stale_below_m2: float

    def __init__(self, belief: MetricBelief, cover: Cover, scratch: Paths) -> None:
        self._belief, self._cover, self._scratch = belief, cover, scratch
        self.stops = []
        self.beyond = []
        self.due_s = 0.0
        self.plans = 0
        self.is_large = False
        self.wanted = Wanted(belief)
        self.stale_below_m2 = 0.0

    def expire(self) -> None:
        self.due_s = self._belief.time_s

    @property
    def is_due(self) -> bool:
        """Whether the plan is old, or its next stop is blocked or has become needless."""
        if self._belief.time_s >= self.due_s:
            return True
        if not self.stops:
            return False
        ground = self._belief.grid
        blocked = not ground.costs.item(ground.index(self.stops[0]))
        return blocked or self.wanted.left().sum() < self.stale_below_m2

    def plan(self, aims: Aims) -> None:
        belief = self._belief
        horizon = HORIZON_CELLS if self.is_large else SMALL_BUILDING_CELLS
        wide = not self.stops or self.plans % WIDE_EVERY == 0
        self._plan(aims, horizon, wide)
        self.is_large |= not belief.survey.whole
        if not self.stops and not wide:
            self._plan(aims, horizon, wide=True)
        if not self.stops and self.beyond:
            self.stops = [self.beyond.pop(0)]
            self.wanted.clear()
            self.stale_below_m2 = 0.0
        elif not self.stops and not belief.survey.whole:
            self._plan(aims, FAR, wide=True)
        self.plans += 1
        self.due_s = belief.time_s + (REPLAN_S if self.stops else IDLE_REPLAN_S * self._size)

    def give_up(self) -> None:
        """Drops the next stop. A new plan brings it back if it can still be reached."""
        self.stops = self.stops[1:]
        self.expire()

    @property
    def _size(self) -> float:
        """Of the surveyed ground, in small buildings."""
        return max(len(self._belief.survey.paths.reached) / SMALL_BUILDING_CELLS, 1)

    def _plan(self, aims: Aims, horizon: int, wide: bool) -> None:
        belief, cover = self._belief, self._cover
        belief.resurvey(horizon, aims.leads)
        cover.begin()
        least_gain = aims.least_rate * LOOK_S
        kept = self._keep(least_gain)
        within = FAR - 1 if wide else int(NEAR_M * _UNITS_PER_M)
        robot = belief.survey.paths.reached.item(0)
        cover.nominate([robot], within, least_gain)
        new = cover.grow(self._ways(kept), aims.least_rate)
        # A later choice may have made an earlier one needless.
        new = [it for it in new if self._is_needed(it, least_gain)]
        kept = [it for it in kept if self._is_needed(it, least_gain)]
        stops = self._order(kept, new, aims) if kept or new else []
        for place in reversed(range(min(SLID_STOPS, len(stops)))):
            before = stops[place - 1].cell if place else robot
            after = stops[place + 1].cell if place + 1 < len(stops) else self._home()
            stops[place] = cover.slide(stops[place], before, after, aims.least_rate)
        self.stops = [belief.grid.point(it.cell) for it in stops]
        self._watch_next_stop(least_gain)

    def pop(self, least_gain: float) -> Viewpoint:
        """Takes the next stop out of a plan that was just made."""
        viewpoint = self._cover.view(self._belief.grid.index(self.stops.pop(0)))
        self._cover.remove(viewpoint)
        self._watch_next_stop(least_gain)
        if not self.stops:
            self.expire()
        return viewpoint

    def _watch_next_stop(self, least_gain: float) -> None:
        if not self.stops:
            return
        cover = self._cover
        shown = cover.view(self._belief.grid.index(self.stops[0])).shown
        own = shown[cover.claims(shown) == 1]
        self.wanted.begin(own, cover.values(own))
        gain = float(cover.values(own).sum())
        self.stale_below_m2 = min(STALE_SHARE * gain, 3 * least_gain)

    def _is_needed(self, viewpoint: Viewpoint, least_gain: float) -> bool:
        """If it is not, it is taken out of the cover."""
        needed = self._cover.gain(viewpoint, claims=1) >= least_gain
        if not needed:
            self._cover.remove(viewpoint)
        return needed

    def _keep(self, least_gain: float) -> list[Viewpoint]:
        """The stops within the horizon that still show enough."""
        ground, cover = self._belief.grid, self._cover
        distances = self._belief.survey.paths.distances
        kept, beyond = [], []
        for stop in self.stops + self.beyond:
            cell = ground.index(stop)
            if distances.item(cell) == FAR:
                if ground.costs.item(cell) and not self._belief.survey.whole:
                    beyond.append(stop)
            elif cover.gain(viewpoint := cover.view(cell), claims=0) >= least_gain:
                cover.add(viewpoint)
                kept.append(viewpoint)
        self.beyond = beyond
        return kept

    def _ways(self, kept: list[Viewpoint]) -> NDArray[np.int32]:
        paths = self._belief.survey.paths
        ends = [it.cell for it in kept] + [self._home()]
        reached = [end for end in ends if paths.distances.item(end) < FAR][:WAYS_AHEAD]
        return np.concatenate([paths.reached[:1], *map(paths.descend, reached)])

    def _home(self) -> int:
        return foothold(self._belief.grid, 0j).item()

    def _order(self, kept: list[Viewpoint], new: list[Viewpoint], aims: Aims) -> list[Viewpoint]:
        ground, from_robot = self._belief.grid, self._belief.survey.paths.distances
        viewpoints = kept + new
        if len(viewpoints) > MOST_STOPS:
            farthest = sorted(from_robot.item(it.cell) for it in viewpoints)[MOST_STOPS]
            left_out = [it for it in viewpoints if from_robot.item(it.cell) > farthest]
            self.beyond += [ground.point(it.cell) for it in left_out]
            viewpoints = [it for it in viewpoints if from_robot.item(it.cell) <= farthest]
            kept = [it for it in kept if from_robot.item(it.cell) <= farthest]
        seconds = self._seconds([it.cell for it in viewpoints])
        gains = np.array([0, *map(self._cover.fair_gain, viewpoints), 0])
        weights = aims.early_weight * gains**GAIN_POWER / (gains**GAIN_POWER).sum()
        # Unknown ground may lead anywhere, so the tour may never come by here again.
        known = np.array([0, *map(self._cover.known_share, viewpoints), 0])
        weights += TIDY_WEIGHT * known * np.exp(-seconds[0] / TIDY_WITHIN_S)
        weights[-1] = 1
        order = best_order(seconds, weights, len(kept))
        order = without_poor_stretches(order, seconds, gains / aims.least_rate)
        order = within_battery(order, seconds, gains, aims.seconds_left)
        for node in np.setdiff1d(np.arange(len(seconds)), order).tolist():
            self._cover.remove(viewpoints[node - 1])
        return [viewpoints[node - 1] for node in order[1:-1].tolist()]

    def _seconds(self, stops: list[int]) -> NDArray[np.float64]:
        """Between the robot, the stops and home, in that order."""
        belief, paths = self._belief, self._belief.survey.paths
        cells = np.array([paths.reached[0], *stops, self._home()], np.int32)
        from_robot = paths.distances.take(cells).astype(float)
        home_in_reach = from_robot[-1] < FAR
        if not home_in_reach:
            cells[-1] = cells[0]
        units = distances_between(self._scratch, belief.grid.costs, cells, paths.reached)
        units = np.where(np.isfinite(units), units, from_robot[:, None] + from_robot)
        if not home_in_reach:
            units[:, -1] = units[-1] = 0
        seconds = units / _UNITS_PER_M / belief.body.max_speed + LOOK_S
        for node, cell in enumerate(stops, 1):
            seconds[0, node] += TURN_WEIGHT * self._turn_toward(cell) / belief.body.max_turn_rate
        return seconds

    def _turn_toward(self, cell: int) -> float:
        way = self.way_to(cell)
        return abs(wrap(cmath.phase(way) - self._belief.pose.yaw)) if abs(way) > 0.3 else 0.0

    def way_to(self, cell: int) -> complex:
        """From the robot to the point 0.8 m along the path to a surveyed cell."""
        path = self._belief.survey.paths.descend(cell)
        return self._belief.grid.point(path.item(max(len(path) - 8, 0))) - self._belief.pose.at
