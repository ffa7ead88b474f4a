"""The messages of rcssserver's protocol, version 15."""

import cmath
import math
import re

import numpy as np

from pbrms_ros.keepaway.physics import (
    BALL,
    FACING,
    KEEPERS,
    KICK,
    PLAYERS,
    POSITION,
    TURN,
    VELOCITY,
    Command,
    World,
)
from pbrms_ros.keepaway.vision import Sight

RESTART = re.compile(r"\(hear \d+ referee (play_on|training Keepaway)")

_NUMBERS = r"((?: -?[\d.e-]+)+)"
_EXACT_BODY = re.compile(rf"\(\((?:b|p ([lr]) (\d+)[^)]*)\){_NUMBERS}")
_SEEN_BODY = re.compile(rf'\(\((?:b|p "([^"]*)" (\d+)[^)]*)\){_NUMBERS}')
_SEEN_FLAG = re.compile(r"\(\(f ([a-z0-9 ]+)\) \S+ (-?\d+)")
_SPEED = re.compile(r"\(speed (\S+) (\S+)\)")
_PARAMETER = re.compile(r"\((\w+) ([^()]*)\)")


def _flags() -> dict[str, complex]:
    """The ring of flags that stands five metres outside the pitch."""
    across, along = {"t": -1j, "b": 1j}, {"l": -1 + 0j, "r": 1 + 0j}
    flags = {}
    for edges, sides, away, last in ((across, along, 39, 50), (along, across, 57.5, 30)):
        for edge, outward in edges.items():
            flags[f"{edge} 0"] = away * outward
            for side, sideways in sides.items():
                for metres in range(10, last + 1, 10):
                    flags[f"{edge} {side} {metres}"] = away * outward + metres * sideways
    return flags


FLAGS = _flags()


def encode(command: Command) -> str:
    kind, argument = command
    if kind == TURN:
        return f"(turn {min(max(math.degrees(argument.real), -180), 180):.2f})"
    power, radians = cmath.polar(argument)
    return f"({'kick' if kind == KICK else 'dash'} {power:.2f} {math.degrees(radians):.2f})"


def parameters(message: str) -> dict[str, str]:
    return dict(_PARAMETER.findall(message))


def speed(message: str) -> tuple[float, float]:
    """My own speed, and its direction off my head in degrees, from `sense_body`."""
    size, degrees = _SPEED.findall(message)[0]
    return float(size), float(degrees)


def _row(keeper: bool, number: str) -> int | None:
    if not number:
        return BALL
    row = int(number) - 1 + (0 if keeper else KEEPERS)
    return row if row < (KEEPERS if keeper else PLAYERS) else None


def read_fullstate(message: str, world: World) -> int:
    """Fills in a world, and returns how many players are on the pitch."""
    bodies = _EXACT_BODY.findall(message)
    for side, number, numbers in bodies:
        if (row := _row(side == "l", number)) is not None:
            x, y, dx, dy, *angles = map(float, numbers.split())
            world[row, POSITION], world[row, VELOCITY] = complex(x, y), complex(dx, dy)
            world[row, FACING] = cmath.rect(1, math.radians(angles[0] if angles else 0))
    return len(bodies) - 1


def read_see(message: str, keepers: str) -> tuple[complex, complex, Sight]:
    """My position and heading, and the bodies that I could tell apart."""
    sight = np.full((PLAYERS + 1, 5), np.nan)
    for team, number, numbers in _SEEN_BODY.findall(message):
        if (row := _row(team == keepers, number)) is not None:
            values = numbers.split()[:5]
            if len(values) == 3:  # The third is then an arm's direction.
                values.pop()
            sight[row, : len(values)] = [float(value) for value in values]
    seen = [
        (FLAGS[name], int(degrees))
        for name, degrees in _SEEN_FLAG.findall(message)
        if name in FLAGS
    ]
    flags, bearings = np.array(seen).T
    # With h my heading, each flag lies along its bearing: linear in 1/h and position/h.
    back = np.exp(-1j * np.radians(bearings.real))
    turned = flags * back
    lines = np.array([turned.imag, turned.real, -back.imag, -back.real])
    turn, shift = np.ascontiguousarray(np.linalg.eigh(lines @ lines.T)[1][:, 0]).view(complex)
    forward = np.sign((turned * turn - back * shift).real.sum())
    return complex(shift / turn), complex(forward * abs(turn) / turn), sight
