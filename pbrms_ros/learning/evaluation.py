"""Plays a stage's episodes, and scores a policy on levels that training never sees."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from pbrms_ros.learning.curriculum import Stage
from pbrms_ros.learning.envs import TRAINING_SEEDS, Controlled, WorldEnv
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import PolicyInput
from pbrms_ros.specs.documents import Strict
from pbrms_ros.surface.motion import MotionModel
from pbrms_ros.worlds.world import WorldOptions, make_world

FIRST_EVALUATION_SEED = TRAINING_SEEDS[1]
_STEP_NOISE = 1.1  # Equally good climbers break ties differently, and so walk different ways.

Act = Callable[[PolicyInput], int]
Learn = Callable[[PolicyInput, int, PolicyInput, bool], None]


class Played(NamedTuple):
    success: bool
    steps: int
    stalls: int


class Score(Strict):
    success: float
    mean_steps: float
    stalls: int

    def replaces(self, best: "Score") -> bool:
        """By success, then stalls, then steps. Where they are level, the later weights win."""
        ours, theirs = (self.success, -self.stalls), (best.success, -best.stalls)
        return ours > theirs or (
            ours == theirs and self.mean_steps <= _STEP_NOISE * best.mean_steps
        )


class Course:
    """A stage's worlds, ready to play."""

    def __init__(self, stage: Stage, mission: Mission, world: WorldOptions) -> None:
        """It starts on a surface that needs no model."""
        self.stage = stage
        narrowed = stage.narrow(mission)
        if mission.surface.kind == "learned":
            narrowed = narrowed.with_surface("guided")
        worlds = map(make_world, stage.options(world))
        self.envs = [Controlled(WorldEnv(each, narrowed)) for each in worlds]
        for env in self.envs:  # A world that the mission cannot read is refused now.
            env.reset(seed=FIRST_EVALUATION_SEED)

    def use(self, motion: MotionModel) -> None:
        self.envs = [Controlled(env.base, motion) for env in self.envs]

    def play(self, turn: int, seed: int, act: Act, learn: Learn | None = None) -> Played:
        env = self.envs[turn % len(self.envs)]
        env.reset(seed=seed)
        while True:
            given, code = env.given, act(env.given)
            _, _, terminated, truncated, _ = env.step(env.base.codes.index(code))
            if learn:
                learn(given, code, env.given, terminated)
            reached = given.primitive == self.stage.goal and bool(env.given.completed)
            if reached or terminated or truncated:
                success = reached if self.stage.goal else env.base.outcome.success
                return Played(success, env.given.step, env.controller.progress.stalls)

    def score(self, act: Act) -> Score:
        turns = range(self.stage.episodes)
        played = [self.play(turn, FIRST_EVALUATION_SEED + turn, act) for turn in turns]
        return Score(
            success=round(fmean(each.success for each in played), 4),
            mean_steps=round(fmean(each.steps for each in played), 1),
            stalls=sum(each.stalls for each in played),
        )
