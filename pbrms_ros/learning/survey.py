"""The first part of a training: walks about, to learn how the world moves."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice

import numpy as np

from pbrms_ros.learning.envs import TRAINING_SEEDS, Controlled, WorldEnv
from pbrms_ros.learning.job import Job
from pbrms_ros.learning.motion_fit import Evidence, Sample
from pbrms_ros.policies.greedy import GreedyPolicy
from pbrms_ros.specs.documents import changed
from pbrms_ros.surface.motion import REACH_CELLS, MotionModel

MAX_STEPS = 10_000
SHARE_OF_BUDGET = 0.2  # Of the curriculum's steps, if that is less.
PROBE_SHARE = 0.2  # Of the survey. It stops there if the world has done as its vocabulary says.
RANDOM_SHARE = 0.5  # Of its actions. The others climb the guided surface, to get everywhere.


def survey(job: Job, envs: Sequence[Controlled], insist: bool) -> MotionModel | None:
    """None if the mission has chosen a surface without a model. Also if the world needs none,
    unless the mission or the caller insists."""
    mission, settings = job.load_mission(), job.curriculum.motion
    if not mission.surface.may_be_learned or mission.vocabulary.drives:
        return None
    budget = sum(stage.steps for stage in job.curriculum.stages)
    steps = settings.steps or min(MAX_STEPS, math.ceil(SHARE_OF_BUDGET * budget))
    probe_steps = math.ceil(PROBE_SHARE * steps)
    walk = _walk(envs, job.seed, episode_steps=math.ceil(probe_steps / len(envs)))
    taken = list(islice(walk, probe_steps))
    is_wanted = insist or mission.surface.kind == "learned"
    if not (is_wanted or Evidence([*filter(None, taken)], mission.vocabulary).surprises()):
        return None
    taken += islice(walk, steps - probe_steps)
    model = Evidence([*filter(None, taken)], mission.vocabulary).model(settings.failure_steps)
    time_limit, idle_steps = _time_limit(envs[-1].base, job.seed, steps)
    return changed(model, {"time_limit": time_limit, "steps": steps + idle_steps})


def _time_limit(env: WorldEnv, seed: int, budget: int) -> tuple[int | None, int]:
    """Idles, by repeating one action, until two episodes have run out of time. Returns the step at
    which both did, and the steps that this took."""
    rng = np.random.default_rng([seed, 1])
    cut_at: list[int] = []
    spent = 0
    for action in cycle(range(len(env.codes))):
        env.reset(seed=int(rng.integers(*TRAINING_SEEDS)))
        while not env.outcome.ended and spent < budget:
            env.step(action)
            spent += 1
        if env.outcome.truncated and not env.outcome.terminal:
            cut_at.append(env.seen.step)
        if len(cut_at) == 2 or spent == budget:
            break
    agree = len(cut_at) == 2 and cut_at[0] == cut_at[1]
    return (cut_at[0] if agree else None), spent


def _walk(envs: Sequence[Controlled], seed: int, episode_steps: int) -> Iterator[Sample | None]:
    rng = np.random.default_rng(seed)
    for episode in count():
        env = envs[episode % len(envs)]
        mission = env.base.mission
        climber = GreedyPolicy(mission)
        env.reset(seed=int(rng.integers(*TRAINING_SEEDS)))
        for _ in range(episode_steps):
            if rng.random() < RANDOM_SHARE:
                names = mission.primitives[env.given.primitive]
                action = mission.vocabulary.actions[names[rng.integers(len(names))]].code
            else:
                action = climber.act(env.given)
            yield _step(env, action)
            if env.base.outcome.ended:
                break


def _step(env: Controlled, action: int) -> Sample | None:
    """It reads the agent's own map and pose, and the world's verdict. A leap gives no sample."""
    grid, before = env.surface.grid, env.base.seen
    tile = grid.tiles.item(grid.at(before.position))
    env.step(env.base.codes.index(action))
    after, outcome = env.base.seen, env.base.outcome
    offset = after.position[0] - before.position[0], after.position[1] - before.position[1]
    if max(map(abs, offset)) > REACH_CELLS:
        return None
    row, column = grid.at(before.position)
    patch = np.s_[
        row - REACH_CELLS : row + REACH_CELLS + 1, column - REACH_CELLS : column + REACH_CELLS + 1
    ]
    heading = before.heading or 0
    return Sample(
        tile=tile,
        action=action,
        heading=heading,
        tiles=grid.tiles[patch].copy(),
        walls=grid.walls[patch].copy(),
        offset=offset,
        turn=((after.heading or 0) - heading) % 4,
        failed=outcome.terminal and not outcome.success,
    )
