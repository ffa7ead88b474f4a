"""Noisy vision: the server's coarse sightings, and the view that a player makes of them."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import compiled
from pbrms_ros.keepaway.physics import (
    BALL,
    FACING,
    POSITION,
    VELOCITY,
    Command,
    Dice,
    World,
    angle,
    length,
    move,
    noise,
    obey,
    polar,
    uniform,
    unit,
)

# A row for each body, as in a `see` message: metres and degrees, NaN for what was not made out.
Sight = NDArray[np.float64]
DISTANCE, BEARING, DISTANCE_CHANGE, BEARING_CHANGE, HEADING = range(5)

POSITION_ERROR, HEADING_ERROR = 0.1, math.radians(0.3)  # The most, when placed by the flags.


@compiled
def _rounded(value: float, step: float) -> float:
    return np.rint(value / step) * step


@compiled
def anticipate(view: World, me: int, command: Command, dice: Dice) -> None:
    """Moves a view on by one cycle, in which only my own command is known."""
    move(view, obey(view, me, command, dice, 0.0), dice, 0.0)


@compiled
def feel(view: World, me: int, speed: float, degrees: float) -> None:
    view[me, VELOCITY] = view[me, FACING] * polar(speed, math.radians(degrees))


@compiled
def believe(view: World, me: int, position: complex, facing: complex, sight: Sight) -> None:
    """Corrects a view by one sighting, taken from a pose that the flags gave."""
    view[me, VELOCITY] *= facing * view[me, FACING].conjugate()
    view[me, POSITION], view[me, FACING] = position, facing
    for row in range(len(view)):
        distance = sight[row, DISTANCE]
        if row == me or math.isnan(distance):
            continue
        direction = facing * polar(1.0, math.radians(sight[row, BEARING]))
        # Bearings are fine and distances coarse, so an expected distance that fits is kept.
        expected, slack = length(view[row, POSITION] - position), 0.05 * distance + 0.05
        fitted = min(max(expected, distance - slack), distance + slack)
        view[row, POSITION] = position + direction * (distance + fitted) * 0.5
        if not math.isnan(sight[row, DISTANCE_CHANGE]):
            across = math.radians(sight[row, BEARING_CHANGE]) * distance
            relative = direction * complex(sight[row, DISTANCE_CHANGE], across)
            view[row, VELOCITY] = view[me, VELOCITY] + relative
        if not math.isnan(sight[row, HEADING]):
            view[row, FACING] = facing * polar(1.0, math.radians(sight[row, HEADING]))


@compiled
def sense(world: World, view: World, me: int, looking: bool, sight: Sight, dice: Dice) -> None:
    """The built-in simulator's stand-in for the `sense_body` and `see` messages."""
    here, facing, velocity = world[me, POSITION], world[me, FACING], world[me, VELOCITY]
    feel(view, me, _rounded(length(velocity), 0.01), np.rint(math.degrees(angle(velocity, facing))))
    if not looking:
        return
    for row in range(len(world)):
        offset = world[row, POSITION] - here
        distance = length(offset) + 1e-10
        change = (world[row, VELOCITY] - velocity) * unit(offset).conjugate() * (1 / distance)
        coarse = _rounded(math.exp(_rounded(math.log(distance), 0.1)), 0.1)
        clear = uniform(dice) < (40 - distance) / 20  # Details fade from 20 m on.
        sight[row, DISTANCE] = coarse if clear or row == BALL else np.nan
        sight[row, BEARING] = np.rint(math.degrees(angle(offset, facing)))
        sight[row, DISTANCE_CHANGE] = coarse * _rounded(change.real, 0.02) if clear else np.nan
        sight[row, BEARING_CHANGE] = _rounded(math.degrees(change.imag), 0.1)
        sight[row, HEADING] = np.rint(math.degrees(angle(world[row, FACING], facing)))
    twist = polar(1.0, HEADING_ERROR * (2 * uniform(dice) - 1))
    believe(view, me, here + noise(dice, POSITION_ERROR), facing * twist, sight)
