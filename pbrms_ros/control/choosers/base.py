"""What every way of choosing a target offers."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.control.finder import Target
from pbrms_ros.control.search import Search
from pbrms_ros.machines.machine import State
from pbrms_ros.snapshots import Stateful


class TargetChooser(Stateful):
    """Serves one state for one episode. It reads the belief, and never writes to it.

    A subclass that an entry point in the group `pbrms.places` names is a place that states can
    target. It needs only `find`. Attributes that its class body annotates go into snapshots.
    """

    def __init__(self, state: State, search: Search) -> None:
        self.state = state
        self.search = search
        self.belief = search.belief
        self._barred = search.mission.barred[state.key]

    @property
    def costs(self) -> NDArray[np.uint8]:
        """The map's costs, with 0 on the tiles that the state must not cross."""
        return self.belief.barring.layer("costs", self._barred)

    @property
    def floor(self) -> NDArray[np.uint8]:
        """The same, with 0 on doorways too."""
        return self.belief.barring.layer("floor", self._barred)

    def find(self, within: int | None, risk: float) -> Target | None:
        """A target that can be reached, in at most `within` steps if that is given."""
        raise NotImplementedError

    def achieved(self, target: Target) -> bool:
        return self.belief.position == target.cell

    def keep(self, target: Target) -> Target | None:
        """The same target, wherever it now is, if the state still has it."""
        return None if self.achieved(target) else target
