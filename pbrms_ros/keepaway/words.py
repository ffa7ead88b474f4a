"""The events, facts and actions that a keeper's plan may use."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.keepaway.physics import KEEPERS
from pbrms_ros.plans import NOEVENT, Action, Plan, State, Vocabulary, load_plan
from pbrms_ros.specs.documents import read
from pbrms_ros.storage import share

Row = NDArray[np.float64]

SHIPPED = ("paper", "extended", "random", "hold", "handcoded")


class Argument(NamedTuple):
    default: float
    least: float
    most: float


_SPEED, _REACH = Argument(1.2, 0.1, 3.0), Argument(7.0, 0.0, 10.0)

# In the order in which they are fired, when several happen in one cycle.
EVENTS = ("action_performed", "role_changed", "taker_approaching")
ACTION_PERFORMED, ROLE_CHANGED, TAKER_APPROACHING = (1 << bit for bit in range(len(EVENTS)))

FACTS = (
    "ball_seen",
    "ball_kickable",
    "nearest_to_ball",
    "taker_distance",
    "closer_score",
    "farther_score",
)
(BALL_SEEN, BALL_KICKABLE, NEAREST_TO_BALL, TAKER_DISTANCE, CLOSER_SCORE, FARTHER_SCORE) = range(
    len(FACTS)
)
# Further columns of a keeper's row of facts, for the skills alone.
HAPPENED, ROLE, RECEIVER, RECEIVER_CYCLES, COLUMNS = range(len(FACTS), len(FACTS) + 5)

SKILLS: dict[str, Argument | None] = {
    "stand": None,
    "search_for_ball": None,
    "hold_ball": None,
    "pass_to_closer": _SPEED,
    "pass_to_farther": _SPEED,
    "pass_to_free": _SPEED,
    "intercept": None,
    "get_open": None,
    "go_to_nearest_corner": _REACH,
    "shield_ball": None,
    "receive": None,
    "spread_out": _REACH,
    "kick_out": None,
}
(
    STAND,
    SEARCH_FOR_BALL,
    HOLD_BALL,
    PASS_TO_CLOSER,
    PASS_TO_FARTHER,
    PASS_TO_FREE,
    INTERCEPT,
    GET_OPEN,
    GO_TO_NEAREST_CORNER,
    SHIELD_BALL,
    RECEIVE,
    SPREAD_OUT,
    KICK_OUT,
) = range(len(SKILLS))
WATCH = "watch"  # Runs beside a skill, and sets the distance of `taker_approaching`.
ACTIONS = SKILLS | {WATCH: Argument(5.0, 0.0, 30.0)}


class Order(NamedTuple):
    """A plan state, as compiled code reads it."""

    skill: float = STAND
    argument: float = 0.0
    alarm_distance: float = 5.0
    awaited: float = 0  # Bits of the events that the state catches.


SKILL, ARGUMENT, ALARM_DISTANCE, AWAITED = range(len(Order._fields))


def load_keepers(name: str) -> Plan:
    """A shipped plan by name, or a plan file, checked against what a keeper can do."""
    path = (
        share() / "rm_specs" / "plans" / f"keepaway-{name}.yaml" if name in SHIPPED else Path(name)
    )
    if not path.suffix and not path.exists():
        raise InputError(f"--keepers: {unknown('plan', name, SHIPPED)}")
    plan = load_plan(path, Vocabulary(EVENTS, FACTS, ACTIONS))
    for key, state in plan.states.items():
        try:
            order_of(state)
        except ValueError as error:
            raise read(path).error(["states", key], str(error)) from None
    return plan


def new_tables() -> tuple[Row, Row]:
    """Facts and orders, with a row for each keeper."""
    return np.zeros((KEEPERS, COLUMNS)), np.array([Order()] * KEEPERS)


def order_of(state: State) -> Order:
    for fact in (fact for each in state.transitions for fact in each.when.facts):
        if fact.argument is not None:
            raise ValueError(f"{fact.name} takes no argument")
    # A state that waits for a `noevent` guard has to be asked in every cycle.
    awaited = ["action_performed" if event == NOEVENT else event for event in state.by_event()]
    return order_for(state.actions, awaited)


def order_for(actions: Sequence[Action], awaited: Collection[str]) -> Order:
    skills = [action for action in actions if action.name != WATCH]
    watches = [action for action in actions if action.name == WATCH]
    if len(skills) > 1 or len(watches) > 1:
        raise ValueError(f"a keeper runs one skill and one {WATCH} at a time")
    skill = skills[0] if skills else Action("stand")
    return Order(
        list(SKILLS).index(skill.name),
        _argument(skill),
        _argument(watches[0] if watches else Action(WATCH)),
        sum(1 << bit for bit, event in enumerate(EVENTS) if event in awaited),
    )


def _argument(action: Action) -> float:
    wanted = ACTIONS[action.name]
    if action.argument is None:
        return wanted.default if wanted else 0.0
    if wanted is None:
        raise ValueError(f"{action.name} takes no argument")
    if action.argument.replace(".", "", 1).isdecimal():
        number = float(action.argument)
        if wanted.least <= number <= wanted.most:
            return number
    raise ValueError(f"{action} needs a number from {wanted.least:g} to {wanted.most:g}")
