"""The people in a building. Some wander, and leave once they are told to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import Flags, Flags2, Ints, kernel
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.pixels import Lengths, Point, Points
from pbrms_ros.worlds.building.settings import PERIOD_S

PERSON_RADIUS_M = 0.2
WALKING_M_PER_S = 0.2
WAITS_WITHIN_M = 1.0
_MEAN_LEG_S = 6.0


class Place(NamedTuple):
    """Where a person is at the start."""

    at: complex
    walks: bool = False


class Person:
    """`met_at` is the time of the first talk, in seconds."""

    def __init__(self, crowd: "Crowd", index: int, walks: bool) -> None:
        self._crowd = crowd
        self._index = index
        self.walks = walks
        self.met_at: float | None = None

    @property
    def at(self) -> complex:
        """For one who has left, where they were met."""
        return complex(self._crowd.places[self._index])

    @property
    def present(self) -> bool:
        return bool(self._crowd.present[self._index])


class Crowd:
    """Keeps everyone in arrays, so that a thousand people cost a step little."""

    def __init__(self, places: Sequence[Place], rng: np.random.Generator) -> None:
        self._rng = rng
        self.people = [Person(self, index, place.walks) for index, place in enumerate(places)]
        self.places = np.array([place.at for place in places], complex)
        self.present = np.ones(len(places), bool)
        self._walkers = np.flatnonzero([place.walks for place in places]).astype(np.int32)
        headings = rng.uniform(0, math.tau, len(self._walkers))
        self._strides = WALKING_M_PER_S * PERIOD_S * np.exp(1j * headings)

    def near(self, at: complex, metres: float) -> NDArray[np.int32]:
        """The indices of those who are present within this distance."""
        return _near(self.places, self.present, at, metres)

    def meet(self, index: int, time_s: float) -> None:
        person = self.people[index]
        if person.met_at is None:
            person.met_at = time_s
        self.present[index] = not person.walks

    def wander(self, ground: Ground, reachable: NDArray[np.bool_], robot: complex) -> None:
        """One period's walk, which stays on the reachable floor."""
        if len(self._walkers) == 0:
            return
        places = self.places[self._walkers]
        ahead = (places + self._strides - ground.corner) * ground.pixels_per_m
        may_step = _on_floor(reachable, ahead)
        dice = self._rng.random(len(places))
        _walk(places, self._strides, self.present[self._walkers], may_step, dice, robot)
        self.places[self._walkers] = places


@kernel
def _near(places: Points, present: Flags, at: Point, metres: float) -> Ints:
    found = np.empty(len(places), np.int32)
    count = 0
    for index in range(len(places)):
        offset = places[index] - at
        if present[index] and offset.real**2 + offset.imag**2 <= metres**2:
            found[count] = index
            count += 1
    return found[:count]


@kernel
def _on_floor(floor: Flags2, points: Points) -> Flags:
    rows, columns = floor.shape
    answers = np.zeros(len(points), np.bool_)
    for index, point in enumerate(points):
        if 0 <= point.imag < rows and 0 <= point.real < columns:
            answers[index] = floor[int(point.imag), int(point.real)]
    return answers


@kernel
def _walk(
    places: Points, strides: Points, present: Flags, may_step: Flags, dice: Lengths, robot: Point
) -> None:
    """A walker who is blocked, or whose die says so, takes a new heading instead of a step."""
    for index in range(len(places)):
        offset = places[index] - robot
        if not present[index] or offset.real**2 + offset.imag**2 <= WAITS_WITHIN_M**2:
            continue
        turn_chance = PERIOD_S / _MEAN_LEG_S if may_step[index] else 1.0
        if dice[index] < turn_chance:
            strides[index] *= np.exp(1j * math.tau * dice[index] / turn_chance)
        else:
            places[index] += strides[index]
