"""Learners for a plan's choice points. The host calls `reward` and `end_episode`."""

import math
import random
from dataclasses import dataclass

from pbrms_ros.errors import InputError
from pbrms_ros.plans.choices import ChoicePoint, Chooser
from pbrms_ros.plans.learned import Choice, Estimate, Learned
from pbrms_ros.plans.schema import Plan
from pbrms_ros.specs.guards import Guard


@dataclass(eq=False)
class _Option:
    """An option's value, and the returns that followed its first use in each episode."""

    name: str
    value: float = 0.0
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add_return(self, amount: float) -> None:
        self.count += 1
        gap = amount - self.mean
        self.mean += gap / self.count
        self.squares += gap * (amount - self.mean)

    def error(self, most_episodes: float = math.inf) -> float:
        return math.sqrt(self.squares / (self.count - 1) / min(self.count, most_episodes))

    def estimate(self, value: float, most_episodes: float = math.inf) -> Estimate:
        return Estimate(
            value=float(f"{value:.6g}") if self.count else None,
            count=self.count,
            uncertainty=float(f"{self.error(most_episodes):.3g}") if self.count > 1 else None,
        )


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise InputError(rule)


class Learner(Chooser):
    """Give one to an executor, or the same one to several that should learn as a team."""

    def __init__(self, gamma: float, seed: int) -> None:
        _require(0 < gamma <= 1, f"gamma must be above 0 and at most 1, not {gamma}")
        self.gamma = gamma
        self.episodes = 0
        self.round = 0  # The level to play next. It repeats where a learner compares in pairs.
        self._random = random.Random(seed)
        self._reward, self._discount = 0.0, 1.0

    def reward(self, amount: float, duration: float = 1.0) -> None:
        """`duration` time steps have passed, and earned `amount` as valued at their start."""
        if not (math.isfinite(amount) and 0 <= duration < math.inf):
            raise InputError(f"cannot learn from a reward of {amount} over {duration} steps")
        self._reward += self._discount * amount
        self._discount *= self.gamma**duration

    def end_episode(self, truncated: bool = False) -> None:
        """`truncated`: a time limit cut the episode short, so its future was not worth zero."""
        self.episodes += 1
        self._reward, self._discount = 0.0, 1.0

    def result(self, plan: Plan) -> Learned:
        """What has been learned so far, to save or to freeze."""
        choices = tuple(
            Choice(
                state=point.state,
                event=point.event,
                guards=tuple(map(Guard, point.guards)),
                chosen=chosen,
                options=options,
            )
            for point, (chosen, options) in self._findings().items()
        )
        name = type(self).__name__.lower()
        return Learned(learned=plan.name, learner=name, episodes=self.episodes, choices=choices)

    def _findings(self) -> dict[ChoicePoint, tuple[str, dict[str, Estimate]]]:
        raise NotImplementedError


class Sarsa(Learner):
    """Sarsa(λ) from one choice to the next, with γ^τ for the time between and replacing traces."""

    def __init__(
        self,
        alpha: float = 0.1,
        gamma: float = 1.0,
        trace: float = 0.9,
        epsilon: float = 0.1,
        initial: float = 0.0,
        seed: int = 0,
    ) -> None:
        super().__init__(gamma, seed)
        _require(0 < alpha <= 1, f"alpha must be above 0 and at most 1, not {alpha}")
        _require(0 <= trace <= 1, f"trace (lambda) must be from 0 to 1, not {trace}")
        _require(0 <= epsilon <= 1, f"epsilon must be from 0 to 1, not {epsilon}")
        _require(math.isfinite(initial), f"the initial value must be finite, not {initial}")
        self.alpha, self.trace, self.epsilon, self.initial = alpha, trace, epsilon, initial
        self._table: dict[ChoicePoint, list[_Option]] = {}
        self._last: _Option | None = None
        self._traces: dict[_Option, float] = {}
        self._returns: dict[_Option, list[float]] = {}  # Return so far, and its discount.

    @classmethod
    def paper(cls, optimistic: float, trace: float = 0.0, seed: int = 0) -> "Sarsa":
        """The paper's settings: greedy, an optimistic start, α = 0.3 and γ = 1."""
        return cls(alpha=0.3, gamma=1.0, trace=trace, epsilon=0.0, initial=optimistic, seed=seed)

    def choose(self, point: ChoicePoint) -> str:
        options = self._table.get(point)
        if options is None:
            options = self._table[point] = [_Option(name, self.initial) for name in point.options]
        candidates = options
        if not self.epsilon or self._random.random() >= self.epsilon:
            best = max([each.value for each in options])
            candidates = [each for each in options if each.value == best]
        option = candidates[0] if len(candidates) == 1 else self._random.choice(candidates)
        self._update(option.value)
        self._last = option
        for rival in options:  # What follows is no longer to the credit of a rival.
            self._traces.pop(rival, None)
        self._traces[option] = 1.0
        self._returns.setdefault(option, [0.0, 1.0])
        return option.name

    def has_learned(self, point: ChoicePoint) -> bool:
        return self.episodes > 0 and any(each.count for each in self._table.get(point, ()))

    def end_episode(self, truncated: bool = False) -> None:
        # After a cut, the value of the last choice is the best guess of what was still to come.
        self._update(self._last.value if truncated and self._last else 0.0)
        for option, (amount, _) in self._returns.items():
            option.add_return(amount)
        self.round += 1
        self._last, self._traces, self._returns = None, {}, {}
        super().end_episode()

    def _update(self, next_value: float) -> None:
        reward, discount = self._reward, self._discount
        self._reward, self._discount = 0.0, 1.0
        if self._last is None:
            return
        step = self.alpha * (reward + discount * next_value - self._last.value)
        for option, trace in self._traces.items():
            option.value += step * trace
            self._traces[option] = trace * discount * self.trace
        for running in self._returns.values():
            running[0] += running[1] * reward
            running[1] *= discount

    def _findings(self) -> dict[ChoicePoint, tuple[str, dict[str, Estimate]]]:
        remembered = (2 - self.alpha) / self.alpha  # A fixed step size averages about this many.
        return {
            point: (
                max(tried, key=lambda each: each.value).name,
                {each.name: each.estimate(each.value, remembered) for each in options},
            )
            for point, options in self._table.items()
            if (tried := [each for each in options if each.count])
        }


class MCESP(Learner):
    """Perkins' Monte Carlo exploring starts for POMDPs, in its sample-average form.

    One choice point is studied at a time. Each episode fixes one of its options throughout and
    follows the current policy elsewhere, so a mean return is that of a whole policy, and no
    Markov property is needed. After `trials` episodes of each option, the best replaces the
    current one if it leads by `margin` standard errors. A point's n-th study has n times the
    trials, so that chance decides less and less.
    """

    def __init__(
        self,
        trials: int = 10,
        margin: float = 1.0,
        gamma: float = 1.0,
        random_start: bool = False,
        seed: int = 0,
    ) -> None:
        super().__init__(gamma, seed)
        _require(trials >= 2, f"trials must be at least 2, not {trials}")
        _require(0 <= margin < math.inf, f"margin must be 0 or more, not {margin}")
        self.trials, self.margin, self._random_start = trials, margin, random_start
        self.policy: dict[ChoicePoint, str] = {}
        self._studies: dict[ChoicePoint, int] = {}
        self._results: dict[ChoicePoint, list[_Option]] = {}
        self._met: dict[ChoicePoint, None] = {}  # Since the present study began.
        self._point: ChoicePoint | None = None
        self._options: list[_Option] = []
        self._turn = self._misses = 0
        self._reward_before: float | None = None

    def choose(self, point: ChoicePoint) -> str:
        if point not in self.policy:
            options = point.options
            self.policy[point] = self._random.choice(options) if self._random_start else options[0]
            self._studies[point] = 0
        self._met[point] = None
        if self._point is None:
            self._begin(point)
        if point != self._point:
            return self.policy[point]
        if self._reward_before is None:
            self._reward_before = self._reward
        return self._options[self._turn].name

    def has_learned(self, point: ChoicePoint) -> bool:
        return point in self._results and point != self._point

    def end_episode(self, truncated: bool = False) -> None:
        if self._reward_before is None:
            self._misses += 1
            self.round += 1
        else:
            self._options[self._turn].add_return(self._reward - self._reward_before)
            self._turn = (self._turn + 1) % len(self._options)
            self.round += self._turn == 0
        self._reward_before = None
        if self._point is not None:
            wanted = self.trials * self._studies[self._point]
            if self._options[-1].count >= wanted or self._misses >= wanted * len(self._options):
                self._conclude(self._point)
        super().end_episode()

    def _begin(self, point: ChoicePoint) -> None:
        self._point, self._options = point, [_Option(name) for name in point.options]
        self._studies[point] += 1
        self._turn = self._misses = 0

    def _conclude(self, point: ChoicePoint) -> None:
        if self._options[-1].count >= 2:
            current = self._options[point.options.index(self.policy[point])]
            best = max(self._options, key=lambda each: each.mean)
            if best.mean - current.mean > self.margin * math.hypot(best.error(), current.error()):
                self.policy[point] = best.name
            self._results[point] = self._options
        # Points that the policy no longer reaches would only use up episodes.
        following = min(self._met or self.policy, key=self._studies.__getitem__)
        self._met = {}
        self._begin(following)

    def _findings(self) -> dict[ChoicePoint, tuple[str, dict[str, Estimate]]]:
        return {
            point: (self.policy[point], {each.name: each.estimate(each.mean) for each in options})
            for point, options in self._results.items()
        }
