"""What the controller asks of a belief, whether that is in cells or in metres."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.instances import Instances
from pbrms_ros.grids.grid import Grid
from pbrms_ros.messages import Cell, Frame, Observation
from pbrms_ros.snapshots import Stateful
from pbrms_ros.specs.vocabulary import Vocabulary


class Gap(NamedTuple):
    """An opening that a robot could not pass."""

    cell: Cell
    floor_seen_m2: float  # Behind it, by the lidar.


class Coverage(NamedTuple):
    """Of the floor that a robot could reach."""

    reachable_m2: float
    searched_m2: float
    gaps: list[Gap]
    localised: bool


class Account(NamedTuple):
    """What a report needs of a belief, besides its instances."""

    expected: float
    risk: float  # The chance that there is someone whom no instance accounts for.
    # By instance: where its person is, or None if they may be a false detection.
    # Those left out are where they were found.
    places: dict[str, Cell | None]
    coverage: Coverage | None = None
    can_help: bool = True  # False for a robot with no skills, which only marks people.


class Knowledge(Stateful):
    grid: Grid
    instances: Instances
    step: int
    position: Cell
    heading: int | None
    closures: int  # Counts the steps at which a way got worse, so that targets are chosen anew.

    if TYPE_CHECKING:  # It is no part of the state.
        vocabulary: Vocabulary

    def update(self, seen: Observation) -> NDArray[np.int32]:
        """Returns the map's changes, in the form of Context.changes."""
        raise NotImplementedError

    def reopen(self) -> NDArray[np.int32]:
        """Doubts the obstacles that may be mistakes, and returns the changes."""
        raise NotImplementedError

    def frame(self, seen: Observation) -> Frame:
        """Where its cells lie."""
        return seen.frame

    @property
    def expected(self) -> float:
        """The number of people expected to be inside and not yet met."""
        raise NotImplementedError

    @property
    def findable(self) -> float:
        """Those of them whom a further search of the known ground could find."""
        raise NotImplementedError

    @property
    def area(self) -> float:
        """The known floor: in cells, or for a robot in m²."""
        raise NotImplementedError

    @property
    def lost(self) -> bool:
        """Whether the pose can no longer be trusted."""
        return False

    @property
    def place(self) -> tuple[float, float]:
        """The agent's row and column, which for a robot lie between cells."""
        return self.position

    @property
    def underfoot(self) -> str | None:
        """The tile on which the agent stands, in a world of cells."""
        return None

    def clearance(self) -> float:
        """Steps until the hazard comes."""
        return float("inf")

    def count(self, tile: str) -> int:
        """How many of a tile are known."""
        raise NotImplementedError

    def account(self) -> Account:
        """This may read the whole map."""
        raise NotImplementedError

    def unsearched(self) -> NDArray[np.float32]:
        """For pictures: the chance of someone unseen on each cell of floor, as a share of that on
        ground which was never looked at."""
        raise NotImplementedError

    def people(self) -> list[tuple[str, str, Cell]]:
        """For pictures: the name, tile and likeliest cell of everyone who is about."""
        raise NotImplementedError
