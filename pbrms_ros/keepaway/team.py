"""Three keepers that follow a plan, on either field."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple, Protocol

from pbrms_ros.keepaway import words
from pbrms_ros.keepaway.physics import CYCLE_SECONDS, World
from pbrms_ros.keepaway.rules import PLAYING
from pbrms_ros.keepaway.words import Row
from pbrms_ros.plans import NOEVENT, Chooser, Executor, Learner, Plan


class Field(Protocol):
    """Both methods leave the keepers' `facts` up to date."""

    @property
    def world(self) -> World:
        """Where everyone is, for pictures."""

    def begin(self, facts: Row, orders: Row) -> None:
        """Starts a new episode."""

    def advance(self, facts: Row, orders: Row, limit: int) -> tuple[int, int]:
        """Follows `orders` until an awaited event or `limit` cycles. Returns cycles and outcome."""


class Episode(NamedTuple):
    seconds: float
    outcome: int  # PLAYING if the episode was cut short.


class Team:
    """Each keeper has its own place in the plan. They may share one chooser."""

    def __init__(self, plan: Plan, choosers: Sequence[Chooser]) -> None:
        self._executors = [
            Executor(plan, chooser, lambda fact: itemgetter(words.FACTS.index(fact.name)))
            for chooser in choosers
        ]
        self._learners = [each for each in dict.fromkeys(choosers) if isinstance(each, Learner)]
        self._orders_of = {name: words.order_of(state) for name, state in plan.states.items()}
        self._facts, self._orders = words.new_tables()

    def play(self, field: Field, cap_seconds: float) -> Episode:
        """One episode. Every learner earns a tenth of a second each cycle."""
        facts, orders = self._facts, self._orders
        cap, played, outcome = round(cap_seconds / CYCLE_SECONDS), 0, PLAYING
        field.begin(facts, orders)
        for me, known in enumerate(facts.tolist()):
            orders[me] = self._orders_of[self._executors[me].start(known).state]
        while True:
            cycles, outcome = field.advance(facts, orders, cap - played)
            played += cycles
            for learner in self._learners:
                learner.reward(cycles * CYCLE_SECONDS, cycles)
            if outcome != PLAYING or played >= cap:
                break
            self._react()
        for learner in self._learners:
            learner.end_episode(truncated=outcome == PLAYING)
        return Episode(round(played * CYCLE_SECONDS, 1), outcome)

    def _react(self) -> None:
        for me, known in enumerate(self._facts.tolist()):
            executor, happened = self._executors[me], int(known[words.HAPPENED])
            state = executor.state
            # First, or a state that another event leads to would end before its action ran.
            executor.fire("action_performed", known)
            if happened & words.ROLE_CHANGED:
                executor.fire("role_changed", known)
            executor.fire(NOEVENT, known)
            # Asked here, since the state just entered may watch another distance.
            alarm = self._orders_of[executor.state].alarm_distance
            if known[words.BALL_KICKABLE] and known[words.TAKER_DISTANCE] < alarm:
                executor.fire("taker_approaching", known)
            if executor.state != state:
                self._orders[me] = self._orders_of[executor.state]
