"""Finds the nearest target that a state has, if it has one that can be reached."""

from pbrms_ros.belief.belief import Belief
from pbrms_ros.control.finder import Finder, Target
from pbrms_ros.control.search import Search
from pbrms_ros.control.way_out import WayOut
from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.grids.kernel import Flags, Ints
from pbrms_ros.machines.facts import PLACES
from pbrms_ros.machines.machine import State
from pbrms_ros.machines.mission import Limits, Mission
from pbrms_ros.messages import UNKNOWN, Cell

_LOOKAHEAD = 6
_ATTEMPTS = 3  # Targets tried in one step, if the hazard would cut them off.


class Targets(Finder):
    search: Search
    way_out: WayOut

    def __init__(self, mission: Mission, belief: Belief) -> None:
        self.belief, self.search, self._flood = belief, Search(belief), Flood()
        self.way_out = WayOut(belief)
        self._codes = {name: tile.code for name, tile in mission.vocabulary.tiles.items()}
        self._alone = {name for name, each in mission.machines.items() if each.instances == "one"}
        self._position: Cell
        self._restored()

    def find(self, state: State, within: int | None, risk: float) -> Target | None:
        for _ in range(_ATTEMPTS):
            target = self._nearest(state, within, risk)
            if target is None or self.way_out.allows(target.cell):
                return target
        return None

    def _nearest(self, state: State, within: int | None, risk: float) -> Target | None:
        if state.target in PLACES:
            cell = self.search.find(state.target, risk, within)
            return cell and Target(cell)
        belief, grid = self.belief, self.belief.grid
        alone, offered = state.machine in self._alone, belief.instances.offered[state.key]
        code = self._codes[state.target]
        if not (grid.counts.item(code) if alone else offered):
            return None
        limit = within or FAR - _LOOKAHEAD
        if self._at_least(state.key) > limit:
            return None

        def wanted(cells: Ints) -> Flags:
            if alone:
                return (grid.tiles.take(cells) == code) > grid.shelved.take(cells)
            marked = grid.marks.take(cells) & belief.instances.bits[state.key]
            return marked.astype(bool) > grid.shelved.take(cells)

        start = grid.at(belief.position)
        found, distance = self._flood.nearest(grid.costs, start, wanted, limit + _LOOKAHEAD)
        self._bounds[state.key] = self._revision(), distance, self._travelled
        if found is None or distance > limit:
            return None
        cell = grid.cell(found)
        return Target(cell, None if alone else min(offered[cell]))

    def keep(self, state: State, target: Target) -> Target | None:
        """The same target, wherever it now is, if the state still has it."""
        if target.instance is None:
            kept = not self.achieved(state, target) and self.way_out.allows(target.cell)
            return target if kept else None
        instance = self.belief.instances.all.get(target.instance)
        cell = instance and instance.offers.get(state.key)
        return Target(cell, target.instance) if cell and self.way_out.allows(cell) else None

    def achieved(self, state: State, target: Target) -> bool:
        belief, grid = self.belief, self.belief.grid
        if target.instance is not None:
            instance = belief.instances.all.get(target.instance)
            return instance is not None and state.target in instance.gone
        if state.target == "next_room":
            return grid.tiles.item(grid.at(target.cell)) != UNKNOWN
        if state.target in PLACES:
            return belief.position == target.cell
        changed = grid.tiles.item(grid.at(target.cell)) != self._codes[state.target]
        ends = belief.vocabulary.tiles[state.target].ends
        return changed or (belief.position == target.cell and (ends or self._walks(state)))

    def review(self, last: tuple[State, Target] | None, limits: Limits, way_out: bool) -> None:
        """Notes how much nearer the last step can have brought any target."""
        belief, grid = self.belief, self.belief.grid
        now, before = belief.position, self._position
        if now != before:
            adjacent = abs(now[0] - before[0]) + abs(now[1] - before[1]) == 1
            self._travelled += (adjacent and grid.costs.item(grid.at(now))) or 2 * FAR
            self._position = now
        if belief.forecast.spec:
            self.way_out.review(way_out)

    def give_up(self, target: Target) -> None:
        grid = self.belief.grid
        grid.shelved[grid.at(target.cell)] = True

    def take_up_again(self) -> bool:
        shelved = self.belief.grid.shelved
        if not shelved.any():
            return False
        shelved[:] = False
        self._restored()
        return True

    def _walks(self, state: State) -> bool:
        return self.belief.vocabulary.actions[state.actions[-1]].motion is not None

    def _at_least(self, key: str) -> int:
        """A distance that the state's nearest target cannot be under, without a flood."""
        revision, distance, travelled = self._bounds.get(key, (None, 0, 0))
        if revision != self._revision():
            return 0
        since = self._travelled - travelled
        return distance if distance > FAR > since else distance - since

    def _revision(self) -> tuple[int, int]:
        return self.belief.revision, self.belief.instances.revision

    def _restored(self) -> None:
        self._bounds: dict[str, tuple[tuple[int, int], int, int]] = {}
        self._travelled = 0
        self._position = self.belief.position
