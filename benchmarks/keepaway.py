"""Keepaway's figures. Each command prints lines of JSON.

python benchmarks/keepaway.py paper --out docs/img
python benchmarks/keepaway.py speed 127.0.0.1:6000
"""

import json
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import typer
from scipy import stats

from pbrms_ros.keepaway import experiment
from pbrms_ros.keepaway.physics import CYCLE_SECONDS
from pbrms_ros.keepaway.server import Server
from pbrms_ros.keepaway.simulator import Simulator
from pbrms_ros.keepaway.team import Field
from pbrms_ros.keepaway.words import SHIPPED, load_keepers
from pbrms_ros.plans import Plan, fix_choice
from pbrms_ros.views import keepaway as pictures

app = typer.Typer(add_completion=False)

BOX_EPISODES = 250


@app.command()
def paper(
    out: Path = Path("docs/img"),
    seeds: int = 10,
    seeds_alone: int = 3,
    first_seed: int = 10,
    episodes: int = 30,
) -> None:
    """The paper's experiment: its Figures 3 and 5, and its two tests."""
    plan = load_keepers("paper")
    variants = {
        "passing and positioning": plan,
        "passing alone": fix_choice(plan, "without_ball", "go_to_nearest_corner"),
        "positioning alone": fix_choice(plan, "with_ball", "pass_to_free"),
    }
    curves, played = {}, {}
    for name, variant in variants.items():
        count = seeds if variant is plan else seeds_alone
        runs = [_run(variant, first_seed + run, episodes) for run in range(count)]
        curves[name], played[name], choices = zip(*runs, strict=True)
        means = np.mean(played[name], axis=1)
        won = [option for each in choices for option in each]
        _report(
            learned=name,
            median_seconds=round(float(np.median(means)), 1),
            seconds=means.round(1).tolist(),
            won={option: won.count(option) for option in sorted(set(won))},
        )
    pictures.learning_curves(curves, out / "keepaway-curves.png")

    # Equally many episodes from every seed, so that no lucky run stands for the rest.
    after = np.transpose(played["passing and positioning"]).ravel()[:BOX_EPISODES].tolist()
    before = experiment.seconds(
        experiment.play(plan, {}, Simulator(first_seed), len(after), first_seed)
    )
    difference = stats.mannwhitneyu(before, after).pvalue
    _report(
        mean_before=round(float(np.mean(before)), 1),
        mean_after=round(float(np.mean(after)), 1),
        shapiro_wilk_p=[stats.shapiro(sample).pvalue for sample in (before, after)],
        mann_whitney_p=difference,
    )
    samples = {"before learning": before, "after 200 episodes": after}
    pictures.box_plots(samples, f"Mann-Whitney p = {difference:.1g}", out / "keepaway-boxes.png")


@app.command()
def speed(server: str, seconds: float = 3.0) -> None:
    """Cycles a second, built in and on a fresh rcssserver with our five clients."""
    with closing(Server(server, takers=True)) as real:
        rates = {name: _rate(load_keepers(name), real, seconds) for name in SHIPPED}
    _rate(load_keepers("hold"), Simulator(), 0)  # Compiles.
    for name, rate in rates.items():
        built_in = _rate(load_keepers(name), Simulator(), seconds)
        _report(
            keepers=name, real=round(rate), built_in=round(built_in), ratio=round(built_in / rate)
        )


def _run(plan: Plan, seed: int, episodes: int) -> tuple[list[float], list[float], list[str]]:
    """As `pbrms keepaway --learn 200 --seed SEED` does."""
    first, second = experiment.simulators(seed)
    learned, history = experiment.learn(plan, "sarsa", first, 200, seed)
    played = experiment.play(plan, learned, second, episodes, seed)
    won = [choice.chosen for each in learned.values() for choice in each.choices]
    return experiment.seconds(history), experiment.seconds(played), won


def _rate(plan: Plan, field: Field, seconds: float) -> float:
    start, played = time.perf_counter(), 0.0
    while not played or time.perf_counter() - start < seconds:
        played += sum(experiment.seconds(experiment.play(plan, {}, field, 5, seed=0)))
    return played / CYCLE_SECONDS / (time.perf_counter() - start)


def _report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    app()
