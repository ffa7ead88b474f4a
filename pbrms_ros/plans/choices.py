"""Where a plan leaves a choice, and who makes it."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pbrms_ros.plans.schema import Transition
from pbrms_ros.specs.guards import Guard

Ask = Callable[[Guard], Any]  # Gives the present value of a guard or a quantity.


class ChoicePoint(NamedTuple):
    """A constituent of the SNMDP: in a state, an event came while these guards held."""

    state: str
    event: str
    guards: tuple[str, ...]
    options: tuple[str, ...]  # The states that may come next, in the file's order.

    def __str__(self) -> str:
        guards = [guard for guard in self.guards if guard != "true"]
        return f"{self.state}/{self.event}" + (f" [{' & '.join(guards)}]" if guards else "")


def constituent(state: str, enabled: Sequence[Transition]) -> ChoicePoint:
    """What is open when these transitions, all of one event, are enabled together."""
    top = max(transition.priority for transition in enabled)
    allowed = [transition for transition in enabled if transition.priority == top]
    guards = tuple(dict.fromkeys(transition.when.text for transition in allowed))
    options = tuple(dict.fromkeys(transition.to for transition in allowed))
    return ChoicePoint(state, allowed[0].event, guards, options)


class Chooser:
    """Picks the next state wherever a plan allows more than one."""

    def choose(self, point: ChoicePoint) -> str:
        raise NotImplementedError

    def decide(self, point: ChoicePoint, ask: Ask) -> str:
        """What an executor calls. A chooser that looks at the facts overrides this one."""
        return self.choose(point)

    def has_learned(self, point: ChoicePoint) -> bool:
        """Whether experience stands behind the answer here."""
        return False


class FirstOption(Chooser):
    """Takes the option that the file lists first."""

    def choose(self, point: ChoicePoint) -> str:
        return point.options[0]


class RandomOption(Chooser):
    """Draws anew at every choice: a plan before any learning."""

    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)

    def choose(self, point: ChoicePoint) -> str:
        return self._random.choice(point.options)
