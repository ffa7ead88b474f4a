"""What all of an episode's target choosers share: floods, and the memory of the last viewpoints."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.belief import Belief
from pbrms_ros.control.exclusions import Exclusions
from pbrms_ros.control.viewpoints import Style, next_viewpoint, survey
from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.grids.kernel import Flags, Ints
from pbrms_ros.grids.routes import Routes
from pbrms_ros.grids.walls import walled
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import UNKNOWN, Cell
from pbrms_ros.snapshots import Stateful


class Survey(NamedTuple):
    mass: float
    floor_cells: int
    unknown_cells: int


class Legs(NamedTuple):
    """The first looks that were taken since anything new was seen."""

    revision: int
    taken: int


class Search(Stateful):
    recent: list[Cell]  # The last few viewpoints.
    legs: Legs

    def __init__(self, mission: Mission, belief: Belief, exclusions: Exclusions) -> None:
        self.mission = mission
        self.belief = belief
        self.exclusions = exclusions
        self.recent = []
        self.legs = Legs(0, 0)
        self.room = Flood(belief.grid)  # Only `survey_room` fills it.
        self.building = Flood(belief.grid)  # Anyone may fill this one.
        self.routes = Routes(belief.grid)
        self.travelled = 0  # The most by which the agent's moves have brought any cell nearer.
        self._restored()

    @property
    def revision(self) -> int:
        """Rises when the map changes, and when ground can be chosen again."""
        return self.belief.revision + self.exclusions.releases

    def note_move(self) -> None:
        """Call this once a step."""
        grid = self.belief.grid
        now = self.belief.position
        if now != self._position:
            adjacent = abs(now[0] - self._position[0]) + abs(now[1] - self._position[1]) == 1
            # From a tile that a state bars, that state may find a way that was shut to it.
            plain = adjacent and grid.tiles.item(grid.at(now)) not in self.mission.ever_barred
            self.travelled += (plain and grid.costs.item(grid.at(now))) or 2 * FAR
            self._position: Cell = now

    def count_leg(self) -> int:
        """Counts a first look. Returns how many before it have shown nothing new."""
        revision = self.revision
        self.legs = Legs(revision, self.legs.taken + 1 if self.legs.revision == revision else 0)
        return self.legs.taken

    def survey_room(self, floor: NDArray[np.uint8], horizon: int) -> Survey:
        belief = self.belief
        grid = belief.grid
        if self._surveyed != (key := (belief.step, belief.revision, horizon, id(floor))):
            self.room.fill(floor, grid.at(belief.position), horizon)
            self._survey = Survey(*survey(self.room.reached, grid.tiles, floor, grid.mass))
            self._surveyed: tuple[int, ...] = key
        return self._survey

    def leg(
        self, flood: Flood, costs: NDArray[np.uint8], scale: float, style: Style
    ) -> Cell | None:
        """The end of the next straight stretch of a path that brings much into view."""
        cell = next_viewpoint(self.belief.grid, flood, costs, scale, style, self.belief.heading)
        # The plan ignores shadows. Coming back to a viewpoint means that it was fooled by one.
        if cell is None or cell in self.recent:
            self.recent = []
            return None
        self.recent = [cell, *self.recent[:3]]
        return cell

    def approach(self, costs: NDArray[np.uint8], threshold: float) -> Cell | None:
        """A cell beside the nearest one that is unknown or holds more than the given mass."""
        grid = self.belief.grid
        flood = self.building
        excluded = self.exclusions.mask

        def wanted(cells: Ints) -> Flags:
            likely = (grid.mass.take(cells) > threshold) | (grid.tiles.take(cells) == UNKNOWN)
            return likely & ~excluded.take(cells) & (flood.distances.take(cells) > 1)

        found, _ = flood.nearest(costs, grid.at(self.belief.position), wanted)
        if found is None:
            return None
        width = costs.shape[1]
        sides = {0: found - width, 2: found + width, 3: found - 1, 1: found + 1}
        beside = [cell for way, cell in sides.items() if not walled(grid.walls, found, way)]
        return grid.cell(min(filter(costs.item, beside), key=flood.distances.item))

    def _restored(self) -> None:
        self._surveyed = ()
        self._position = self.belief.position
