"""Finds targets for the states that name a place to search rather than a tile."""

import numpy as np

from pbrms_ros.belief.belief import Belief
from pbrms_ros.control.viewpoints import P, best_leg, survey
from pbrms_ros.grids.flood import Flood
from pbrms_ros.messages import UNKNOWN, Cell
from pbrms_ros.snapshots import Stateful

HORIZON = 30
DETOUR = 4
MAX_REACH = 16
# A room gets the share of the risk that its area has of the building's. The building's is not
# known in advance, so the area seen so far stands in for it, between these bounds.
BUILDING_AREA = [1100, 3000]


class Search(Stateful):
    recent: list[Cell]  # The last few viewpoints.

    def __init__(self, belief: Belief) -> None:
        self.belief, self.recent = belief, []
        self._room, self._building = Flood(), Flood()
        self._restored()

    def find(self, place: str, risk: float, within: int | None) -> Cell | None:
        belief, grid, horizon = self.belief, self.belief.grid, within or HORIZON
        if place == "detour":
            return self._detour()
        unseen = belief.unseen
        if place == "unseen":
            self._building.fill(grid.costs, grid.at(belief.position), horizon)
            mass, area, _ = survey(self._building.reached, grid.tiles, grid.floor, grid.mass)
            mean = max(unseen.hidden, 0.0) / max(unseen.area, 1)
            leg = self._leg(self._building, grid.costs, mean) if mass > 0.5 * mean * area else None
            return (
                leg
                or self._approach(grid.costs, 2 * mean)
                or self._approach(grid.costs, 0.99 * mean)
            )
        if place == "room_frontier" and not grid.counts.item(UNKNOWN):
            return None
        mass, area, unknown = self._survey_room(horizon)
        low, high = BUILDING_AREA
        tolerance = risk / unseen.density / min(max(unseen.area, low), high)
        if place == "room_frontier":
            if not unknown:
                return None
            return self._leg(self._room, grid.floor, float(P[0])) or self._approach(
                grid.floor, np.inf
            )
        if mass <= tolerance * area:
            return None
        return self._leg(self._room, grid.floor, mass / area * Q[0]) or self._approach(
            grid.floor, 0.99 * mass / area
        )

    def _survey_room(self, horizon: int) -> tuple[float, int, int]:
        belief, grid = self.belief, self.belief.grid
        if self._surveyed != (key := (belief.step, belief.revision, horizon)):
            self._room.fill(grid.floor, grid.at(belief.position), horizon)
            self._survey = survey(self._room.reached, grid.tiles, grid.floor, grid.mass)
            self._surveyed: tuple[int, ...] = key
        return self._survey

    def _leg(self, flood: Flood, costs: np.ndarray, scale: float) -> Cell | None:
        grid = self.belief.grid
        heading = self.belief.heading
        leg = best_leg(
            flood.reached,
            flood.distances,
            costs,
            grid.tiles,
            grid.floor,
            grid.mass,
            min(grid.reach, MAX_REACH),
            max(scale, 1e-12),
            -1 if heading is None else heading,
            P,
        )
        if leg < 0:
            return None
        cell = grid.cell(leg)
        # The plan ignores shadows. Coming back to a viewpoint means that it was fooled by one.
        fooled = cell in self.recent
        self.recent = [] if fooled else [cell, *self.recent[:3]]
        return None if fooled else cell

    def _approach(self, costs: np.ndarray, threshold: float) -> Cell | None:
        """A cell beside the nearest one that is unknown or holds more than the given mass."""
        grid, flood = self.belief.grid, self._building

        def wanted(cells: np.ndarray) -> np.ndarray:
            likely = (grid.mass.take(cells) > threshold) | (grid.tiles.take(cells) == UNKNOWN)
            return likely & ~grid.shelved.take(cells) & (flood.distances.take(cells) > 1)

        found, _ = flood.nearest(costs, grid.at(self.belief.position), wanted)
        if found is None:
            return None
        width = costs.shape[1]
        beside = [
            near
            for near in (found - width, found + width, found - 1, found + 1)
            if costs.item(near)
        ]
        return grid.cell(min(beside, key=flood.distances.item))

    def _detour(self) -> Cell | None:
        belief, grid, flood = self.belief, self.belief.grid, self._building
        flood.fill(grid.costs, grid.at(belief.position), DETOUR)
        cells = flood.reached[1:]
        cells = cells[grid.costs.take(cells) > 0]
        # Seeded by the step, so that one seed still gives one episode.
        return grid.cell(np.random.default_rng(belief.step).choice(cells)) if cells.size else None

    def _restored(self) -> None:
        self._surveyed = ()


Q = [1.0]
