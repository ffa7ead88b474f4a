"""How many steps are left over after walking to a tile."""

import math

from pbrms_ros.belief.belief import Belief
from pbrms_ros.grids.flood import Flood
from pbrms_ros.machines.mission import Mission
from pbrms_ros.snapshots import Stateful

EXACT_BELOW = 30  # A larger answer may be an underestimate, which saves a flood at most steps.


class Reserve(Stateful):
    """What the controller asks of a battery. A budget is in steps."""

    @property
    def at_home(self) -> bool:
        return False

    def limited(self, budget: int | None) -> bool:
        return budget is not None

    def spare_steps(self, tile: str, budget: int | None) -> float:
        raise NotImplementedError

    def distance(self, tile: str) -> float:
        """Steps on foot to the nearest such tile. Infinite if no way to one is known."""
        return math.inf


class Battery(Reserve):
    measured: dict[str, tuple[int, int, int]]  # By tile: the distance, the step and the closures.

    def __init__(self, mission: Mission, belief: Belief) -> None:
        self.mission = mission
        self.belief = belief
        self.measured = {}
        self._flood = Flood(belief.grid)

    def spare_steps(self, tile: str, budget: int | None) -> float:
        belief, grid = self.belief, self.belief.grid
        code = belief.vocabulary.tiles[tile].code
        if budget is None or not grid.counts.item(code):
            return math.inf
        left = budget - belief.step
        if tile in self.measured:
            distance, step, closures = self.measured[tile]
            spare = left - self._steps_for(distance + belief.step - step)
            if closures == belief.closures and (spare >= EXACT_BELOW or step == belief.step):
                return spare
        if (walk := self.distance(tile)) == math.inf:
            return math.inf
        self.measured[tile] = int(walk), belief.step, belief.closures
        return left - self._steps_for(int(walk))

    def distance(self, tile: str) -> float:
        belief, grid = self.belief, self.belief.grid
        code = belief.vocabulary.tiles[tile].code
        if not grid.counts.item(code):
            return math.inf
        costs = belief.barring.layer("costs", self._barred_toward(tile))
        found, distance = self._flood.nearest(
            costs, grid.at(belief.position), lambda cells: grid.tiles.take(cells) == code
        )
        return math.inf if found is None else distance

    def _barred_toward(self, tile: str) -> frozenset[int]:
        """What the states that go there will have to walk around."""
        going = [key for key, state in self.mission.states.items() if tile in state.targets]
        return frozenset().union(*(self.mission.barred[key] for key in going))

    def _steps_for(self, distance: int) -> float:
        """Allows for turning, and for slips at the rate seen so far, to three deviations."""
        belief = self.belief
        slip = min(belief.slips / (belief.moves + 1), 0.4)
        steps = distance if belief.heading is None else 1.4 * distance + 2
        steps /= 1 - 1.5 * slip  # A slip wastes its step, and some go backwards.
        return steps + 3 * math.sqrt(steps * 2.5 * slip) / (1 - 1.5 * slip)
