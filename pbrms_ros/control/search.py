"""Finds targets for the states that name a place to search rather than a tile.

A room is the floor that people can walk to from where the agent stands, up to the horizon.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.belief import Belief
from pbrms_ros.control.viewpoints import FIRST_LOOK, SECOND_LOOK, Style, next_viewpoint, survey
from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.grids.kernel import Bytes2, Flags, Flags2, Ints, kernel
from pbrms_ros.messages import UNKNOWN, Cell
from pbrms_ros.snapshots import Stateful

HORIZON = 30
DETOUR = 4
FIRST_LOOK_SCALE = 0.02
FRUITLESS_LEGS = 6  # In a row, before the agent walks right up to the unknown instead.
# A room gets the share of the risk that its area has of the building's. The building's is not
# known in advance, so the area seen so far stands in for it, once it is past this.
SMALL_BUILDING = 1100


class Search(Stateful):
    recent: list[Cell]  # The last few viewpoints.
    legs: tuple[int, int]  # The map's revision, and the first looks taken since it began.

    def __init__(self, belief: Belief) -> None:
        self.belief, self.recent, self.legs = belief, [], (0, 0)
        self._room, self._building = Flood(), Flood()
        self._restored()

    def find(self, place: str, risk: float, within: int | None) -> Cell | None:
        if place == "room_frontier":
            return self._room_frontier(within or HORIZON)
        if place == "next_room":
            return self._next_room(within or FAR)
        if place == "room_unseen":
            return self._room_unseen(within or HORIZON, risk)
        return self._unseen(within or HORIZON) if place == "unseen" else self._detour()

    def _room_frontier(self, horizon: int) -> Cell | None:
        grid = self.belief.grid
        if not grid.counts.item(UNKNOWN) or not self._survey_room(horizon)[2]:
            return None
        revision = self.belief.revision
        self.legs = revision, self.legs[1] + 1 if self.legs[0] == revision else 0
        if self.legs[1] >= FRUITLESS_LEGS:
            return self._approach(grid.floor, np.inf)
        leg = self._leg(self._room, grid.floor, FIRST_LOOK_SCALE, FIRST_LOOK)
        return leg or self._approach(grid.floor, np.inf)

    def _next_room(self, limit: int) -> Cell | None:
        """The nearest unknown cell behind a doorway."""
        grid, flood = self.belief.grid, self._building
        if not grid.counts.item(UNKNOWN):
            return None
        wanted = partial(_behind_doorways, grid.tiles, grid.shelved, grid.costs, grid.floor)
        found, _ = flood.nearest(grid.costs, grid.at(self.belief.position), wanted, limit)
        return None if found is None else grid.cell(found)

    def _room_unseen(self, horizon: int, risk: float) -> Cell | None:
        grid, unseen = self.belief.grid, self.belief.unseen
        mass, area, _ = self._survey_room(horizon)
        if mass * unseen.density <= risk * area / max(unseen.area, SMALL_BUILDING):
            return None
        leg = self._leg(self._room, grid.floor, mass / area, SECOND_LOOK)
        return leg or self._approach(grid.floor, mass / area)

    def _unseen(self, horizon: int) -> Cell | None:
        """Searches here while this part of the building holds its share, then moves on."""
        grid, unseen, flood = self.belief.grid, self.belief.unseen, self._building
        flood.fill(grid.costs, grid.at(self.belief.position), horizon)
        mass, area, _ = survey(flood.reached, grid.tiles, grid.floor, grid.mass)
        mean = max(unseen.hidden, 0.0) / max(unseen.area, 1)
        leg = self._leg(flood, grid.costs, mean, SECOND_LOOK) if mass > mean * area / 2 else None
        return leg or self._approach(grid.costs, 2 * mean) or self._approach(grid.costs, mean)

    def _survey_room(self, horizon: int) -> tuple[float, int, int]:
        belief, grid = self.belief, self.belief.grid
        if self._surveyed != (key := (belief.step, belief.revision, horizon)):
            self._room.fill(grid.floor, grid.at(belief.position), horizon)
            self._survey = survey(self._room.reached, grid.tiles, grid.floor, grid.mass)
            self._surveyed: tuple[int, ...] = key
        return self._survey

    def _leg(
        self, flood: Flood, costs: NDArray[np.uint8], scale: float, style: Style
    ) -> Cell | None:
        cell = next_viewpoint(self.belief.grid, flood, costs, scale, style, self.belief.heading)
        # The plan ignores shadows. Coming back to a viewpoint means that it was fooled by one.
        if cell is None or cell in self.recent:
            self.recent = []
            return None
        self.recent = [cell, *self.recent[:3]]
        return cell

    def _approach(self, costs: NDArray[np.uint8], threshold: float) -> Cell | None:
        """A cell beside the nearest one that is unknown or holds more than the given mass."""
        grid, flood = self.belief.grid, self._building

        def wanted(cells: Ints) -> Flags:
            likely = (grid.mass.take(cells) > threshold) | (grid.tiles.take(cells) == UNKNOWN)
            return likely & ~grid.shelved.take(cells) & (flood.distances.take(cells) > 1)

        found, _ = flood.nearest(costs, grid.at(self.belief.position), wanted)
        if found is None:
            return None
        width = costs.shape[1]
        beside = (found - width, found + width, found - 1, found + 1)
        return grid.cell(min(filter(costs.item, beside), key=flood.distances.item))

    def _detour(self) -> Cell | None:
        belief, grid, flood = self.belief, self.belief.grid, self._building
        flood.fill(grid.costs, grid.at(belief.position), DETOUR)
        cells = flood.reached[1:]
        cells = cells[grid.costs.take(cells) > 0]
        # Seeded by the step, so that one seed still gives one episode.
        return grid.cell(np.random.default_rng(belief.step).choice(cells)) if cells.size else None

    def _restored(self) -> None:
        self._surveyed = ()


@kernel
def _behind_doorways(
    tiles: Bytes2, shelved: Flags2, costs: Bytes2, floor: Bytes2, cells: Ints
) -> Flags:
    """A doorway is a cell that the agent can enter and people cannot."""
    behind, width = np.zeros(len(cells), np.bool_), tiles.shape[1]
    for index, cell in enumerate(cells):
        if tiles.flat[cell] == UNKNOWN and not shelved.flat[cell]:
            for near in (cell - width, cell + width, cell - 1, cell + 1):
                behind[index] |= costs.flat[near] > 0 and not floor.flat[near]
    return behind
