"""What the controller asks about targets, whether they are in cells or in metres."""

from typing import NamedTuple

from pbrms_ros.machines.machine import State
from pbrms_ros.machines.mission import Limits
from pbrms_ros.messages import Cell
from pbrms_ros.readings import Steering
from pbrms_ros.snapshots import Stateful


class Target(NamedTuple):
    cell: Cell
    instance: str | None = None  # None in a machine that has one instance.
    facing: float | None = None  # The yaw that a robot should have there.
    tile: str | None = None  # Which of its state's tiles it is, in a machine with one instance.


class Finder(Stateful):
    def review(self, last: tuple[State, Target] | None, limits: Limits, way_out: bool) -> None:
        """Called at each step, once the belief has the observation. `way_out` says whether the
        mission wants a way out of the hazard kept."""
        raise NotImplementedError

    def find(self, state: State, within: int | None, risk: float) -> Target | None:
        """The state's best target, if it has one that can be reached in so many steps."""
        raise NotImplementedError

    def keep(self, state: State, target: Target) -> Target | None:
        """The same target, wherever it now is, if the state still has it."""
        raise NotImplementedError

    def achieved(self, state: State, target: Target) -> bool:
        raise NotImplementedError

    def give_up(self, target: Target) -> None:
        """The agent has stalled on the way to it."""
        raise NotImplementedError

    def take_up_again(self) -> bool:
        """Offers the targets that were given up. Returns whether there were any."""
        return False

    def steering(self, target: Target) -> Steering | None:
        return None
