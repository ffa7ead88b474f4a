"""Success against steps as the risk varies, and the expected number left beside the real one.

python benchmarks/risk.py docs/img/risk.png
"""

import json
import sys

from matplotlib.figure import Figure

from pbrms_ros import Agent
from pbrms_ros.episodes import play, summarise
from pbrms_ros.worlds.world import WorldOptions, make_world

RISKS = (1.0, 0.05, 0.02, 0.005, 0.001)
SEEDS = range(2000, 2300)
# Crowded, so that enough people are left behind to be counted.
WORLD = WorldOptions(rooms=3, people=12)


def main(picture: str) -> None:
    world, results = make_world(WORLD), []
    for risk in RISKS:
        agent = Agent.load(risk=risk)
        results.append(summarise([play(agent, world, seed) for seed in SEEDS]))
        print(json.dumps({"risk": risk} | results[-1]), flush=True)
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    steps = [each["mean_steps"] for each in results]
    success = [each["success"] for each in results]
    errors = [
        [abs(each["success_95"][end] - each["success"]) for each in results] for end in (0, 1)
    ]
    axes.errorbar(
        steps, success, errors, marker="o", capsize=3, label="measured, with 95% interval"
    )
    predicted = [1 - each["mean_expected_left"] for each in results]
    axes.plot(steps, predicted, "--", label="1 − the number expected to be left")
    for risk, *point in zip(RISKS, steps, success, strict=True):
        axes.annotate(f"risk {risk:g}", (point[0], point[1]), (5, -12), textcoords="offset points")
    axes.set(xlabel="mean steps", ylabel="success", title="3 rooms, 12 people")
    axes.margins(x=0.15)
    axes.legend(loc="lower right")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(sys.argv[1])
