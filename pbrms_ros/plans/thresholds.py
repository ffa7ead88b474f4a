"""A learner that splits a plan's choices by thresholds of its own."""

import ast
import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean, stdev
from typing import NamedTuple

from pbrms_ros.plans.choices import Ask, ChoicePoint
from pbrms_ros.plans.learned import Choice, Estimate, Learned, Rule
from pbrms_ros.plans.learners import Learner
from pbrms_ros.plans.schema import Plan
from pbrms_ros.specs.guards import Guard

CUTS = 7  # Thresholds tried on each quantity, at even shares of the values that it took.
MAX_RULES = 4  # For each choice point.
FIRST_LEVELS = 12  # On which every rival plays. Each cut of the field doubles them.
FINALISTS = 3
KEPT_SHARE = 0.4  # Of the field, at each cut.
MARGIN = 1.0  # Standard errors by which the winner must lead the policy that it replaces.

Quantities = tuple[float, ...]


class _Split(NamedTuple):
    quantity: int  # An index into its state's `thresholds`.
    threshold: float
    above: bool
    option: str


class _Rules(NamedTuple):
    """The first split that holds decides."""

    splits: tuple[_Split, ...]
    otherwise: str


Policy = dict[ChoicePoint, _Rules]


class _Situation(NamedTuple):
    point: ChoicePoint
    quantities: Quantities


@dataclass
class _Node:
    """A place in the tree of all that was played on one level: a decision, or the end."""

    situation: _Situation | None = None
    after: dict[str, "_Node"] = field(default_factory=dict)
    score: float | None = None


class _Request(NamedTuple):
    policy: Policy
    level: int


class ThresholdSearch(Learner):
    """Local search over short lists of rules, such as "douse while count(flame) <= 2".

    All policies that differ from the present one by one rule race on equal levels, and the weaker
    ones drop out as the levels double. The host must play level `round`, and a level must give the
    same episode for the same choices: policies that choose alike on it then share one episode.
    """

    def __init__(self, plan: Plan, seed: int = 0) -> None:
        """Each `seed` has levels of its own."""
        super().__init__(gamma=1.0, seed=seed)
        self._first_round = seed % 1000 * 1_000_000
        self._plan = plan
        self._policy: Policy = {}
        self._levels: dict[int, _Node] = {}
        self._seen: dict[ChoicePoint, list[Quantities]] = {}
        self._estimates: dict[ChoicePoint, Estimate] = {}
        self._node = _Node()  # Where the present episode has got to in its level's tree.
        self._search = self._improve()
        self._begin_episode()

    def decide(self, point: ChoicePoint, ask: Ask) -> str:
        quantities = tuple(float(ask(each)) for each in self._plan.states[point.state].thresholds)
        self._seen.setdefault(point, []).append(quantities)
        self._node.situation = _Situation(point, quantities)
        option = _option(self._playing, self._node.situation)
        self._node = self._node.after.setdefault(option, _Node())
        return option

    def end_episode(self, truncated: bool = False) -> None:
        self._node.score = self._reward
        super().end_episode()
        self._begin_episode()

    def result(self, plan: Plan) -> Learned:
        choices = []
        for point in self._seen:
            rules = _rules_at(self._policy, point)
            estimate = self._estimates.get(point, Estimate())
            options = dict.fromkeys(point.options, Estimate()) | {rules.otherwise: estimate}
            choices.append(
                Choice(
                    state=point.state,
                    event=point.event,
                    guards=tuple(map(Guard, point.guards)),
                    rules=tuple(self._written(point, split) for split in rules.splits),
                    chosen=rules.otherwise,
                    options=options,
                )
            )
        return Learned(
            learned=plan.name, learner="thresholds", episodes=self.episodes, choices=tuple(choices)
        )

    def _written(self, point: ChoicePoint, split: _Split) -> Rule:
        quantity = self._plan.states[point.state].thresholds[split.quantity]
        sign = ">" if split.above else "<="
        is_number = isinstance(quantity.tree, ast.Name | ast.Call | ast.BinOp)
        term = quantity.text if is_number else f"({quantity})"
        return Rule(when=Guard(f"{term} {sign} {split.threshold:g}"), chosen=split.option)

    def _begin_episode(self) -> None:
        self._playing, level = next(self._search)
        self.round = self._first_round + level
        self._node = self._levels.setdefault(level, _Node())

    def _improve(self) -> Iterator[_Request]:
        levels = FIRST_LEVELS
        judged = FIRST_LEVELS
        while True:
            yield from self._scores(self._policy, levels)
            winner, raced = yield from self._race(list(self._rivals()) or [self._policy], levels)
            # On fewer levels than before, two policies could replace each other for ever.
            judged = max(judged, raced)
            theirs = yield from self._scores(winner, judged)
            ours = yield from self._scores(self._policy, judged)
            gains = [new - old for new, old in zip(theirs, ours, strict=True)]
            if fmean(gains) > MARGIN * _standard_error(gains):
                self._policy = winner
                ours = theirs
            else:
                levels *= 2
            error = round(_standard_error(ours), 4)
            estimate = Estimate(value=round(fmean(ours), 4), count=judged, uncertainty=error)
            self._estimates = dict.fromkeys(self._seen, estimate)

    def _race(
        self, rivals: list[Policy], levels: int
    ) -> Generator[_Request, None, tuple[Policy, int]]:
        """Successive halving. Returns the winner, and the levels that it played."""
        while True:
            ours = yield from self._scores(self._policy, levels)
            # Of those that score alike on every level, one stands for all.
            distinct: dict[tuple[float, ...], Policy] = {}
            for rival in rivals:
                distinct.setdefault((yield from self._scores(rival, levels)), rival)
            distinct.pop(ours, None)
            ranked = [distinct[scores] for scores in sorted(distinct, key=sum, reverse=True)]
            if len(ranked) <= FINALISTS:
                return (ranked[0] if ranked else self._policy), levels
            rivals = ranked[: math.ceil(KEPT_SHARE * len(ranked))]
            levels *= 2

    def _scores(self, policy: Policy, levels: int) -> Generator[_Request, None, tuple[float, ...]]:
        scores = []
        for level in range(levels):
            while (score := self._recall(policy, level)) is None:
                yield _Request(policy, level)
            scores.append(score)
        return tuple(scores)

    def _recall(self, policy: Policy, level: int) -> float | None:
        node = self._levels.get(level)
        while node and node.situation and node.score is None:
            node = node.after.get(_option(policy, node.situation))
        return node.score if node else None

    def _rivals(self) -> Iterator[Policy]:
        """The simplest come first, and so win a tie."""
        for point in self._seen:
            for rules in self._changes(point, _rules_at(self._policy, point)):
                yield self._policy | {point: rules}

    def _changes(self, point: ChoicePoint, rules: _Rules) -> Iterator[_Rules]:
        splits, otherwise = rules
        cuts = [_cuts(values) for values in zip(*self._seen[point], strict=True)]
        for index in range(len(splits)):
            yield _Rules(splits[:index] + splits[index + 1 :], otherwise)
        for option in point.options:
            yield _Rules(splits, option)
        for index, split in enumerate(splits):
            for cut in cuts[split.quantity]:
                moved = split._replace(threshold=cut)
                yield _Rules((*splits[:index], moved, *splits[index + 1 :]), otherwise)
        if len(splits) == MAX_RULES:
            return
        for quantity, thresholds in enumerate(cuts):
            for cut, above, option in product(thresholds, (False, True), point.options):
                new = _Split(quantity, cut, above, option)
                yield _Rules((new, *splits), otherwise)


def _rules_at(policy: Policy, point: ChoicePoint) -> _Rules:
    return policy.get(point) or _Rules((), point.options[0])


def _option(policy: Policy, situation: _Situation) -> str:
    splits, otherwise = _rules_at(policy, situation.point)
    for split in splits:
        value = situation.quantities[split.quantity]
        if value > split.threshold if split.above else value <= split.threshold:
            return split.option
    return otherwise


def _cuts(values: tuple[float, ...]) -> list[float]:
    """They have three digits, so that the file says exactly what was tested."""
    finite = sorted(value for value in values if math.isfinite(value))
    distinct = sorted(set(finite))
    if len(distinct) > CUTS + 2:
        distinct = [finite[len(finite) * share // (CUTS + 1)] for share in range(1, CUTS + 1)]
    return sorted({float(f"{value:.3g}") for value in distinct})


def _standard_error(sample: Sequence[float]) -> float:
    return stdev(sample) / math.sqrt(len(sample))
