"""Tunes the smoke mission several times, and tests each result against the best fixed order.

    python benchmarks/smoke.py --out runs/smoke

All orders play the same unseen levels with the shipped DQNs. The best fixed order is chosen on
those very levels, which favours it.
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from pbrms_ros import tuning
from pbrms_ros.agent import Agent
from pbrms_ros.episodes import play
from pbrms_ros.machines.mission import Mission, Rank, load_mission
from pbrms_ros.plans import save_learned
from pbrms_ros.plans.intervals import interval_95
from pbrms_ros.policies.loading import load_policy
from pbrms_ros.worlds.world import WorldOptions, make_world

FIRST_SEED = 600_000
SAVE, DOUSE = "victim.SAVE", "flames.DOUSE"
SHARE_SAVED = tuning.OBJECTIVES["people_out"]
WORLD = WorldOptions(world="smoke")


def fixed_orders(mission: Mission) -> dict[str, Mission]:
    orders = {}
    for first, second in ((SAVE, DOUSE), (DOUSE, SAVE)):
        for within in (None, 2, 3, 4, 6):
            ranks = (
                Rank(state=first, priority=3, within=within),
                Rank(state=second, priority=2),
                Rank(state=first, priority=1),
            )
            name = f"{first} first" + (f" within {within}" if within else "")
            orders[name] = replace(mission, ranks=ranks)
    return orders


def shares_saved(mission: Mission, levels: int) -> list[float]:
    agent = Agent(mission, load_policy(mission))
    world = make_world(WORLD)
    return [SHARE_SAVED(play(agent, world, FIRST_SEED + level)) for level in range(levels)]


def tuned(seed: int, file: Path, episodes: int | None) -> Mission:
    """As `pbrms tune --world smoke --objective people_out --seed SEED --out FILE` does."""
    if not file.exists():
        began = time.process_time()
        agent = Agent.load(mission="smoke")
        learner = tuning.make_learner(agent.mission, None, seed)
        budget = range(episodes or tuning.usual_episodes(learner))
        save_learned(tuning.tune(agent, make_world(WORLD), SHARE_SAVED, learner, budget), file)
        print(f"tuned seed {seed} in {time.process_time() - began:.0f} s of CPU", flush=True)
    return load_mission("smoke", file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--levels", type=int, default=400)
    parser.add_argument("--episodes", type=int, help="to tune on")
    given = parser.parse_args()
    orders = fixed_orders(load_mission("smoke"))
    fixed = {name: shares_saved(mission, given.levels) for name, mission in orders.items()}
    print(json.dumps({name: round(fmean(shares), 3) for name, shares in fixed.items()}), flush=True)
    best = max(fixed.values(), key=fmean)
    gains = []
    for seed in range(given.seeds):
        mission = tuned(seed, given.out / f"seed-{seed}.yaml", given.episodes)
        shares = shares_saved(mission, given.levels)
        gains.append([ours - theirs for ours, theirs in zip(shares, best, strict=True)])
        row = {"seed": seed, "saved": round(fmean(shares), 3), "gain": round(fmean(gains[-1]), 3)}
        print(json.dumps(row | {"gain_95": interval_95(gains[-1], 3)}), flush=True)
    by_level = [fmean(each) for each in zip(*gains, strict=True)]
    summary: dict[str, object] = {"gain": round(fmean(by_level), 3)}
    summary["95_over_levels"] = interval_95(by_level, 3)
    if given.seeds > 1:
        summary["95_over_seeds"] = interval_95([fmean(each) for each in gains], 3)
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
