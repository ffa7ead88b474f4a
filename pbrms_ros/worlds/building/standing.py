"""Draws the places where the robot starts and where people stand."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building.ground import EIGHT_NEIGHBOURS, SPARE_M, Ground
from pbrms_ros.worlds.building.people import PERSON_RADIUS_M, Place
from pbrms_ros.worlds.building.settings import BuildingSettings

FLOOR_M2_PER_PERSON = 40.0
FEWEST_PEOPLE = 3
START_CLEARANCE_M = 0.5
# Between the edges of the ground that each of two people denies to the robot's centre.
_ROOM_BETWEEN_M = 0.5
# A person may cut off this much floor, such as the tip of a corner.
_SLIVER_M2 = 0.05
# The robot must find its way round a person within this distance of them.
_DETOUR_M = 2.0
_FAILURES_IN_A_ROW = 300


def draw_start(ground: Ground, reachable: NDArray[np.bool_], rng: np.random.Generator) -> complex:
    """Away from the walls, where the building has such a place."""
    roomy = reachable & ground.clear_by(START_CLEARANCE_M)
    index = rng.choice(np.flatnonzero(roomy if roomy.any() else reachable))
    return ground.centre_of(*divmod(int(index), reachable.shape[1]))


class Standing:
    """Finds places on the reachable floor where a person blocks no passage."""

    def __init__(
        self, ground: Ground, reachable: NDArray[np.bool_], settings: BuildingSettings
    ) -> None:
        self._ground = ground
        self._settings = settings
        # Where the robot can still go, between the people who have been placed.
        self._open = reachable.copy()
        self._denied_m = PERSON_RADIUS_M + settings.robot_radius + SPARE_M

    def draw_people(self, start: complex, rng: np.random.Generator) -> list[Place]:
        floor = np.flatnonzero(self._open)
        floor_m2 = len(floor) * self._ground.pixel_m**2
        wanted = self._settings.people
        if wanted is None:
            wanted = max(FEWEST_PEOPLE, round(floor_m2 / FLOOR_M2_PER_PERSON))
        apart_m = 2 * self._denied_m + _ROOM_BETWEEN_M
        taken = np.full(wanted + 1, start)
        places: list[Place] = []
        failures = 0
        while len(places) < wanted and failures < _FAILURES_IN_A_ROW:
            row, column = divmod(int(floor[rng.integers(len(floor))]), self._open.shape[1])
            at = self._ground.centre_of(row, column)
            if np.abs(taken[: len(places) + 1] - at).min() < apart_m or not self._take(row, column):
                failures += 1
                continue
            places.append(Place(at, walks=bool(rng.random() < self._settings.walkers)))
            taken[len(places)] = at
            failures = 0
        if len(places) < wanted and self._settings.people is not None:
            raise InputError(
                f"{wanted} people do not fit on {floor_m2:.0f} m² of reachable floor without "
                f"blocking a passage; there was room for {len(places)}"
            )
        return places

    def _take(self, row: int, column: int) -> bool:
        """Puts a person on this pixel, if the floor around it then stays in one piece."""
        pixel_m = self._ground.pixel_m
        reach = math.ceil(_DETOUR_M / pixel_m)
        bottom = max(row - reach, 0)
        left = max(column - reach, 0)
        window = self._open[bottom : row + reach + 1, left : column + reach + 1]
        areas, _ = ndimage.label(window, EIGHT_NEIGHBOURS)
        around = window & (areas == areas[row - bottom, column - left])
        rows = bottom + np.arange(window.shape[0])
        columns = left + np.arange(window.shape[1])
        away_m = np.hypot(rows[:, None] - row, columns - column) * pixel_m
        pieces, count = ndimage.label(around & (away_m > self._denied_m), EIGHT_NEIGHBOURS)
        if count == 0:
            return False
        kept = pieces == np.bincount(pieces[pieces > 0]).argmax()
        cut_off = (pieces > 0) & ~kept
        leads_on = (away_m[cut_off] >= _DETOUR_M - pixel_m).any()
        if leads_on or cut_off.sum() * pixel_m**2 > _SLIVER_M2:
            return False
        window[around & ~kept] = False
        return True
