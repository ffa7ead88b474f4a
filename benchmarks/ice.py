"""Trains on the ice from nothing, and tests each training on unseen levels.

    python benchmarks/ice.py --out runs/ice [--slips config/ice/windy.yaml ...]

Beside the DQNs it plays the greedy script on the same learned surface and on the guided one. The
limit is the success of the best policy there is, from the world's true slips and time limit.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from pbrms_ros.agent import Agent
from pbrms_ros.episodes import play
from pbrms_ros.learning.job import Job, plan
from pbrms_ros.learning.runs import open_run
from pbrms_ros.messages import HEADINGS
from pbrms_ros.plans.intervals import interval_95
from pbrms_ros.policies.greedy import GreedyPolicy
from pbrms_ros.policies.loading import Policy, load_policy
from pbrms_ros.worlds.ice import GOAL, ICE, LAVA, Ice
from pbrms_ros.worlds.room import WALL
from pbrms_ros.worlds.world import WorldOptions

FIRST_SEED = 600_000


def best_chance(world: Ice, seed: int) -> float:
    """Dynamic programming over the steps that are left."""
    world.reset(seed)
    tiles = world.tiles.ravel()
    width = world.tiles.shape[1]
    cells = np.arange(tiles.size)
    is_still = np.isin(tiles, (WALL, LAVA, GOAL))
    onward = []
    for down, right in HEADINGS:
        ahead = (cells + down * width + right) % tiles.size
        onward.append(np.where(is_still | (tiles[ahead] == WALL), cells, ahead))
    landings = []
    for action in range(len(HEADINGS)):
        for _, headings in world.settings.courses(action):
            landed = cells
            for heading in headings:
                landed = onward[heading][landed]
            landings.append(np.where(tiles == ICE, landed, onward[action]))
    by_action = np.reshape(landings, (len(HEADINGS), -1, tiles.size))
    chances = np.array([chance for chance, _ in world.settings.courses(0)])
    success = (tiles == GOAL).astype(float)
    for _ in range(world.time_limit):
        success = (chances @ success[by_action]).max(axis=0)
    return float(success[world.position[0] * width + world.position[1]])


def score(job: Job, policy: Policy, levels: range) -> float:
    agent = Agent(job.load_mission(), policy)
    world = Ice(job.world)
    return fmean(play(agent, world, level).success for level in levels)


def trial(job: Job, folder: Path, levels: range) -> dict[str, float]:
    """A finished one is read from its folder."""
    file = folder / "result.json"
    if not file.exists():
        began = time.process_time()
        with open_run(folder, job, "benchmarks/ice.py", overwrite=True) as trainer:
            list(trainer.run())
        result = {"cpu_seconds": time.process_time() - began}
        for kind in ("dqn", "greedy"):
            result[kind] = score(job, load_policy(job.load_mission(), folder, kind), levels)
        file.write_text(json.dumps(result))
    return dict(json.loads(file.read_text()))


def measure(slips: Path | None, given: argparse.Namespace) -> dict[str, Any]:
    """Each training has test levels of its own, so that the intervals allow for both."""
    options = WorldOptions(world="ice", world_config=slips)
    name = slips.stem if slips else "default"
    trials = []
    for seed in range(given.seeds):
        job = plan(options, None, given.curriculum, seed)
        levels = range(FIRST_SEED + seed * given.levels, FIRST_SEED + (seed + 1) * given.levels)
        trials.append(trial(job, given.out / name / f"seed-{seed}", levels))
    row: dict[str, Any] = {"slips": name}
    for key in trials[0]:
        values = [each[key] for each in trials]
        row[key] = round(fmean(values), 3)
        if len(values) > 1:
            row[f"{key}_95"] = interval_95(values, 3)
    levels = range(FIRST_SEED, levels.stop)
    row["greedy_on_guided"] = round(score(job, GreedyPolicy(job.load_mission()), levels), 3)
    world = Ice(options)
    return row | {"limit": round(fmean(best_chance(world, level) for level in levels), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--slips", type=Path, nargs="*", default=[None], help="world_config files")
    parser.add_argument("--curriculum")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--levels", type=int, default=200, help="for each training seed")
    given = parser.parse_args()
    for slips in given.slips:
        print(json.dumps(measure(slips, given)), flush=True)


if __name__ == "__main__":
    main()
