"""Between plans and skills: facts from a view, and commands from orders. Both fields use it."""

import numpy as np

from pbrms_ros.grids.kernel import compiled
from pbrms_ros.keepaway import skills, tactics, words
from pbrms_ros.keepaway.physics import (
    BALL,
    BALL_TOP_SPEED,
    KEEPERS,
    PLAYERS,
    POSITION,
    TURN,
    Command,
    World,
    can_kick,
    length,
    unit,
)
from pbrms_ros.keepaway.words import Row


@compiled
def perceive(view: World, seen: bool, me: int, facts: Row, order: Row) -> bool:
    """Updates a keeper's facts. True if something happened that its plan is waiting for."""
    receiver, soonest = me, np.inf
    for keeper in range(KEEPERS):
        distance = length(view[keeper, POSITION] - view[BALL, POSITION])
        time = skills.cycles_to_ball(view, keeper) + distance / 100  # Distance settles a tie.
        if time < soonest:
            receiver, soonest = keeper, time
    kickable = seen and can_kick(view, me)
    taker_distance = skills.nearest(view, KEEPERS, PLAYERS, view[me, POSITION])[1]
    role = 1 + seen + 2 * kickable + 4 * (receiver == me)
    happened = words.ACTION_PERFORMED
    if role != facts[words.ROLE]:
        happened |= words.ROLE_CHANGED
    if kickable and taker_distance < order[words.ALARM_DISTANCE]:
        happened |= words.TAKER_APPROACHING
    closer, farther = skills.mates(view, me)
    facts[words.BALL_SEEN] = seen
    facts[words.BALL_KICKABLE] = kickable
    facts[words.NEAREST_TO_BALL] = receiver == me
    facts[words.TAKER_DISTANCE] = taker_distance
    facts[words.CLOSER_SCORE] = skills.pass_score(view, me, closer) if kickable else 0
    facts[words.FARTHER_SCORE] = skills.pass_score(view, me, farther) if kickable else 0
    facts[words.HAPPENED], facts[words.ROLE] = happened, role
    facts[words.RECEIVER], facts[words.RECEIVER_CYCLES] = receiver, int(soonest)
    return happened & int(order[words.AWAITED]) != 0


@compiled
def command(view: World, seen: bool, me: int, facts: Row, orders: Row) -> Command:
    """What a player does this cycle. `facts` and `orders` have a row for each keeper."""
    if me >= KEEPERS:
        return skills.take(view, me) if seen else (TURN, 0j)
    skill, argument = orders[me, words.SKILL], orders[me, words.ARGUMENT]
    origin = skills.ball_after(view, int(facts[me, words.RECEIVER_CYCLES]))
    if skill == words.SEARCH_FOR_BALL:
        return TURN, complex(np.pi / 3)
    if skill == words.HOLD_BALL:
        return skills.hold(view, me, 0.7)
    if words.PASS_TO_CLOSER <= skill <= words.PASS_TO_FREE:
        closer, farther = skills.mates(view, me)
        mate = closer if skill == words.PASS_TO_CLOSER else farther
        if skill == words.PASS_TO_FREE:
            mate = skills.freer_mate(view, me)
        return skills.pass_to(view, me, view[mate, POSITION], argument)
    if skill == words.INTERCEPT:
        return skills.intercept(view, me)
    if skill == words.GET_OPEN:
        return skills.get_open(view, me, origin)
    if skill == words.GO_TO_NEAREST_CORNER:
        return skills.go_to_nearest_corner(view, me, argument)
    if skill == words.SHIELD_BALL:
        return tactics.shield(view, me)
    if skill == words.RECEIVE:
        return tactics.receive(view, me)
    if skill == words.SPREAD_OUT:
        return tactics.spread_out(view, me, int(facts[me, words.RECEIVER]), origin, argument)
    if skill == words.KICK_OUT and can_kick(view, me):
        return skills.kick(view, me, BALL_TOP_SPEED * unit(view[BALL, POSITION]))
    return TURN, 0j
