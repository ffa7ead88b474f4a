"""Office World: how near to the fewest steps pbrms comes, and how soon, beside CRM.

python benchmarks/office.py              # all three parts
python benchmarks/office.py paths        # the steps of trained DQNs, over all starts
python benchmarks/office.py pbrms crm    # the world's steps of training until 1.05 times the fewest
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from office_crm import (
    CHECK_EVERY_STEPS,
    LOST,
    MAX_STEPS,
    WON,
    Problem,
    Settings,
    steps_to_pass,
    tune,
)
from scipy import stats

from pbrms_ros import Agent
from pbrms_ros.episodes import Episode, play
from pbrms_ros.learning.curriculum import load_curriculum
from pbrms_ros.learning.envs import TRAINING_SEEDS
from pbrms_ros.learning.evaluation import Course
from pbrms_ros.learning.job import plan
from pbrms_ros.learning.learner import Learner, describe
from pbrms_ros.learning.runs import open_run
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import PolicyInput
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.loading import Policy, load_policy
from pbrms_ros.worlds.office import Office
from pbrms_ros.worlds.world import WorldOptions

TASKS = ("office-coffee", "office-mail", "office", "office-patrol")
SEEDS = (11, 12, 13, 14, 15)  # Of training. No setting was chosen on them.
GOOD_ENOUGH = 1.05


class Task:
    """A task, with the fewest steps from each start by breadth-first search on the simulator."""

    def __init__(self, name: str) -> None:
        self.options = WorldOptions(task=name)
        self.mission = load_mission(name)
        self.world = Office(WorldOptions(task=name, max_steps=100))
        layout = self.world.env.layout
        next_cell, next_state = tabulate(self.world)
        starts = [row * layout.width + column for row, column in layout.starts]
        graph = nx.DiGraph()
        for state, cell, action in np.ndindex(*next_state.shape, 4):
            after = next_cell.item(cell, action)
            then = next_state.item(state, after)
            graph.add_edge((state, cell), WON if then == WON else (then, after))
        distances = nx.shortest_path_length(graph, target=WON)
        self.fewest = [distances[0, start] for start in starts]
        self._spare_steps = (GOOD_ENOUGH - 1) * sum(self.fewest)
        most_steps = GOOD_ENOUGH * sum(self.fewest)
        self.problem = Problem(next_cell, next_state, np.array(starts), most_steps)

    def episodes(self, policy: Policy) -> list[Episode]:
        agent = Agent(self.mission, policy)
        return [play(agent, self.world, seed) for seed in range(len(self.fewest))]

    def policy_passes(self, policy: Policy) -> bool:
        """It must succeed from every start, and take few enough steps in all."""
        agent = Agent(self.mission, policy)
        wasted = 0
        for seed, fewest in enumerate(self.fewest):
            episode = play(agent, self.world, seed)
            wasted += episode.steps - fewest
            if not episode.success or wasted > self._spare_steps:
                return False
        return True


def tabulate(world: Office) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The two tables of a Problem."""
    layout = world.env.layout
    cells = list(layout.symbols)
    states = list(world.judge.transitions)

    def after(state: str, cell: int) -> int:
        taken = world.judge.step(state, world.env.label(cell, 0, cell, None))
        return WON if taken.succeeds else LOST if taken.ends else states.index(taken.target)

    next_cell = [[cells.index(layout.move(cell, way)) for way in range(4)] for cell in cells]
    next_state = [[after(state, cell) for cell in range(len(cells))] for state in states]
    return np.array(next_cell), np.array(next_state)


def interval(values: Sequence[float]) -> dict[str, float]:
    """The mean, and half the width of its 95% interval by Student's t."""
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return {"mean": round(fmean(values), 4), "±": round(float(half), 4)}


def trained(seed: int) -> Policy:
    """As by `pbrms train --world office --seed SEED`."""
    job = plan(WorldOptions(world="office"), None, None, seed)
    with tempfile.TemporaryDirectory() as folder:
        with open_run(Path(folder), job, "benchmark", resume=False, overwrite=False) as trainer:
            for _ in trainer.run():
                pass
        return load_policy(job.load_mission(), folder)


def paths(tasks: dict[str, Task]) -> None:
    policies = [trained(seed) for seed in SEEDS]
    for name, task in tasks.items():
        runs = [task.episodes(policy) for policy in policies]
        every = [episode for run in runs for episode in run]
        figures = {
            "fewest": round(fmean(task.fewest), 2),
            "ratio": interval([sum(it.steps for it in run) / sum(task.fewest) for run in runs]),
            "standard_start": [[run[0].steps for run in runs], task.fewest[0]],
            "successes": [sum(it.success for it in every), len(every)],
            "plants_touched": sum(it.figures["plants_touched"] for it in every),
        }
        show("paths", name, figures)


def pbrms_steps_to_pass(task: Task, seed: int) -> int:
    """Trains from nothing on this task alone, with the shipped curriculum's settings."""
    curriculum = load_curriculum(None, task.mission, task.options)
    stage = curriculum.stages[0]
    manifest = describe(task.mission, curriculum.dqn, seed, "benchmark")
    learner = Learner(task.mission, manifest, curriculum.dqn)
    learner.tune(curriculum.dqn.learning_rate, stage.mix_tiles)
    course = Course(stage, task.mission, task.options)
    passed_at: list[int] = []

    def learn(given: PolicyInput, action: int, then: PolicyInput, terminated: bool) -> None:
        if passed_at:
            return
        learner.learn(given, action, then, terminated)
        is_due = learner.steps % CHECK_EVERY_STEPS == 0
        if is_due and task.policy_passes(DqnPolicy(manifest, learner.weights(), task.mission)):
            passed_at.append(learner.steps)

    while not passed_at and learner.steps < MAX_STEPS:
        course.play(0, int(learner.rng.integers(*TRAINING_SEEDS)), learner.explore, learn)
    return learner.steps


def pbrms(tasks: dict[str, Task]) -> None:
    for name, task in tasks.items():
        steps = [pbrms_steps_to_pass(task, seed) for seed in SEEDS]
        show("pbrms", name, interval(steps) | {"each": steps})


def crm(tasks: dict[str, Task]) -> None:
    for name, task in tasks.items():
        learners = {
            "crm as published": Settings(),
            "crm tuned": tune(task.problem, replays=0),
            "crm tuned, with replay": tune(task.problem, replays=4),
        }
        for part, settings in learners.items():
            steps = [steps_to_pass(task.problem, settings, seed, MAX_STEPS) for seed in SEEDS]
            show(part, name, interval(steps) | {"each": steps, "settings": settings._asdict()})


def show(part: str, task: str, figures: dict) -> None:
    print(json.dumps({"part": part, "task": task} | figures, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    parts = {"paths": paths, "pbrms": pbrms, "crm": crm}
    all_tasks = {name: Task(name) for name in TASKS}
    for chosen in sys.argv[1:] or parts:
        parts[chosen](all_tasks)
