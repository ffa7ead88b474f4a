"""The rules of rcssserver's keepaway mode, on 20×20 m."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import compiled
from pbrms_ros.keepaway.physics import (
    BALL,
    KEEPERS,
    PLAYER_RADIUS,
    PLAYERS,
    POSITION,
    VELOCITY,
    World,
    can_kick,
    length,
    unit,
)

# What the rules remember: two counts of cycles, and where the ball has been staying.
Tally = NDArray[np.float64]
CONTESTED, STUCK, STUCK_X, STUCK_Y, TALLY_SIZE = range(5)

PLAYING, TAKEN, OUT = range(3)
HALF_FIELD = 10.0
CAP_SECONDS = 600.0  # Ours, not the server's: good keepers would play on for hours.
TURNOVER_CYCLES = 4
STUCK_CYCLES, STUCK_RADIUS, DROP_CLEARANCE = 100, 3.0, 9.15


def kick_off(world: World, tally: Tally, random: np.random.Generator) -> None:
    """Puts everyone in a corner box, facing as before, and the ball near one keeper."""
    corners = np.array([*np.roll([-1 - 1j, 1 - 1j, 1 + 1j], random.integers(3)), -1 + 1j, -1 + 1j])
    x, y = HALF_FIELD - random.uniform(0, 3, (2, PLAYERS))
    world[:PLAYERS, POSITION] = corners.real * x + 1j * corners.imag * y
    world[BALL, POSITION] = (4 - HALF_FIELD) * (1 + 1j)
    world[:, VELOCITY] = 0
    tally[CONTESTED] = 0


@compiled
def room(point: complex) -> float:
    """The distance to the nearest touchline, negative outside the field."""
    return HALF_FIELD - max(abs(point.real), abs(point.imag))


@compiled
def judge(world: World, tally: Tally) -> int:
    """PLAYING, TAKEN or OUT, after a cycle's motion."""
    _drop_stuck_ball(world, tally)
    if room(world[BALL, POSITION]) <= 0:
        return OUT
    if tally[CONTESTED] >= TURNOVER_CYCLES:
        return TAKEN
    for player in range(PLAYERS - 1, -1, -1):
        if can_kick(world, player):
            tally[CONTESTED] = tally[CONTESTED] + 1 if player >= KEEPERS else 0
            break
    return PLAYING


@compiled
def _drop_stuck_ball(world: World, tally: Tally) -> None:
    """After 10 s in one place, everyone is sent back from the ball. This ends most long holds."""
    ball = world[BALL, POSITION]
    tally[STUCK] += 1
    moved_on = length(ball - complex(tally[STUCK_X], tally[STUCK_Y])) > STUCK_RADIUS
    if not moved_on and tally[STUCK] < STUCK_CYCLES:
        return
    tally[STUCK], tally[STUCK_X], tally[STUCK_Y] = 0, ball.real, ball.imag
    if not moved_on:
        world[BALL, VELOCITY] = 0
        for player in range(PLAYERS):
            offset = world[player, POSITION] - ball
            if length(offset) < DROP_CLEARANCE + PLAYER_RADIUS:
                world[player, POSITION] = ball + unit(offset) * (DROP_CLEARANCE + PLAYER_RADIUS)
