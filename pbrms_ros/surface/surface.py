"""The stage that turns a context into a policy input and a reward (Equations 1 to 5)."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.grids.barring import Barring
from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.kernel import Bytes2, Floats, Ints2, kernel
from pbrms_ros.grids.turning import TurningFlood
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import (
    CHANNELS,
    HEADINGS,
    OBSTACLE,
    POTENTIAL,
    SLOPE,
    TILE,
    UNKNOWN,
    Cell,
    Context,
    PolicyInput,
)
from pbrms_ros.snapshots import Stateful
from pbrms_ros.surface.barriers import show_barred, show_walls
from pbrms_ros.surface.doors import Doors
from pbrms_ros.surface.dynamics import Aim, Dynamics
from pbrms_ros.surface.motion import MotionModel

if TYPE_CHECKING:
    from pbrms_ros.surface.steering import Course
    from pbrms_ros.surface.values import Values

_SLACK = 4  # Steps that the agent may stray before the flood has to widen.
_REGRET_SCALE = 0.5  # What a wasted step costs on a learned surface.


class Surface(Stateful):
    """Keeps its own map from the contexts' changes, and floods it from the target."""

    episode: int | None
    grid: Grid
    state: str
    target: Cell
    position: Cell
    heading: int
    course: Stateful  # Empty, but for a robot that drives.

    def __init__(self, mission: Mission, motion: MotionModel | None = None) -> None:
        """With `motion`, from the weights that will act on it, it is of the learned kind."""
        if mission.surface.kind == "learned" and motion is None:
            raise InputError(
                f"{mission.path}: a learned surface needs weights that hold a model of the world's "
                "motion; make them with 'pbrms train'"
            )
        self.mission, self.settings = mission, mission.surface
        self._dynamics = Dynamics(motion, mission.vocabulary) if motion else None
        self._doors, self._turns = Doors(mission), mission.vocabulary.turns
        self.reset()

    def reset(self) -> None:
        self.episode, self.state, self.heading = None, "", 0
        self.grid = Grid(self.mission.vocabulary)
        self._barring = Barring(self.grid)
        self._flood = TurningFlood(self.grid) if self._turns else Flood(self.grid)
        self._values = self._new_values() if self._dynamics else None
        self.target = self.position = (0, 0)
        self._course: Course | None = None
        if self.mission.vocabulary.drives:
            # Imported here, so that a gridworld does not wait for a robot's kernels.
            from pbrms_ros.surface import steering

            self._course = steering.Course(self.grid)
        self.course = self._course or Stateful()

    def step(self, context: Context, action: int | None = None) -> PolicyInput:
        """A trainer gives the `action` that led here, for a learned surface to judge."""
        if context.episode != self.episode:
            self.reset()
            self.episode = context.episode
        grid, changes, position = self.grid, context.changes, context.position
        tiles, heading = grid.tiles, context.heading or 0
        grid.cover(position, changes)
        same = context.target == self.target and context.state == self.state
        if self._course:
            return self._steer(self._course, context, same)
        reward, bootstrap, door = 0.0, None, None
        self._step = context.step - 1  # For a learned surface, which knows the time that is left.
        if self.state:
            # Both terms of Equation 5 come from the old surface, so a new target pays nothing.
            if grid.tiles is not tiles:
                self._forget()
            before = self._distance(self.position, self.heading)
            reward = self._reward(before, self._distance(position, heading), context.completed)
            if position != self.position and self._deadly(position):
                reward = -self.mission.states[self.state].peak
            if self._values and action is not None:
                reward = self._expected_reward(action, context.completed)
            door = self._door_in_the_way()
        self._step = context.step
        if self.state and not same:
            bootstrap = self._crop(position, heading)
        opened = self._take_in(changes)
        if door:
            reward += self._doors.reward(door[1], grid.tiles.item(door[0]), self.state)
        self.state, self.target = context.state, context.target
        self.position, self.heading = position, heading
        if opened or not same:
            self._forget()
        crop, primitive = self._crop(position, heading), self.mission.states[self.state].primitive
        if door := self._door_in_the_way():
            primitive = self._doors.opener(door[1], primitive)
        return PolicyInput(
            context.episode,
            context.step,
            primitive,
            crop,
            reward,
            context.completed,
            crop if bootstrap is None else bootstrap,
        )

    def _steer(self, course: "Course", context: Context, same: bool) -> PolicyInput:
        if (steering := context.steering) is None:
            raise InputError("a robot's surface needs a context with its steering")
        course.check(steering, context.position)
        reward, bootstrap = 0.0, None
        if self.state:
            peak = self.mission.states[self.state].peak
            reward = course.reward(steering) + peak * context.completed
            if not (same or (steering.on_the_spot and context.state == self.state)):
                bootstrap = course.inputs(steering)
        _apply(self.grid.tiles, self.grid.costs, context.changes, self.grid.top, self.grid.left)
        self.state, self.target, self.position = context.state, context.target, context.position
        course.follow(steering, context.target, context.step)
        inputs = course.inputs(steering)
        return PolicyInput(
            context.episode,
            context.step,
            self.mission.states[self.state].primitive,
            inputs,
            reward,
            context.completed,
            inputs if bootstrap is None else bootstrap,
        )

    def heights(self) -> NDArray[np.float32]:
        """The whole surface over `grid`, from 1 at the target to 0, NaN where no path leads.
        It is for pictures: unlike `step`, it floods the whole map."""
        if self._course:
            return self._course.heights(self.target, self.mission.states[self.state].sigma)
        if self._dynamics:
            values = self._new_values()
            values.solve(self._aim, self.grid.at(self.position), FAR, None)
            distances = values.steps()
        else:
            flood = Flood(self.grid)
            flood.fill(self._costs, self.grid.at(self.target), FAR)
            walkable = (flood.distances < FAR) & ((self._costs > 0) | (flood.distances == 0))
            distances = np.where(walkable, flood.distances, np.nan)
        sigma = self.mission.states[self.state].sigma
        return sigma / (sigma + distances.astype(np.float32))

    def _restored(self) -> None:
        self._barring = Barring(self.grid)
        self._forget()

    def _forget(self) -> None:
        self._flood.limit = -1
        if self._values:
            self._values.forget()

    def _new_values(self) -> "Values":
        # Imported here, so that a world that does not slip does not wait for its kernels.
        from pbrms_ros.surface.values import Values

        assert self._dynamics
        return Values(self._dynamics, self.grid)

    @property
    def _aim(self) -> Aim:
        return Aim(self.grid.at(self.target), self._costs, self.mission.barred[self.state])

    def _solved(self, position: Cell, heading: int) -> "Values":
        assert self._values
        distance = self._distance(position, heading)
        self._values.solve(self._aim, self.grid.at(position), distance, self._step)
        return self._values

    def _expected_reward(self, action: int, completed: bool) -> float:
        """What one slip happened to bring is mostly noise, so an action pays what it loses on
        average. A deed that completes the target loses nothing."""
        assert self._dynamics
        if completed and action in self._dynamics.deeds:
            return 0.0
        values = self._solved(self.position, self.heading)
        regret = values.regret(self.grid.at(self.position), self.heading, action)
        return -_REGRET_SCALE * math.log2(1 + regret)

    @property
    def _costs(self) -> NDArray[np.uint8]:
        """The map's costs, with 0 on the tiles that the state must not cross."""
        return self._barring.layer("costs", self.mission.barred[self.state])

    def _take_in(self, changes: NDArray[np.int32]) -> bool:
        """Returns whether any path may have changed."""
        if not changes.size:
            return False
        grid = self.grid
        changes, walls_moved = grid.take_walls(changes)
        repriced = _apply(grid.tiles, grid.costs, changes, grid.top, grid.left)
        self._barring.follow(changes)
        # At the same cost, a tile may have become one that is barred, slips or kills.
        return repriced or walls_moved or bool(self._values or self.mission.barred.get(self.state))

    def _deadly(self, cell: Cell) -> bool:
        """A tile that blocks or is barred, and yet let the agent in, is no short cut."""
        tile = self.grid.tiles.item(self.grid.at(cell))
        if tile in self.mission.barred[self.state] and cell != self.target:
            return True
        return tile != UNKNOWN and self._doors.obstacles.item(tile) == 1

    def _door_in_the_way(self) -> tuple[Cell, int] | None:
        """The index and tile of the cell ahead, if it is shut and on a shortest path."""
        if not self._turns:
            return None
        grid, (down, right) = self.grid, HEADINGS[self.heading]
        ahead = grid.at((self.position[0] + down, self.position[1] + right))
        if (tile := grid.tiles.item(ahead)) not in self._doors.shut:
            return None
        if grid.walled(self.position, self.heading):
            return None
        if self._values:
            values = self._solved(self.position, self.heading)
            leads = values.leads_ahead(grid.at(self.position), self.heading, ahead)
            return (ahead, tile) if leads else None
        here = self._distance(self.position, self.heading)
        through = self._flood.distances.item(*ahead, self.heading) + grid.costs.item(ahead)
        return (ahead, tile) if through == here else None

    def _distance(self, cell: Cell, heading: int) -> int:
        """The pose's distance, with the flood wide enough for a crop around it."""
        flood, grid, depth = self._flood, self.grid, self.settings.crop
        at = (*grid.at(cell), heading) if self._turns else grid.at(cell)
        if flood.limit < 0:
            guess = abs(cell[0] - self.target[0]) + abs(cell[1] - self.target[1])
            flood.fill(self._costs, grid.at(self.target), guess + depth + _SLACK)
        while (distance := flood.distances.item(at)) + depth > flood.limit and flood.limit < FAR:
            wider = distance + depth + _SLACK if distance < FAR else 2 * flood.limit
            flood.fill(self._costs, grid.at(self.target), wider)
        return distance

    def _reward(self, before: int, after: int, completed: bool) -> float:
        settings, state = self.settings, self.mission.states[self.state]
        shape = state.sigma, settings.power
        gain = settings.discount * _height(after, *shape) - _height(before, *shape)
        reward = state.peak * (gain + completed)
        if settings.kind != "raw" and max(before, after) < FAR:
            reward += settings.tail * max(-1, min(1, before - after))
        return reward - settings.step_penalty

    def _crop(self, position: Cell, heading: int) -> NDArray[np.float32]:
        level = self._distance(position, heading)
        grid, settings, flood, at = self.grid, self.settings, self._flood, self.grid.at(position)
        costs = self._costs
        if isinstance(flood, TurningFlood):
            distances = flood.around(costs, at, heading, settings.crop // 2)
        else:
            # Leaving out the cost of the agent's own cell makes the best neighbour a step better.
            distances, level = flood.distances, level and level - max(costs.item(at), 1) + 1
        crop = _crop(
            grid.tiles,
            costs,
            distances,
            self._doors.obstacles,
            *at,
            *grid.at(self.target),
            heading,
            level,
            settings.crop,
            self.mission.states[self.state].sigma,
            settings.power,
        )
        if self._values:
            self._solved(position, heading).show(crop, at, heading)
        if costs is not grid.costs:
            show_barred(crop, self.mission.barred[self.state])
        if grid.walls.size:
            show_walls(crop, grid, position, heading)
        if not settings.has_slope:
            crop[SLOPE] = 0
        if settings.kind == "none":
            crop[POTENTIAL] = 0
        return crop


@kernel
def _apply(tiles: Bytes2, costs: Bytes2, changes: Ints2, top: int, left: int) -> bool:
    paths_changed = False
    for row, column, tile, cost in changes:
        paths_changed |= costs[row - top, column - left] != cost
        tiles[row - top, column - left], costs[row - top, column - left] = tile, cost
    return paths_changed


@kernel
def _height(distance: int, sigma: float, power: float) -> float:
    """Equations 2 to 4 as a share of the peak, which is their M."""
    return math.exp(-power * (distance / sigma) ** 2 / 2) if distance < FAR else 0.0


@kernel
def _crop(
    tiles: Bytes2,
    costs: Bytes2,
    distances: Ints2,
    obstacles: Floats,
    row: int,
    column: int,
    target_row: int,
    target_column: int,
    heading: int,
    level: int,
    size: int,
    sigma: float,
    power: float,
) -> NDArray[np.float32]:
    crop = np.empty((CHANNELS, size, size), np.float32)
    here, depth = distances[row, column], size - 1
    for i in range(size):
        for j in range(size):
            down, right = i - size // 2, j - size // 2
            for _ in range(heading):
                down, right = right, -down
            at = row + down, column + right
            distance = distances[at]
            crop[TILE, i, j] = tiles[at] / UNKNOWN
            crop[OBSTACLE, i, j] = obstacles[tiles[at]]
            if down == right == 0:
                crop[SLOPE, i, j], crop[POTENTIAL, i, j] = 0, _height(here, sigma, power)
            elif here == FAR or not (costs[at] or at == (target_row, target_column)):
                crop[SLOPE, i, j], crop[POTENTIAL, i, j] = -1, 0
            else:
                distance = min(distance, level + depth)
                crop[SLOPE, i, j] = min((level - distance) / depth, 1)
                crop[POTENTIAL, i, j] = _height(distance, sigma, power)
    return crop
