"""The learned kind of surface: the value of each pose under a model of how the world moves.

A value is the chance of reaching the target, discounted by the steps that it takes. So it is 1 at
the target and 0 where the episode has ended badly, and a risk weighs the same at any distance.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.walls import walled
from pbrms_ros.messages import HEADINGS, POTENTIAL, SLOPE, UNKNOWN, Cell
from pbrms_ros.surface.dynamics import ADMITS, BLOCKS, ENDS, Aim, Dynamics
from pbrms_ros.surface.landing import NO_GOAL, landings
from pbrms_ros.surface.value_iteration import count_down, settle

DETOUR_STEPS = 16  # Ground this much further from the target than the agent is always considered.
HALF_SLOPE_STEPS = 3  # A cell this much better shows a slope of 0.5. One step shows as when guided.
COUNTDOWN_STEPS = 128  # A time limit that is further off is ignored, which bounds the work.
_TINY = 1e-300


class Outcomes(NamedTuple):
    """Of each move, from each of some poses."""

    poses: NDArray[np.int32]
    weights: NDArray[np.float64]  # The discount for its steps, times the chance of surviving it.


class Values:
    """The values toward one target on one map. They depend on nothing that came before, so a
    restored surface goes on exactly. Cells are indices into the grid, and a pose is a cell's flat
    index × the number of headings + the heading."""

    def __init__(self, dynamics: Dynamics, grid: Grid) -> None:
        self._dynamics = dynamics
        self._grid = grid
        self._flood = Flood(grid)
        self._values = np.zeros((0, 0, dynamics.headings))
        self._solved_for: tuple[int, Cell | None] | None = None

    def forget(self) -> None:
        """The map or the target has changed."""
        self._solved_for = None

    def solve(self, aim: Aim, agent: Cell, distance: int, step: int | None) -> None:
        """`distance` is the agent's, by the shortest path. With its `step`, and a time limit
        that is near, the values are for the steps that will be left after the next action."""
        limit = min(2 ** (distance + DETOUR_STEPS).bit_length(), FAR)
        stranded = None if aim.costs.item(agent) else agent  # On a cell that no path crosses.
        if self._solved_for != (limit, stranded):
            self._solved_for = limit, stranded
            self._take(aim)
            self._lay_out(aim, limit, stranded)
        time_limit = self._dynamics.time_limit
        steps_left = 0 if time_limit is None or step is None else time_limit - step - 1
        if distance <= steps_left <= COUNTDOWN_STEPS and steps_left:
            self._count_down(steps_left)
            if self._values[agent].any():
                return
        self._settle()
        # The shortest path may be fatal, and the safe one much longer.
        while not self._values[agent].any() and self._flood.limit < FAR:
            self._solved_for = None  # How far to look now depends on where the agent is.
            self._lay_out(aim, 2 * self._flood.limit, stranded)
            self._settle()

    def steps(self) -> NDArray[np.float64]:
        """By cell: the steps to the target, with the price of the risks. NaN if no way leads."""
        best = self._values.max(axis=2)
        return -self._dynamics.failure_steps * np.log(np.where(best > 0, best, np.nan))

    def show(self, crop: NDArray[np.float32], at: Cell, heading: int) -> None:
        """Rewrites the slope and the potential, as docs/training.md describes them."""
        dynamics, grid = self._dynamics, self._grid
        radius = crop.shape[1] // 2
        around = np.s_[at[0] - radius : at[0] + radius + 1, at[1] - radius : at[1] + radius + 1]
        tiles = grid.tiles[around]
        delays = np.maximum(grid.costs[around], 1) - 1
        worth = self._values[around][..., heading] * dynamics.survival[tiles]
        worth *= dynamics.discounts[delays]
        here = max(self._values.item(*at, heading), _TINY)
        bumps = (self._effects[tiles] == BLOCKS) & (worth == 0)
        crop[POTENTIAL] = np.rot90(np.where(bumps, 0, np.minimum(worth / here - 1, 1)), heading)
        crop[POTENTIAL, radius, radius] = dynamics.levels[grid.tiles.item(at)]

        target = self._target[0] - at[0] + radius, self._target[1] - at[1] + radius
        if min(target) >= 0 and max(target) <= 2 * radius:
            worth[target] = 1
        worth = np.rot90(worth, heading)
        worth[radius, radius] = here
        for turns in range(1, dynamics.headings):
            down, right = HEADINGS[turns]
            facing = self._values.item(*at, (heading + turns) % 4)
            worth[radius + down, radius + right] = facing * dynamics.discount ** (turns == 2)
        gained = dynamics.failure_steps * np.log(np.maximum(worth / here, _TINY))
        crop[SLOPE] = np.where(worth > 0, gained / (abs(gained) + HALF_SLOPE_STEPS), -1)

    def regret(self, at: Cell, heading: int, action: int) -> float:
        """The steps that an action is expected to lose against the best one."""
        dynamics = self._dynamics
        here = self._values.item(*at, heading)
        if not here:
            return 0.0
        effects = self._effects.copy()
        effects[dynamics.shut] = BLOCKS  # The values allow for opening them, which no move does.
        poses, weights = self._outcomes(np.array([self._flat(at)], np.int32), effects)
        chances = dynamics.chances[self._grid.tiles.item(at)]
        expected = chances @ (weights[heading] * self._values.take(poses[heading]))
        share = expected.item(dynamics.action_index[action]) / max(here, expected.max())
        return dynamics.failure_steps * (1 - share)

    def leads_ahead(self, at: Cell, heading: int, ahead: Cell) -> bool:
        """Whether going on into the cell ahead is worth more than turning away from it."""
        turning = np.delete(self._values[at], heading).max()
        delay = self._dynamics.discounts[self._grid.costs.item(ahead) - 1]
        return bool(self._values[ahead][heading] * delay >= turning > 0)

    def _flat(self, cell: Cell) -> int:
        return cell[0] * self._grid.tiles.shape[1] + cell[1]

    def _take(self, aim: Aim) -> None:
        self._target = aim.target
        self._effects = self._dynamics.effects.copy()
        for code in aim.barred:
            if self._effects[code] == ADMITS:
                self._effects[code] = ENDS
        words = self._dynamics.vocabulary
        self._target_tile = tile = words.tiles[words.names[self._grid.tiles.item(aim.target)]]
        self._is_entered = bool(tile.cost or tile.code == UNKNOWN)
        stops_there = self._is_entered and self._effects[tile.code] != ADMITS
        self._goal = self._flat(aim.target) if stops_there else NO_GOAL

    def _lay_out(self, aim: Aim, limit: int, stranded: Cell | None) -> None:
        """Lists the poses within `limit` of the target, nearest first, and where moves lead."""
        headings, grid = self._dynamics.headings, self._grid
        if self._values.shape[:2] != grid.tiles.shape:
            self._values = np.zeros((*grid.tiles.shape, headings))
        else:
            self._values.reshape(grid.tiles.size, -1)[self._flood.reached] = 0
        self._flood.fill(aim.costs, aim.target, limit)
        reached = self._flood.reached
        self._seed(reached)
        is_open = aim.costs.take(reached) > 0
        if stranded:
            is_open |= reached == self._flat(stranded)
        cells = reached[is_open]
        poses = cells[:, None] * headings + np.arange(headings)
        self._poses: NDArray[np.int32] = poses.astype(np.int32).ravel()
        self._tiles = grid.tiles.take(cells).repeat(headings)
        self._moves = self._outcomes(cells, self._effects)
        self._by_steps_left = self._values.take(self._poses)[None]
        self._settled: NDArray[np.float64] | None = None

    def _settle(self) -> None:
        """With no end to the time."""
        if self._settled is None:
            self._values.put(self._poses, self._by_steps_left[0])
            chances = self._dynamics.motion_chances
            settle(self._values.reshape(-1), self._poses, self._tiles, chances, *self._moves)
            self._settled = self._values.take(self._poses)
        self._values.put(self._poses, self._settled)

    def _count_down(self, steps_left: int) -> None:
        if steps_left >= len(self._by_steps_left):
            self._values.put(self._poses, self._by_steps_left[0])
            chances = self._dynamics.motion_chances
            self._by_steps_left = count_down(
                self._values.reshape(-1),
                self._poses,
                self._tiles,
                chances,
                *self._moves,
                steps_left,
            )
        self._values.put(self._poses, self._by_steps_left[steps_left])

    def _seed(self, reached: NDArray[np.int32]) -> None:
        """Sets the values at which the target is reached."""
        grid, values, (row, column) = self._grid, self._values, self._target
        if self._target_tile.ends:  # Any other way out of the same kind is as good.
            exits = reached[grid.tiles.take(reached) == self._target_tile.code]
            values.reshape(grid.tiles.size, -1)[exits] = 1
        if self._is_entered:
            values[row, column] = 1
            return
        # A target that blocks is acted on from beside it, which takes a step.
        for heading, (down, right) in enumerate(HEADINGS):
            beside = row - down, column - right
            is_open = self._effects[grid.tiles.item(beside)] == ADMITS
            if is_open and not walled(grid.walls, self._flat(beside), heading):
                values[beside][heading % self._dynamics.headings] = self._dynamics.discount

    def _outcomes(self, cells: NDArray[np.int32], effects: NDArray[np.uint8]) -> Outcomes:
        dynamics, grid, headings = self._dynamics, self._grid, self._dynamics.headings
        poses = landings(
            grid.tiles, grid.walls, effects, self._goal, cells, dynamics.moves, headings
        )
        landed = poses // headings
        moved = landed != cells.repeat(headings)[:, None]
        steps = np.where(moved, np.maximum(grid.costs.take(landed), 1), 1)
        survival = np.where(moved, dynamics.survival.take(grid.tiles.take(landed)), 1)
        return Outcomes(poses, survival * dynamics.discounts.take(steps))
