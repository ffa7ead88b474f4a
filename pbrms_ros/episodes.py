"""Plays episodes of an agent in a world, and sums them up."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any

from pbrms_ros.agent import Agent
from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import Observation, Outcome
from pbrms_ros.worlds.world import World

Watcher = Callable[[Observation, Outcome], None]


@dataclass(frozen=True)
class Episode:
    seed: int
    success: bool
    exited: bool
    rescued: int
    people: int
    steps: int
    expected_left: float
    stalls: int
    figures: dict[str, float] = field(default_factory=dict)  # Any that the world adds.

    def with_figures_of(self, world: World) -> "Episode":
        return replace(self, figures=world.figures()) if hasattr(world, "figures") else self

    @classmethod
    def of(cls, seed: int, steps: int, outcome: Outcome, controller: Controller) -> "Episode":
        return cls(
            seed,
            outcome.success,
            outcome.terminated,
            outcome.rescued,
            outcome.people,
            steps,
            round(controller.belief.expected, 5),
            controller.progress.stalls,
        )


class Trail:
    """A watcher that keeps the agent's path in the latest episode, in metres."""

    def __init__(self, controller: Callable[[], Controller]) -> None:
        self._controller = controller
        self.points: list[tuple[float, float]] = []

    def __call__(self, seen: Observation, outcome: Outcome) -> None:
        self.note(first=seen.step == 0)

    def note(self, first: bool) -> None:
        """Call it once the controller has taken a step."""
        controller = self._controller()
        if first:
            self.points = []
        self.points.append(controller.frame.point(*controller.belief.place))


def play(agent: Agent, world: World, seed: int, watchers: Sequence[Watcher] = ()) -> Episode:
    """Each watcher is called once the agent has taken in a step, the last one too."""
    agent.reset()
    seen, outcome = world.reset(seed)
    while True:
        action = agent.step(seen)
        for watch in watchers:
            watch(seen, outcome)
        if outcome.ended:
            break
        seen, outcome = world.step(action)
    return Episode.of(seed, seen.step, outcome, agent.controller).with_figures_of(world)


def total(episodes: Sequence[Episode]) -> dict[str, Any]:
    """The episodes as one: flags hold if they hold for all, and counts add up."""
    rows = [asdict(episode) for episode in episodes]
    sums: dict[str, Any] = {
        key: (all if isinstance(value, bool) else sum)(row[key] for row in rows)
        for key, value in rows[0].items()
        if key != "figures"
    }
    left = round(sums["expected_left"], 5)
    sums |= _mean_figures(episodes)
    return sums | {"seed": episodes[0].seed, "expected_left": left, "episodes": len(episodes)}


def summarise(episodes: Sequence[Episode]) -> dict[str, Any]:
    """Rates and means. The interval is Wilson's, at 95%."""
    from scipy.stats import binomtest  # A second to import, which `run` need not wait for.

    successes, people = sum(e.success for e in episodes), sum(e.people for e in episodes)
    rescued, led_out = sum(e.rescued for e in episodes), sum(e.rescued * e.exited for e in episodes)
    interval = binomtest(successes, len(episodes)).proportion_ci(method="wilson")
    return {
        "episodes": len(episodes),
        "success": round(successes / len(episodes), 4),
        "success_95": [round(float(end), 4) for end in interval],
        "exited": round(fmean(e.exited for e in episodes), 4),
        "people_rescued": round(rescued / people, 4) if people else 1.0,
        "people_out": round(led_out / people, 4) if people else 1.0,
        "mean_steps": round(fmean(e.steps for e in episodes), 1),
        "mean_left": round((people - rescued) / len(episodes), 5),
        "mean_expected_left": round(fmean(e.expected_left for e in episodes), 5),
        "stalls": sum(e.stalls for e in episodes),
        **_mean_figures(episodes),
        "failed_seeds": [e.seed for e in episodes if not e.success][:10],
    }


def _mean_figures(episodes: Sequence[Episode]) -> dict[str, float]:
    return {
        name: round(fmean(e.figures[name] for e in episodes), 4) for name in episodes[0].figures
    }
