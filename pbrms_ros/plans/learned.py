"""What was learned, as a readable file, and the same frozen for deployment."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.plans.choices import Ask, ChoicePoint, Chooser, FirstOption, constituent
from pbrms_ros.plans.schema import Faults, Name, Plan, save_yaml
from pbrms_ros.specs.documents import Place, Strict, read
from pbrms_ros.specs.guards import Guard


class Estimate(Strict):
    value: float | None = None
    count: int = Field(0, ge=0)  # Episodes behind the value.
    uncertainty: float | None = Field(None, ge=0)  # One standard error; needs two episodes.


class Rule(Strict):
    when: Guard
    chosen: Name


class Choice(Strict):
    state: Name
    event: Name
    guards: tuple[Guard, ...] = Field(min_length=1)
    rules: tuple[Rule, ...] = Field((), description="The first that holds overrides `chosen`.")
    chosen: Name
    options: dict[Name, Estimate]

    def point(self, plan: Plan) -> ChoicePoint | None:
        """This choice point in a plan, if the plan still has it."""
        transitions = plan.states[self.state].by_event().get(self.event, [])
        enabled = [each for each in transitions if each.when in self.guards]
        point = constituent(self.state, enabled) if enabled else None
        same = point and set(map(Guard, point.guards)) == set(self.guards)
        return point if point and same and set(point.options) == set(self.options) else None


class Learned(Strict):
    plan: Name = Field(alias="learned")
    version: Literal[1] = 1
    learner: str
    episodes: int = Field(ge=0)
    choices: tuple[Choice, ...]

    def policy(self, plan: Plan) -> dict[ChoicePoint, str]:
        """The option at each point where no rule holds."""
        return {point: choice.chosen for point, choice in self.by_point(plan).items()}

    def by_point(self, plan: Plan) -> dict[ChoicePoint, Choice]:
        for _, cause in _faults(self, plan):
            raise InputError(f"the learned choices do not fit the plan: {cause}")
        return {point: each for each in self.choices if (point := each.point(plan))}


class Frozen(Chooser):
    """Repeats learned choices and learns no more. `fallback` decides where none was learned."""

    def __init__(self, plan: Plan, learned: Learned, fallback: Chooser | None = None) -> None:
        self.policy = learned.policy(plan)
        self._rules = {point: choice.rules for point, choice in learned.by_point(plan).items()}
        self._fallback = fallback or FirstOption()

    def choose(self, point: ChoicePoint) -> str:
        return self.policy.get(point) or self._fallback.choose(point)

    def decide(self, point: ChoicePoint, ask: Ask) -> str:
        for rule in self._rules.get(point, ()):
            if ask(rule.when):
                return rule.chosen
        return self.policy.get(point) or self._fallback.decide(point, ask)

    def has_learned(self, point: ChoicePoint) -> bool:
        return point in self.policy


def load_learned(path: str | Path, plan: Plan) -> Learned:
    """Reads learned choices, and refuses those that the plan does not leave open."""
    document = read(path)
    learned = document.validate(Learned)
    for place, cause in _faults(learned, plan):
        raise document.error(place, cause)
    return learned


def save_learned(learned: Learned, path: Path) -> None:
    data = learned.model_dump(mode="json", by_alias=True)
    for choice in data["choices"]:
        if not choice["rules"]:
            del choice["rules"]
    save_yaml(data, path)


def _faults(learned: Learned, plan: Plan) -> Faults:
    if learned.plan != plan.name:
        yield ["learned"], f"learned for the plan {learned.plan!r}, not for {plan.name!r}"
    seen = set()
    for index, choice in enumerate(learned.choices):
        if choice.state not in plan.states:
            yield ["choices", index, "state"], unknown("state", choice.state, plan.states)
        elif (point := choice.point(plan)) is None:
            yield ["choices", index], f"{choice.state!r} no longer leaves this choice; learn again"
        elif choice.chosen not in point.options:
            yield ["choices", index, "chosen"], unknown("option", choice.chosen, point.options)
        elif point in seen:
            yield ["choices", index], f"{point} is listed twice"
        else:
            seen.add(point)
            yield from _rule_faults(["choices", index, "rules"], choice, plan)


def _rule_faults(place: Place, choice: Choice, plan: Plan) -> Faults:
    """The host is known to answer only the facts that the plan lists."""
    quantities = plan.states[choice.state].thresholds
    offered = {fact for quantity in quantities for fact in quantity.facts}
    for index, rule in enumerate(choice.rules):
        if rule.chosen not in choice.options:
            yield [*place, index, "chosen"], unknown("option", rule.chosen, choice.options)
        for fact in sorted(map(str, rule.when.facts - offered)):
            yield [*place, index, "when"], f"{fact} is not in the thresholds of {choice.state!r}"
