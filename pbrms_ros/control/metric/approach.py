"""Where to stand, to use a skill on a person."""

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.belief.metric.ground import CELL_M
from pbrms_ros.belief.metric.people import Person
from pbrms_ros.belief.metric.searching import BODY_M
from pbrms_ros.belief.metric.survey import foothold
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.paths import OPEN_COST, Bounds, Paths
from pbrms_ros.snapshots import Stateful

INSIDE_REACH_M = 0.14  # So that the robot is within reach before it has quite arrived.
FRESH_S = 2.0  # A place to stand is chosen anew after this long,
MOVED_M = 0.25  # or when the person has moved this far.
RETRY_S = 6.0  # For someone to whom no way is known.
SHUNNED_M = 0.25
MOST_TRIES = 6
NEARBY_CELLS = 15_000


@dataclass
class Stand:
    at: complex | None  # None if there is no way to the person.
    person_at: complex
    distance_m: float
    until_s: float


class Approach(Stateful):
    stands: dict[int, Stand]  # By the person's number.
    shunned: dict[int, list[complex]]  # Places at which the robot stood, or stalled, in vain.

    def __init__(self, belief: MetricBelief, scratch: Paths) -> None:
        self._belief, self._paths = belief, scratch
        self.stands = {}
        self.shunned = {}

    def stand(self, person: Person) -> Stand:
        stand = self.stands.get(person.number)
        now = self._belief.time_s
        if not stand or now > stand.until_s or abs(person.at - stand.person_at) > MOVED_M:
            stand = self.stands[person.number] = self._choose(person)
        return stand

    def facing(self, person: Person) -> float:
        return cmath.phase(person.at - self._belief.pose.at)

    def shun(self, person: Person) -> None:
        if (stand := self.stands.pop(person.number, None)) and stand.at is not None:
            self.shunned.setdefault(person.number, []).append(stand.at)

    def _choose(self, person: Person) -> Stand:
        belief, ground = self._belief, self._belief.grid
        cells = self._in_reach(person)
        robot = foothold(ground, belief.pose.at)
        for most_cells in (NEARBY_CELLS, 10 * NEARBY_CELLS) if cells.size else ():
            whole = self._paths.flood(ground.costs, robot, Bounds(cells=most_cells))
            distances = self._paths.distances.take(cells)
            if distances.min() < FAR:
                at = ground.point(cells.item(distances.argmin()))
                metres = distances.min().item() * CELL_M / OPEN_COST
                return Stand(at, person.at, metres, belief.time_s + FRESH_S)
            if whole:
                break
        return Stand(None, person.at, 0.0, belief.time_s + RETRY_S)

    def _in_reach(self, person: Person) -> NDArray[np.int32]:
        """Open cells with nothing between them and the person."""
        ground = self._belief.grid
        shunned = self.shunned.get(person.number, [])
        closest_m = BODY_M + self._belief.body.radius + CELL_M
        # Where nothing is in easy reach, the edge of the reach has to do.
        for radius_m in (person.reach_m - INSIDE_REACH_M, person.reach_m):
            cells = ground.disc(person.at, max(radius_m, closest_m + CELL_M))
            ways = ground.points(cells) - person.at
            usable = (ground.costs.take(cells) > 0) & (np.abs(ways) > closest_m)
            for point in shunned:
                usable &= np.abs(ways + person.at - point) > SHUNNED_M
            cells, ways = cells[usable], ways[usable]
            body_edge = ways / np.abs(ways) * (BODY_M + 1.5 * CELL_M)
            lines = person.at + np.linspace(body_edge, ways, 8)
            blocked = ground.evidence.take(ground.indices(lines.ravel())).reshape(lines.shape) > 0
            if (clear := ~blocked.any(axis=0)).any() and len(shunned) < MOST_TRIES:
                return cells[clear]
        return cells[:0]
