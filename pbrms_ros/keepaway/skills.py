"""The benchmark's skills. Each turns one player's view of the world into one command."""

import math

import numpy as np

from pbrms_ros.grids.kernel import compiled
from pbrms_ros.keepaway.physics import (
    BALL,
    BALL_DECAY,
    BALL_TOP_SPEED,
    DASH,
    DASH_RATE,
    FACING,
    FULL_POWER,
    INERTIA,
    KEEPERS,
    KICK,
    KICK_MARGIN,
    KICK_RATE,
    KICKABLE,
    PLAYER_DECAY,
    PLAYERS,
    POSITION,
    TOUCHING,
    TURN,
    VELOCITY,
    Command,
    World,
    angle,
    awkwardness,
    can_kick,
    capped,
    length,
    polar,
    unit,
)

HORIZON = 30  # Cycles of the ball's path that a player considers.
# Over n cycles, how far a velocity of 1 carries the ball or a player, and how far dashes do.
ROLL = (1 - BALL_DECAY ** np.arange(HORIZON + 1)) / (1 - BALL_DECAY)
COAST = (1 - PLAYER_DECAY ** np.arange(HORIZON + 1)) / (1 - PLAYER_DECAY)
RUN = DASH_RATE * FULL_POWER * np.cumsum(COAST)
STRAIGHT = math.radians(7)  # A smaller error of heading is not worth a cycle of turning.


@compiled
def coasted(view: World, player: int, cycles: int) -> complex:
    return view[player, POSITION] + view[player, VELOCITY] * COAST[cycles]


@compiled
def ball_after(view: World, cycles: int) -> complex:
    return view[BALL, POSITION] + view[BALL, VELOCITY] * ROLL[cycles]


@compiled
def nearest(view: World, first: int, last: int, point: complex) -> tuple[int, float]:
    """Of the players in range(first, last), the nearest to a point, and its distance."""
    best, least = first, math.inf
    for player in range(first, last):
        distance = length(view[player, POSITION] - point)
        if distance < least:
            best, least = player, distance
    return best, least


@compiled
def _on_course(offset: complex) -> bool:
    """Whether running straight on brings a point, given off the body, within kicking reach."""
    return offset.real > 0 and abs(offset.imag) < 0.9 * KICKABLE


@compiled
def shortfall(view: World, player: int, point: complex, cycles: int) -> float:
    """Metres by which turning and dashing fail to bring a point within reach in time."""
    offset = (point - coasted(view, player, cycles)) * view[player, FACING].conjugate()
    if _on_course(offset):
        return length(complex(max(offset.real - RUN[cycles], 0), offset.imag)) - KICKABLE
    widest = math.pi / (1 + INERTIA * length(view[player, VELOCITY]))
    turns = 1 if offset.real >= length(offset) * math.cos(widest) else 2
    return length(offset) - RUN[max(cycles - turns, 0)] - KICKABLE


@compiled
def cycles_to_ball(view: World, player: int) -> int:
    for cycles in range(HORIZON):
        point = ball_after(view, cycles)
        near = length(point - view[player, POSITION]) < cycles + 2
        if near and shortfall(view, player, point, cycles) <= 0:
            return cycles
    return HORIZON


@compiled
def face(view: World, me: int, point: complex) -> Command:
    turn = angle(point - coasted(view, me, 2), view[me, FACING])
    return TURN, complex(turn * (1 + INERTIA * length(view[me, VELOCITY])))


@compiled
def _dash(view: World, me: int, point: complex, cycles: int) -> Command:
    """Straight ahead, so as to be level with a point after some cycles."""
    ahead = ((point - coasted(view, me, cycles)) * view[me, FACING].conjugate()).real
    return DASH, complex(min(max(ahead / COAST[cycles] / DASH_RATE, 0), FULL_POWER))


@compiled
def go_to(view: World, me: int, point: complex, slack: float) -> Command:
    """Runs to within `slack` of a point, then watches the ball."""
    if length(point - view[me, POSITION]) < slack:
        return face(view, me, view[BALL, POSITION])
    if abs(angle(point - coasted(view, me, HORIZON), view[me, FACING])) > STRAIGHT:
        return face(view, me, point)
    return _dash(view, me, point, 1)


@compiled
def intercept(view: World, me: int) -> Command:
    cycles = max(cycles_to_ball(view, me), 1)
    point = ball_after(view, cycles)
    offset = (point - coasted(view, me, cycles)) * view[me, FACING].conjugate()
    if length(offset) < 0.5:
        return face(view, me, view[BALL, POSITION])
    if _on_course(offset) or abs(angle(offset, 1 + 0j)) < STRAIGHT:
        return _dash(view, me, point, cycles)
    return face(view, me, point)


@compiled
def kick_strength(view: World, me: int) -> float:
    """The most that one kick can add to the ball's velocity."""
    return FULL_POWER * KICK_RATE * (1 - awkwardness(view, me))


@compiled
def kick(view: World, me: int, velocity: complex) -> Command:
    """Gives the ball a velocity, or as nearly as full power can."""
    change = (velocity - view[BALL, VELOCITY]) * (FULL_POWER / kick_strength(view, me))
    return KICK, capped(change, FULL_POWER) * view[me, FACING].conjugate()


@compiled
def fastest_kick(view: World, me: int, direction: complex) -> float:
    """The highest speed that one kick can give the ball in exactly this direction."""
    velocity = view[BALL, VELOCITY] * direction.conjugate()
    spare = kick_strength(view, me) ** 2 - velocity.imag**2
    return min(velocity.real + math.sqrt(spare), BALL_TOP_SPEED) if spare > 0 else 0.0


@compiled
def place_ball(view: World, me: int, direction: complex, share: float) -> Command:
    """Puts the ball beside my next position, `share` of the way to the edge of my reach."""
    spot = coasted(view, me, 1) + direction * (TOUCHING + share * KICK_MARGIN)
    velocity = spot - view[BALL, POSITION]
    if length(velocity - view[BALL, VELOCITY]) > kick_strength(view, me):
        velocity = 0j
    return kick(view, me, velocity)


@compiled
def hold(view: World, me: int, share: float) -> Command:
    first, last = (KEEPERS, PLAYERS) if me < KEEPERS else (0, KEEPERS)
    opponent, distance = nearest(view, first, last, view[BALL, POSITION])
    direction = view[me, FACING]
    if distance < 5:
        away = unit(view[me, POSITION] - view[opponent, POSITION])
        side = -1 if angle(view[opponent, FACING], away) > 0 else 1
        direction = away * polar(1.0, side * math.pi / 4)
    return place_ball(view, me, direction, share)


@compiled
def pass_to(view: World, me: int, point: complex, arrival_speed: float) -> Command:
    """Where one kick falls well short of the speed, first moves the ball to where it can."""
    path = point - view[BALL, POSITION]
    direction, speed = unit(path), arrival_speed + length(path) * (1 - BALL_DECAY)
    pressed = nearest(view, KEEPERS, PLAYERS, view[BALL, POSITION])[1] < 2
    needed = length(direction * speed - view[BALL, VELOCITY])
    if needed > (1.3 if pressed else 1.05) * kick_strength(view, me):
        best = fastest_kick(view, me, direction)
        if awkwardness(view, me) > 0.08 or best < 0.8 * min(speed, BALL_TOP_SPEED):
            return place_ball(view, me, view[me, FACING], 0.16)
    return kick(view, me, direction * min(speed, fastest_kick(view, me, direction)))


@compiled
def mates(view: World, me: int) -> tuple[int, int]:
    """My two teammates, the closer first."""
    one, other = (me + 1) % KEEPERS, (me + 2) % KEEPERS
    here = view[me, POSITION]
    if length(view[one, POSITION] - here) <= length(view[other, POSITION] - here):
        return one, other
    return other, one


@compiled
def open_angle(view: World, origin: complex, point: complex) -> float:
    """Radians between a line of pass and the taker nearest to that line."""
    least = math.pi
    for taker in range(KEEPERS, PLAYERS):
        least = min(least, abs(angle(view[taker, POSITION] - origin, point - origin)))
    return least


@compiled
def freer_mate(view: World, me: int) -> int:
    closer, farther = mates(view, me)
    here = view[me, POSITION]
    wider = open_angle(view, here, view[farther, POSITION])
    return farther if wider > open_angle(view, here, view[closer, POSITION]) else closer


@compiled
def pass_score(view: World, me: int, mate: int) -> float:
    """The hand-coded keepers' measure of a pass."""
    point = view[mate, POSITION]
    room = nearest(view, KEEPERS, PLAYERS, point)[1]
    return 4 * room + math.degrees(open_angle(view, view[me, POSITION], point))


@compiled
def get_open(view: World, me: int, origin: complex) -> Command:
    """Goes to the least crowded point of a grid that a pass from `origin` can reach."""
    best, least = 0j, math.inf
    for cell in range(25):
        point = 3.5 * complex(cell // 5 - 2, cell % 5 - 2)
        crowd = 0.0
        for other in range(PLAYERS):
            if other != me:
                crowd += 1 / (length(view[other, POSITION] - point) + 1e-9)
        if crowd < least and not _blocked(view, origin, point):
            best, least = point, crowd
    return go_to(view, me, best, 1.5)


@compiled
def _blocked(view: World, origin: complex, point: complex) -> bool:
    for taker in range(KEEPERS, PLAYERS):
        offset = (view[taker, POSITION] - origin) * unit(point - origin).conjugate()
        if abs(offset.imag) < 0.3 * offset.real and offset.real < length(point - origin):
            return True
    return False


@compiled
def go_to_nearest_corner(view: World, me: int, reach: float) -> Command:
    here = view[me, POSITION]
    corner = complex(math.copysign(reach, here.real), math.copysign(reach, here.imag))
    return go_to(view, me, corner, 1.0)


@compiled
def take(view: World, me: int) -> Command:
    """A taker: both go for the ball, and the nearer holds it once it can."""
    ball = view[BALL, POSITION]
    if can_kick(view, me) and nearest(view, KEEPERS, PLAYERS, ball)[0] == me:
        return hold(view, me, 0.3)
    closest = nearest(view, 0, PLAYERS, ball)[0]
    if closest >= KEEPERS and can_kick(view, closest):
        return face(view, me, ball)
    return intercept(view, me)
