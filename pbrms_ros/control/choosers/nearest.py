"""What the choosers of things on the map share: finding the nearest, and seldom looking twice."""

from typing import NamedTuple

from pbrms_ros.control.choosers.base import TargetChooser
from pbrms_ros.control.search import Search
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.kernel import Flags, Ints
from pbrms_ros.machines.machine import State

_SPARE_STEPS = 6  # A search goes this far past its limit, and so holds for as many steps.


class _LastSearch(NamedTuple):
    revision: tuple[int, int]
    distance: int
    travelled: int


class NearestChooser(TargetChooser):
    def __init__(self, state: State, search: Search) -> None:
        super().__init__(state, search)
        self._restored()

    def holds_target(self, cells: Ints) -> Flags:
        """For each flat index, whether the state has a target there."""
        raise NotImplementedError

    def wanted(self, cells: Ints) -> Flags:
        return self.holds_target(cells) > self.search.exclusions.mask.take(cells)

    def nearest(self, within: int | None) -> int | None:
        """The flat index of the nearest target. `search.building` then has its distance."""
        limit = within or FAR - _SPARE_STEPS
        if self._at_least() > limit:
            return None
        search = self.search
        start = self.belief.grid.at(self.belief.position)
        found, distance = search.building.nearest(
            self.costs, start, self.wanted, limit + _SPARE_STEPS
        )
        self._last: _LastSearch | None = _LastSearch(self._revision(), distance, search.travelled)
        return found if distance <= limit else None

    def _at_least(self) -> int:
        """A distance that the nearest target cannot be under, without a flood."""
        last = self._last
        if last is None or last.revision != self._revision():
            return 0
        since = self.search.travelled - last.travelled
        return last.distance if last.distance > FAR > since else last.distance - since

    def _revision(self) -> tuple[int, int]:
        return self.search.revision, self.belief.instances.revision

    def _restored(self) -> None:
        self._last = None
