"""How bodies move in rcssserver 19.

Vectors are complex numbers, and a heading is one of length 1. A world has a row for each keeper,
each taker and the ball, and the columns POSITION, VELOCITY and FACING.
"""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import compiled

World = NDArray[np.complex128]
Dice = NDArray[np.uint64]
# The kind, then a power times a direction off the body, or a turn's moment in radians.
Command = tuple[int, complex]

KEEPERS, PLAYERS, BALL = 3, 5, 5
POSITION, VELOCITY, FACING = range(3)
TURN, DASH, KICK = range(3)

CYCLE_SECONDS = 0.1
PLAYER_RADIUS, PLAYER_DECAY, PLAYER_NOISE, PLAYER_TOP_SPEED = 0.3, 0.4, 0.1, 1.05
BALL_RADIUS, BALL_DECAY, BALL_NOISE, BALL_TOP_SPEED = 0.085, 0.94, 0.05, 3.0
BALL_TOP_ACCELERATION = 2.7
TOUCHING = PLAYER_RADIUS + BALL_RADIUS
KICK_MARGIN = 0.7
KICKABLE = TOUCHING + KICK_MARGIN
FULL_POWER, DASH_RATE, KICK_RATE, KICK_NOISE = 100.0, 0.006, 0.027, 0.1
SIDE_DASH, BACK_DASH, INERTIA = 0.4, 0.7, 5.0


def new_world() -> World:
    world = np.zeros((PLAYERS + 1, 3), np.complex128)
    world[:, FACING] = 1
    return world


@compiled
def length(vector: complex) -> float:
    return math.sqrt(vector.real**2 + vector.imag**2)


@compiled
def unit(vector: complex) -> complex:
    size = length(vector)
    return vector * (1 / size) if size > 0 else 1 + 0j


@compiled
def capped(vector: complex, limit: float) -> complex:
    size = length(vector)
    return vector * (limit / size) if size > limit else vector


@compiled
def angle(vector: complex, heading: complex) -> float:
    """How far a vector is turned from a heading, from -π to π."""
    return cmath.phase(vector * heading.conjugate())


@compiled
def polar(size: float, radians: float) -> complex:
    return complex(size * math.cos(radians), size * math.sin(radians))


@compiled
def uniform(dice: Dice) -> float:
    """SplitMix64. Passing NumPy's Generator into compiled code costs more than a whole cycle."""
    dice[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (dice[0] ^ (dice[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@compiled
def noise(dice: Dice, most: float) -> complex:
    return polar(most * uniform(dice), 2 * math.pi * uniform(dice))


@compiled
def awkwardness(world: World, player: int) -> float:
    """The share of a kick's power that is lost to the ball's place, from 0 to 0.5."""
    offset = world[BALL, POSITION] - world[player, POSITION]
    gap = (length(offset) - TOUCHING) / KICK_MARGIN
    return 0.25 * (abs(angle(offset, world[player, FACING])) / math.pi + gap)


@compiled
def can_kick(world: World, player: int) -> bool:
    return length(world[BALL, POSITION] - world[player, POSITION]) <= KICKABLE


@compiled
def dash_rate(direction: complex) -> float:
    """The acceleration per unit of power, for a direction off the body."""
    off = abs(cmath.phase(direction)) / (math.pi / 2)
    if off <= 1:
        return DASH_RATE * (1 - (1 - SIDE_DASH) * off)
    return DASH_RATE * (SIDE_DASH + (BACK_DASH - SIDE_DASH) * (off - 1))


@compiled
def obey(world: World, player: int, command: Command, dice: Dice, luck: float) -> complex:
    """Carries out a command, and returns its push on the ball. `luck` scales the noise."""
    kind, argument = command
    facing, velocity = world[player, FACING], world[player, VELOCITY]
    if kind == TURN:
        moment = min(max(argument.real, -math.pi), math.pi)
        moment *= 1 + luck * PLAYER_NOISE * (2 * uniform(dice) - 1)
        world[player, FACING] = unit(facing * polar(1.0, moment / (1 + INERTIA * length(velocity))))
        return 0j
    power = capped(argument, FULL_POWER)
    if kind == DASH:
        velocity += power * facing * dash_rate(power)
        world[player, VELOCITY] = capped(velocity, PLAYER_TOP_SPEED)
    elif can_kick(world, player):
        loss = awkwardness(world, player)
        spread = 1 + loss + 0.5 * length(world[BALL, VELOCITY]) / (BALL_TOP_SPEED * BALL_DECAY)
        slip = noise(dice, luck * KICK_NOISE * length(power) / FULL_POWER * spread)
        return power * facing * (KICK_RATE * (1 - loss)) + slip
    return 0j


@compiled
def move(world: World, push: complex, dice: Dice, luck: float) -> None:
    """Ends a cycle whose commands have been obeyed."""
    if push != 0:
        velocity = world[BALL, VELOCITY] + capped(push, BALL_TOP_ACCELERATION)
        world[BALL, VELOCITY] = capped(velocity, BALL_TOP_SPEED)
    for row in range(len(world)):
        velocity = world[row, VELOCITY]
        if luck:
            share = BALL_NOISE if row == BALL else PLAYER_NOISE
            velocity += noise(dice, luck * share * length(velocity))
        world[row, POSITION] += velocity
        world[row, VELOCITY] = velocity * (BALL_DECAY if row == BALL else PLAYER_DECAY)
    bumped = 0
    for _ in range(10):
        overlapping = _part(world)
        if not overlapping:
            break
        bumped |= overlapping
    for row in range(len(world)):
        if bumped >> row & 1:
            world[row, VELOCITY] *= -0.1


@compiled
def _part(world: World) -> int:
    """Parts each overlapping pair about its midpoint. Returns the rows involved, as bits."""
    involved = 0
    for first in range(PLAYERS):
        for second in range(first + 1, len(world)):
            offset = world[second, POSITION] - world[first, POSITION]
            clearance = TOUCHING if second == BALL else 2 * PLAYER_RADIUS
            if offset.real**2 + offset.imag**2 < clearance**2:
                shift = unit(offset) * ((clearance - length(offset)) / 2 + 1e-9)
                world[first, POSITION] -= shift
                world[second, POSITION] += shift
                involved |= 1 << first | 1 << second
    return involved
