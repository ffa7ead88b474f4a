"""Skills beyond the benchmark's, for the extended plan. They look ahead to the takers' moves."""

import math

from pbrms_ros.grids.kernel import compiled
from pbrms_ros.keepaway.physics import (
    BALL,
    DASH,
    FACING,
    FULL_POWER,
    KEEPERS,
    KICKABLE,
    PLAYERS,
    POSITION,
    VELOCITY,
    Command,
    World,
    dash_rate,
    length,
    polar,
    unit,
)
from pbrms_ros.keepaway.rules import room
from pbrms_ros.keepaway.skills import (
    COAST,
    ball_after,
    coasted,
    face,
    go_to,
    intercept,
    kick,
    kick_strength,
    open_angle,
    shortfall,
)


@compiled
def _lead(view: World, point: complex, cycles: int) -> float:
    """Metres by which the best-placed taker misses a point after some cycles."""
    least = math.inf
    for taker in range(KEEPERS, PLAYERS):
        least = min(least, shortfall(view, taker, point, cycles))
    return least


@compiled
def shield(view: World, me: int) -> Command:
    """Puts the ball where no taker can be next cycle, and not over the line."""
    centre, strength = coasted(view, me, 1), kick_strength(view, me)
    best, highest = 0j, -math.inf
    for index in range(16):
        direction = polar(1.0, index * math.pi / 8)
        spot = centre + 0.75 * direction
        velocity = spot - view[BALL, POSITION]
        score = min(_lead(view, spot, 1), 1.5) + 0.2 * min(_lead(view, spot, 2), 1.0)
        score += 0.1 * (direction * view[me, FACING].conjugate()).real
        score -= 5 * max(0.4 - room(spot), 0)
        score -= 10 * max(length(velocity - view[BALL, VELOCITY]) - strength, 0)
        if score > highest:
            best, highest = velocity, score
    return kick(view, me, best)


@compiled
def receive(view: World, me: int) -> Command:
    """Intercepts, and steps sideways or back in the last cycles, where turning would be late."""
    for cycles in range(1, 3):
        gap = (ball_after(view, cycles) - coasted(view, me, cycles)) * view[me, FACING].conjugate()
        rate = dash_rate(gap) * COAST[cycles]
        step = rate * FULL_POWER * (1 if cycles == 1 else 1.7)
        if length(gap) - step < KICKABLE - 0.15:
            if length(gap) < 0.65:
                return face(view, me, 0j)
            return DASH, unit(gap) * min((length(gap) - 0.6) / rate, FULL_POWER)
    return intercept(view, me)


@compiled
def spread_out(view: World, me: int, receiver: int, origin: complex, reach: float) -> Command:
    """Takes the corner or side that is open to a pass from `origin` and far from the others."""
    other = KEEPERS - me - receiver if receiver != me else (me + 1) % KEEPERS
    best, highest = 0j, -math.inf
    for cell in range(9):
        point = reach * complex(cell // 3 - 1, cell % 3 - 1)
        score = min(length(point - origin), 14.0)
        score += min(length(point - view[other, POSITION]), 14.0)
        score += 6 * min(open_angle(view, origin, point), 0.8)
        score -= 0.5 * length(point - view[me, POSITION])
        if score > highest:
            best, highest = point, score
    return go_to(view, me, best, 1.0)
