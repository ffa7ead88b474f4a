"""Chooses among the tiles that a state of a machine with one instance targets."""

import numpy as np

from pbrms_ros.control.choosers.nearest import NearestChooser
from pbrms_ros.control.finder import Target
from pbrms_ros.control.search import Search
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.kernel import Flags, Ints
from pbrms_ros.grids.routes import NO_NODE, FirstLeg, Rules
from pbrms_ros.machines.machine import State
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import UNKNOWN


class CheapestTile(NearestChooser):
    """The tile through which the machine reaches its goal in the fewest steps. If the known map
    does not get it that far, the one through which it gets furthest."""

    def __init__(self, state: State, search: Search) -> None:
        super().__init__(state, search)
        words = search.mission.vocabulary
        self._codes = [words.tiles[name].code for name in state.targets]
        self._is_target = words.table(dict.fromkeys(state.targets, 1)).astype(np.bool_)
        self._outlook = search.mission.outlooks[state.machine]
        self._rules: Rules | None = None

    def holds_target(self, cells: Ints) -> Flags:
        return self._is_target.take(self.belief.grid.tiles.take(cells))

    def find(self, within: int | None, risk: float) -> Target | None:
        grid = self.belief.grid
        known = sum(map(grid.counts.item, self._codes))
        if not known or (found := self.nearest(within)) is None:
            return None
        if known > 1 and self._outlook.after[self.state.name]:
            cheapest = self._look_ahead(within)
            found = found if cheapest is None else cheapest
        tile = self.belief.vocabulary.names[grid.tiles.item(found)]
        return Target(grid.cell(found), tile=tile)

    def achieved(self, target: Target) -> bool:
        belief = self.belief
        tile = belief.vocabulary.tiles[target.tile or self.state.target]
        if belief.grid.tiles.item(belief.grid.at(target.cell)) != tile.code:
            return True
        arrived = belief.position == target.cell
        return arrived and (tile.ends or self.state.only_walks(belief.vocabulary))

    def _look_ahead(self, within: int | None) -> int | None:
        search = self.search
        self._rules = self._rules or _rules_of(search.mission, self.state.machine)
        node = list(self._outlook.machine.graph).index(self.state.name)
        first = FirstLeg(node, within or FAR, search.exclusions.mask)
        known = self.belief.grid.counts > 0
        return search.routes.first_target(self._rules, self.belief.position, first, known)


def _rules_of(mission: Mission, machine: str) -> Rules:
    outlook = mission.outlooks[machine]
    words = mission.vocabulary
    nodes = list(outlook.machine.graph)
    rules = Rules(
        after=np.full((len(nodes), UNKNOWN + 1), NO_NODE, np.int32),
        barred=np.zeros((len(nodes), UNKNOWN + 1), np.uint8),
        acts=np.zeros(len(nodes), np.bool_),
        edges_left=np.array([outlook.edges_to_goal.get(node, FAR) for node in nodes], np.int32),
        stood_on=words.table({n: bool(t.cost or t.uses) for n, t in words.tiles.items()}),
        ends=words.table({name: tile.ends for name, tile in words.tiles.items()}),
    )
    for name, state in outlook.machine.states.items():
        node = nodes.index(name)
        rules.acts[node] = not state.only_walks(words)
        rules.barred[node, list(mission.barred[state.key])] = 1
        for tile, successor in outlook.after[name].items():
            if successor in outlook.edges_to_goal:
                rules.after[node, words.tiles[tile].code] = nodes.index(successor)
    return rules
