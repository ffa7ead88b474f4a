"""Chooses among the instances of a machine that offer a state."""

from itertools import pairwise

from pbrms_ros.belief.instances import Instance
from pbrms_ros.control.choosers.nearest import NearestChooser
from pbrms_ros.control.finder import Target
from pbrms_ros.control.search import Search
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.kernel import Flags, Ints
from pbrms_ros.machines.machine import State
from pbrms_ros.messages import Cell

HORIZON_STEPS = 256  # A task that takes longer is not weighed, which bounds the floods.

Stop = tuple[State, Cell]


class CheapestInstance(NearestChooser):
    """The instance that is finished in the fewest steps, by way of the tiles of its later states.

    The nearest gives way only to one that is known to be cheaper. So the others are measured over
    the same later states as it is, and one that does not know those tiles is passed over.
    """

    def __init__(self, state: State, search: Search) -> None:
        super().__init__(state, search)
        self._outlook = search.mission.outlooks[state.machine]
        self._bit = self.belief.instances.bits[state.key]

    def holds_target(self, cells: Ints) -> Flags:
        return (self.belief.grid.marks.take(cells) & self._bit).astype(bool)

    def find(self, within: int | None, risk: float) -> Target | None:
        offered = self.belief.instances.offered[self.state.key]
        if not offered or (found := self.nearest(within)) is None:
            return None
        cell = self.belief.grid.cell(found)
        nearest = self.belief.instances.all[min(offered[cell])]
        if len(offered) > 1 and (later := self._later_stops(nearest)):
            distance = self.search.building.distances.item(found)
            cost = distance + self._length([(self.state, cell), *later], HORIZON_STEPS - distance)
            if cost <= HORIZON_STEPS and (rival := self._cheaper(nearest, cost, within)):
                return rival
        return Target(cell, nearest.name)

    def achieved(self, target: Target) -> bool:
        instance = self.belief.instances.all.get(target.instance or "")
        return instance is not None and instance.has_done(self.state)

    def keep(self, target: Target) -> Target | None:
        instance = self.belief.instances.all.get(target.instance or "")
        cell = instance and instance.offers.get(self.state.key)
        return Target(cell, target.instance) if cell else None

    def _cheaper(self, nearest: Instance, cost: int, within: int | None) -> Target | None:
        grid = self.belief.grid
        instances = self.belief.instances
        weighed = [state for state, _ in self._later_stops(nearest)]
        reach = min(cost - 1, within or FAR)
        flood = self.search.building
        flood.fill(self.costs, grid.at(self.belief.position), reach)
        cells = flood.reached[self.wanted(flood.reached)]
        rivals = sorted(zip(flood.distances.take(cells).tolist(), cells.tolist(), strict=True))
        best = None
        for distance, index in rivals:
            cell = grid.cell(index)
            rival = instances.all[min(instances.offered[self.state.key][cell])]
            later = [stop for stop in self._later_stops(rival) if stop[0] in weighed]
            if rival is nearest or distance > reach or len(later) < len(weighed):
                continue
            theirs = distance + self._length([(self.state, cell), *later], cost - distance - 1)
            if theirs < cost:
                cost = theirs
                best = Target(cell, rival.name)
        return best

    def _later_stops(self, instance: Instance) -> list[Stop]:
        """The known tiles of the states that would follow. One that is not known yet, such as a
        card in a shut cupboard, is left out."""
        states = self._outlook.machine.states
        stops: list[Stop] = []
        state = self.state
        passed = {state.name}
        while True:
            tile = next((it for it in state.targets if it in instance.things), state.target)
            name = self._outlook.after[state.name].get(tile, "")
            if name in passed or name not in states:
                return stops
            passed.add(name)
            state = states[name]
            if cell := instance.place_of(state):
                stops.append((state, cell))

    def _length(self, stops: list[Stop], limit: int) -> int:
        """The steps along the stops, or FAR if they are more than the limit."""
        search = self.search
        grid = self.belief.grid
        length = 0
        for (_, start), (state, end) in pairwise(stops):
            if length + abs(end[0] - start[0]) + abs(end[1] - start[1]) > limit:
                return FAR
            costs = self.belief.barring.layer("costs", search.mission.barred[state.key])
            length += search.building.between(costs, grid.at(start), grid.at(end), limit - length)
        return length if length <= limit else FAR
