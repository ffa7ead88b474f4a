"""The surface for a robot that drives: the time that it needs to get to its target.

A flood from the target gives that time at each cell. The robot is not bound to cells, so a fan of
straight runs, each as long as the last scan allows, finds the best way to set off. The height of
a pose is minus the periods that it takes to turn that way and to drive the rest.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.ground import CELL_M, cell_of, point_of
from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose, wrap
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.kernel import Bytes2, Ints2, kernel
from pbrms_ros.grids.paths import OPEN_COST, Bounds, Paths
from pbrms_ros.grids.runs import free_runs
from pbrms_ros.grids.types import Doubles, Point, PointArray
from pbrms_ros.messages import Cell
from pbrms_ros.readings import PERIOD_S, Steering
from pbrms_ros.snapshots import Stateful

DIRECTIONS = 120
LONGEST_RUN_M = 3.0
SPARE_M = 0.04  # A run keeps this far from what the scan shows.
THERE_M = 0.12  # This near to the target, only the facing is left.
FRESH_STEPS = 8  # The map changes at each step, and the flood follows it this often.
CELLS_PER_STEP = 10_000
TURN_WEIGHT = 0.7  # The robot can drive while it ends a turn.
JERK_PENALTY = 0.25
ALIGNED_RAD = 0.05  # A smaller bearing costs nothing, or the robot would weave to mend it.
MOST_PERIODS = 2.0  # Of a reward, so that a jump of the aim is not learned from.
STEADY_WEIGHT = 0.5  # Of the time to turn toward a run, so that the best one does not flicker.
STRAIGHT_SHARE = 0.9  # Of a run's cost. It makes a long run win over the flood's bent path.
ESCAPE_CELLS = 4  # For so far, a run may cross blocked cells, as the scan allows.
_SIDES = np.radians([0, -50, -25, -10, 10, 25, 50])
_UNITS_PER_M = OPEN_COST / CELL_M


class Aim(NamedTuple):
    """The best way to set off."""

    point: complex  # Where the straight run ends.
    yaw: float | None = None  # Set if the robot is only to turn.


class Flooded(NamedTuple):
    """What the last flood was for."""

    target: Cell
    step: int
    map_cells: int  # When the map grows, each cell gets a new index.


class Course(Stateful):
    paths: Paths  # From the target.
    flooded: Flooded | None
    aim: Aim
    pose: Pose
    turn_rate: float

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self.paths = Paths()
        self.flooded = None
        self.aim = Aim(0j, 0.0)
        self.pose = Pose()
        self.turn_rate = 0.0

    def check(self, steering: Steering, position: Cell) -> None:
        """The map has room only around the position, and the kernels check no bounds."""
        if math.dist(position, cell_of(steering.pose.at)) > 1:
            raise InputError("the context's pose is not in its cell")

    def reward(self, steering: Steering) -> float:
        """The periods gained toward the last aim, less a little for changing the turn rate."""
        gained = _periods(self.pose, self.aim, steering) - _periods(
            steering.pose, self.aim, steering
        )
        jerk = abs(steering.twist.turn - self.turn_rate) / steering.body.max_turn_rate
        return max(min(gained, MOST_PERIODS), -MOST_PERIODS) - JERK_PENALTY * jerk

    def follow(self, steering: Steering, target: Cell, step: int) -> None:
        pose = steering.pose
        there = abs(point_of(target) - pose.at) < THERE_M
        if steering.on_the_spot or there:
            self.aim = Aim(pose.at, pose.yaw if steering.facing is None else steering.facing)
        else:
            self.aim = self._set_off(steering, target, step)
        self.pose = pose
        self.turn_rate = steering.twist.turn

    def inputs(self, steering: Steering) -> NDArray[np.float32]:
        """As readings.DRIVING_INPUTS lists them, toward the current aim."""
        body, twist = steering.body, steering.twist
        distance, bearing = _offset(steering.pose, self.aim)
        unit_m = 5 * PERIOD_S * body.max_speed
        runs = free_runs(steering.obstacles, np.append(bearing, _SIDES), body.radius + SPARE_M)
        own = [
            bearing / math.pi,
            bearing / (2 * PERIOD_S * body.max_turn_rate),
            twist.turn / body.max_turn_rate,
            twist.speed / body.max_speed,
            distance / unit_m,
        ]
        return np.concatenate([own, runs / unit_m]).clip(-1, 1).astype(np.float32)

    def heights(self, target: Cell, sigma_m: float) -> NDArray[np.float32]:
        paths = Paths()
        paths.flood(self._grid.costs, self._source(target), Bounds())
        metres = np.where(paths.distances < FAR, paths.distances / _UNITS_PER_M, np.nan)
        return (sigma_m / (sigma_m + metres)).astype(np.float32)

    def _source(self, target: Cell) -> NDArray[np.int32]:
        row, column = self._grid.at(target)
        return np.array([row * self._grid.costs.shape[1] + column], np.int32)

    def _set_off(self, steering: Steering, target: Cell, step: int) -> Aim:
        grid, pose = self._grid, steering.pose
        place = pose.at.conjugate() / CELL_M - complex(grid.left, grid.top)
        if self._is_stale(target, step):
            self._flood(target, place)
            self.flooded = Flooded(target, step, grid.costs.size)
        # The directions are fixed in the map, so that the best one does not turn with the robot.
        yaws = np.arange(DIRECTIONS) * (math.tau / DIRECTIONS)
        runs = free_runs(steering.obstacles, yaws - pose.yaw, steering.body.radius + SPARE_M)
        turns = np.abs((yaws - pose.yaw + math.pi) % math.tau - math.pi)
        metres_per_rad = steering.body.max_speed / steering.body.max_turn_rate
        best, run = _best_run(
            grid.costs,
            self.paths.distances,
            place,
            np.exp(-1j * yaws),
            np.minimum(runs, LONGEST_RUN_M) / CELL_M,
            turns * (STEADY_WEIGHT * metres_per_rad * _UNITS_PER_M),
        )
        if best < 0:
            return Aim(pose.at, pose.yaw)
        return Aim(pose.at + cmath.rect(run * CELL_M, yaws.item(best)))

    def _is_stale(self, target: Cell, step: int) -> bool:
        last = self.flooded
        if last is None or last.target != target or last.map_cells != self._grid.costs.size:
            return True
        # A wide flood is repeated less often, so that a step's mean cost is bounded.
        return step >= last.step + FRESH_STEPS + len(self.paths.reached) // CELLS_PER_STEP

    def _flood(self, target: Cell, place: complex) -> None:
        grid = self._grid
        width = grid.costs.shape[1]
        # The robot may stand on a blocked cell, so the flood makes for an open one near it.
        span = np.arange(-4, 5)
        around = (round(place.imag) + span[:, None]) * width + round(place.real) + span
        nearness = np.where(grid.costs.take(around) > 0, np.hypot(span[:, None], span), 99)
        self.paths.flood(
            grid.costs, self._source(target), Bounds(goal=around.item(nearness.argmin()))
        )


def _offset(pose: Pose, aim: Aim) -> tuple[float, float]:
    """The distance and the bearing of an aim."""
    if aim.yaw is not None:
        return 0.0, wrap(aim.yaw - pose.yaw)
    return cmath.polar((aim.point - pose.at) / pose.facing)


def _periods(pose: Pose, aim: Aim, steering: Steering) -> float:
    body = steering.body
    askew = max(abs(_offset(pose, aim)[1]) - ALIGNED_RAD, 0)
    driving = abs(aim.point - pose.at) / body.max_speed
    return (driving + TURN_WEIGHT * askew / body.max_turn_rate) / PERIOD_S


@kernel
def _best_run(
    costs: Bytes2, distances: Ints2, place: Point, ways: PointArray, runs: Doubles, turns: Doubles
) -> tuple[int, float]:
    """The direction and the length in cells, or -1 if no run leads toward the target."""
    best, best_run, least = -1, 0.0, np.inf
    for index, way in enumerate(ways):
        spent = turns[index]
        for stride in range(1, int(2 * runs[index]) + 1):
            run = stride / 2
            end = place + way * run
            at = round(end.imag), round(end.real)
            if not costs[at] and run > ESCAPE_CELLS:
                break
            spent += STRAIGHT_SHARE / 2 * (costs[at] if costs[at] else 8 * OPEN_COST)
            if run >= 1 and distances[at] < FAR and spent + distances[at] < least:
                best, best_run, least = index, run, spent + distances[at]
    return best, best_run
