"""Asks each state's chooser for a target, and refuses those that a hazard would cut off."""

from typing import Any

from pbrms_ros.belief.belief import Belief
from pbrms_ros.control.choosers.registry import chooser_class
from pbrms_ros.control.exclusions import Exclusions
from pbrms_ros.control.finder import Finder, Target
from pbrms_ros.control.search import Search
from pbrms_ros.control.way_out import WayOut
from pbrms_ros.machines.machine import State
from pbrms_ros.machines.mission import Limits, Mission

_ATTEMPTS = 3  # Targets tried in one step, if the hazard would cut them off.


class Targets(Finder):
    exclusions: Exclusions
    search: Search
    way_out: WayOut

    def __init__(self, mission: Mission, belief: Belief) -> None:
        self.belief = belief
        self.exclusions = Exclusions(belief.grid)
        self.search = Search(mission, belief, self.exclusions)
        self.way_out = WayOut(belief, self.exclusions)
        self._choosers = {
            key: chooser_class(state, mission)(state, self.search)
            for key, state in mission.states.items()
        }

    def review(self, last: tuple[State, Target] | None, limits: Limits, way_out: bool) -> None:
        self.search.note_move()
        if self.belief.forecast.spec:
            self.way_out.review(way_out)

    def find(self, state: State, within: int | None, risk: float) -> Target | None:
        for _ in range(_ATTEMPTS):
            target = self._choosers[state.key].find(within, risk)
            if target is None or self.way_out.allows(target.cell):
                return target
        return None

    def keep(self, state: State, target: Target) -> Target | None:
        kept = self._choosers[state.key].keep(target)
        return kept if kept and self.way_out.allows(kept.cell) else None

    def achieved(self, state: State, target: Target) -> bool:
        return self._choosers[state.key].achieved(target)

    def give_up(self, target: Target) -> None:
        self.exclusions.give_up(target.cell)

    def take_up_again(self) -> bool:
        return self.exclusions.clear()

    def _state(self) -> dict[str, Any]:
        own = {key: state for key, each in self._choosers.items() if (state := each._state())}
        return super()._state() | {"choosers": own}

    def _adopt(self, state: dict[str, Any]) -> None:
        super()._adopt(state)
        for key, chooser in self._choosers.items():
            chooser._adopt(state.get("choosers", {}).get(key, {}))
