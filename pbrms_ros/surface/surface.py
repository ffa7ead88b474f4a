"""The stage that turns a context into a policy input and a reward (Equations 1 to 5)."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.kernel import Bytes2, Floats, Ints2, kernel
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import (
    CHANNELS,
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

SHUT = 0.5  # In the obstacle layer, between free (0) and blocked (1).
_SLACK = 4  # Steps that the agent may stray before the flood has to widen.


class Surface(Stateful):
    """Keeps its own map from the contexts' changes, and floods it from the target."""

    episode: int | None
    grid: Grid
    state: str
    target: Cell
    position: Cell

    def __init__(self, mission: Mission) -> None:
        self.mission, self.settings = mission, mission.surface
        self._obstacles = np.ones(UNKNOWN + 1, np.float32)
        for tile in mission.vocabulary.tiles.values():
            self._obstacles[tile.code] = SHUT if tile.opened_by else not tile.cost
        self._flood = Flood()
        self.reset()

    def reset(self) -> None:
        self.episode, self.grid, self.state = None, Grid(), ""
        self.target = self.position = (0, 0)

    def step(self, context: Context) -> PolicyInput:
        if context.episode != self.episode:
            self.reset()
            self.episode = context.episode
        grid, changes, position = self.grid, context.changes, context.position
        tiles = grid.tiles
        grid.cover(position, changes)
        same = context.target == self.target and context.state == self.state
        reward, bootstrap = 0.0, None
        if self.state:
            # Both terms of Equation 5 come from the old surface, so a new target pays nothing.
            if grid.tiles is not tiles:
                self._restored()
            before = self._distance(self.position)
            reward = self._reward(before, self._distance(position), context.completed)
            if not same:
                bootstrap = self._crop(position, context.heading)
        opened = _apply(grid.tiles, grid.costs, changes, grid.top, grid.left)
        self.state, self.target, self.position = context.state, context.target, position
        if opened or not same:
            self._restored()
        crop = self._crop(position, context.heading)
        return PolicyInput(
            context.episode,
            context.step,
            self.mission.states[context.state].primitive,
            crop,
            reward,
            context.completed,
            crop if bootstrap is None else bootstrap,
        )

    def heights(self) -> NDArray[np.float32]:
        """The whole surface over `grid`, from 1 at the target to 0, NaN where no path leads.
        It is for pictures: unlike `step`, it floods the whole map."""
        flood = Flood()
        flood.fill(self.grid.costs, self.grid.at(self.target), FAR)
        walkable = (flood.distances < FAR) & ((self.grid.costs > 0) | (flood.distances == 0))
        distances = np.where(walkable, flood.distances, np.nan).astype(np.float32)
        sigma = self.mission.states[self.state].sigma
        return sigma / (sigma + distances)

    def _restored(self) -> None:
        self._flood.limit = -1

    def _distance(self, cell: Cell) -> int:
        """The cell's distance, with the flood wide enough for a crop around it."""
        flood, grid, depth = self._flood, self.grid, self.settings.crop
        at = grid.at(cell)
        if flood.limit < 0:
            guess = abs(cell[0] - self.target[0]) + abs(cell[1] - self.target[1])
            flood.fill(grid.costs, grid.at(self.target), guess + depth + _SLACK)
        while (distance := flood.distances.item(at)) + depth > flood.limit and flood.limit < FAR:
            wider = distance + depth + _SLACK if distance < FAR else 2 * flood.limit
            flood.fill(grid.costs, grid.at(self.target), wider)
        return distance

    def _reward(self, before: int, after: int, completed: bool) -> float:
        settings, state = self.settings, self.mission.states[self.state]
        height = [_height(distance, state.sigma, settings.power) for distance in (before, after)]
        reward = state.peak * (settings.discount * height[1] - height[0] + completed)
        if settings.kind != "raw" and max(before, after) < FAR:
            reward += settings.tail * max(-1, min(1, before - after))
        return reward - settings.step_penalty

    def _crop(self, position: Cell, heading: int | None) -> NDArray[np.float32]:
        self._distance(position)
        grid, settings = self.grid, self.settings
        crop = _crop(
            grid.tiles,
            grid.costs,
            self._flood.distances,
            self._obstacles,
            *grid.at(position),
            heading or 0,
            settings.crop,
            self.mission.states[self.state].sigma,
            settings.power,
        )
        if settings.kind != "guided":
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
    heading: int,
    size: int,
    sigma: float,
    power: float,
) -> NDArray[np.float32]:
    crop = np.empty((CHANNELS, size, size), np.float32)
    here, depth = distances[row, column], size - 1
    # Leaving out the cost of the agent's own cell makes the best neighbour always one step better.
    level = here - max(costs[row, column], 1) + 1 if here else 0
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
            elif here == FAR or (distance and not costs[at]):
                crop[SLOPE, i, j], crop[POTENTIAL, i, j] = -1, 0
            else:
                distance = min(distance, level + depth)
                crop[SLOPE, i, j] = min((level - distance) / depth, 1)
                crop[POTENTIAL, i, j] = _height(distance, sigma, power)
    return crop
