"""Joins a live graph's messages into transitions. They may come late, twice, or not at all."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pbrms_ros.messages import Outcome, PolicyInput

KEPT = 4096  # Turns. A part that comes later than this is of no use.


class Transition(NamedTuple):
    given: PolicyInput
    action: int
    then: PolicyInput
    outcome: Outcome


@dataclass
class _Turn:
    given: PolicyInput | None = None
    action: int | None = None
    outcome: Outcome | None = None
    joined: bool = False


class Transitions:
    def __init__(self) -> None:
        self._turns: dict[tuple[int, int], _Turn] = {}

    def add(self, episode: int, step: int, part: PolicyInput | Outcome | int) -> list[Transition]:
        """Takes a turn's policy input, outcome or action. Returns what that completes."""
        turn = self._turns.setdefault((episode, step), _Turn())
        if isinstance(part, PolicyInput):
            turn.given = turn.given or part
        elif isinstance(part, Outcome):
            turn.outcome = turn.outcome or part
        elif turn.action is None:  # The world performs the first, and ignores a repeat.
            turn.action = part
        if len(self._turns) > KEPT:
            del self._turns[next(iter(self._turns))]
        return [*self._join(episode, step - 1), *self._join(episode, step)]

    def _join(self, episode: int, step: int) -> Iterator[Transition]:
        now, then = self._turns.get((episode, step)), self._turns.get((episode, step + 1))
        if not (now and then) or now.joined or now.action is None:
            return
        if now.given and then.given and then.outcome:
            now.joined = True
            if math.isfinite(then.given.reward):  # A surface that restarted cannot know it.
                yield Transition(now.given, now.action, then.given, then.outcome)
