"""Choosers for the states that name a place to search rather than a tile.

A room is the floor that people can walk to from where the agent stands, up to the horizon.
"""

from functools import partial

import numpy as np

from pbrms_ros.control.choosers.base import TargetChooser
from pbrms_ros.control.finder import Target
from pbrms_ros.control.viewpoints import FIRST_LOOK, SECOND_LOOK, survey
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.kernel import Bytes2, Flags, Flags2, Ints, kernel
from pbrms_ros.messages import UNKNOWN, Cell

HORIZON_STEPS = 30
DETOUR_STEPS = 4
FIRST_LOOK_SCALE = 0.02
FRUITLESS_LEGS = 6  # In a row, before the agent walks right up to the unknown instead.
# A room gets the share of the risk that its area has of the building's. The building's is not
# known in advance, so the area seen so far stands in for it, once it is past this.
SMALL_BUILDING_CELLS = 1100


class RoomFrontier(TargetChooser):
    """A viewpoint for the part of this room that was never seen."""

    def find(self, within: int | None, risk: float) -> Target | None:
        search = self.search
        if not self.belief.grid.counts.item(UNKNOWN):
            return None
        floor = self.floor
        if not search.survey_room(floor, within or HORIZON_STEPS).unknown_cells:
            return None
        leg = None
        if search.count_leg() < FRUITLESS_LEGS:
            leg = search.leg(search.room, floor, FIRST_LOOK_SCALE, FIRST_LOOK)
        return _at(leg or search.approach(floor, np.inf))


class NextRoom(TargetChooser):
    """The nearest unknown cell behind a doorway."""

    def find(self, within: int | None, risk: float) -> Target | None:
        grid = self.belief.grid
        if not grid.counts.item(UNKNOWN):
            return None
        costs = self.costs
        excluded = self.search.exclusions.mask
        wanted = partial(_behind_doorways, grid.tiles, excluded, costs, grid.floor)
        start = grid.at(self.belief.position)
        found, _ = self.search.building.nearest(costs, start, wanted, within or FAR)
        return None if found is None else Target(grid.cell(found))

    def achieved(self, target: Target) -> bool:
        grid = self.belief.grid
        return grid.tiles.item(grid.at(target.cell)) != UNKNOWN


class RoomUnseen(TargetChooser):
    """A viewpoint in this room from which someone who slipped past may be seen."""

    def find(self, within: int | None, risk: float) -> Target | None:
        search = self.search
        unseen = self.belief.unseen
        floor = self.floor
        mass, area, _ = search.survey_room(floor, within or HORIZON_STEPS)
        if mass * unseen.density <= risk * area / max(unseen.area, SMALL_BUILDING_CELLS):
            return None
        leg = search.leg(search.room, floor, mass / area, SECOND_LOOK)
        return _at(leg or search.approach(floor, mass / area))


class Unseen(TargetChooser):
    """Searches here while this part of the building holds its share, then moves on."""

    def find(self, within: int | None, risk: float) -> Target | None:
        search = self.search
        grid = self.belief.grid
        unseen = self.belief.unseen
        costs = self.costs
        search.building.fill(costs, grid.at(self.belief.position), within or HORIZON_STEPS)
        mass, area, _ = survey(search.building.reached, grid.tiles, self.floor, grid.mass)
        mean = max(unseen.hidden, 0.0) / max(unseen.area, 1)
        leg = None
        if mass > mean * area / 2:
            leg = search.leg(search.building, costs, mean, SECOND_LOOK)
        return _at(leg or search.approach(costs, 2 * mean) or search.approach(costs, mean))


class Detour(TargetChooser):
    """A random cell nearby."""

    def find(self, within: int | None, risk: float) -> Target | None:
        grid = self.belief.grid
        flood = self.search.building
        flood.fill(self.costs, grid.at(self.belief.position), DETOUR_STEPS)
        cells = flood.reached[1:]
        cells = cells[self.costs.take(cells) > 0]
        if not cells.size:
            return None
        # Seeded by the step, so that one seed still gives one episode.
        return Target(grid.cell(np.random.default_rng(self.belief.step).choice(cells)))


def _at(cell: Cell | None) -> Target | None:
    return None if cell is None else Target(cell)


@kernel
def _behind_doorways(
    tiles: Bytes2, excluded: Flags2, costs: Bytes2, floor: Bytes2, cells: Ints
) -> Flags:
    """A doorway is a cell that the agent can enter and people cannot."""
    behind = np.zeros(len(cells), np.bool_)
    width = tiles.shape[1]
    for index, cell in enumerate(cells):
        if tiles.flat[cell] == UNKNOWN and not excluded.flat[cell]:
            for near in (cell - width, cell + width, cell - 1, cell + 1):
                behind[index] |= costs.flat[near] > 0 and not floor.flat[near]
    return behind
