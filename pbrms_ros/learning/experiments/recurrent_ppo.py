"""The paper's baseline: LSTM-PPO on the History wrapper, with no controller and no surface."""

import time
from pathlib import Path

import numpy as np
import torch
from gymnasium.wrappers import FlattenObservation
from sb3_contrib import RecurrentPPO
from stable_baselines3.common.logger import Logger

from pbrms_ros.episodes import Episode
from pbrms_ros.errors import InputError
from pbrms_ros.learning.envs import TRAINING_SEEDS, History, WorldEnv
from pbrms_ros.learning.job import Job
from pbrms_ros.learning.task_agent import CropExtractor, policy_state, restore_policy
from pbrms_ros.policies.tensor_files import read_tensors, write_tensors
from pbrms_ros.policies.unfinished import CHECKPOINT
from pbrms_ros.specs.documents import Strict
from pbrms_ros.worlds.world import make_world

ROUND_STEPS = 4096  # Between checkpoints.


class Spent(Strict):
    """The note of a checkpoint."""

    job: Job
    steps: int = 0
    seconds: float = 0
    cpu_seconds: float = 0


class RecurrentBaseline:
    """It learns from the world's own reward, which the gridworld pays for each subtask."""

    def __init__(self, job: Job, folder: Path) -> None:
        torch.set_num_threads(1)
        self._spent = Spent(job=job)
        self._checkpoint = folder / CHECKPOINT
        hidden = job.curriculum.dqn.hidden
        self._base = WorldEnv(make_world(job.world), job.load_mission(), job.world.window)
        self._env = FlattenObservation(History(self._base))
        self._model = RecurrentPPO(
            "MlpLstmPolicy",
            self._env,
            n_steps=512,
            n_epochs=4,
            ent_coef=0.01,
            policy_kwargs={
                "features_extractor_class": CropExtractor,
                "features_extractor_kwargs": {"hidden": hidden},
                "lstm_hidden_size": hidden[-1],
            },
            seed=TRAINING_SEEDS[0] + job.seed,  # It is also the first level's seed.
            device="cpu",
        )
        self._model.set_logger(Logger(None, []))  # The default leaves a folder in /tmp.
        if self._checkpoint.exists():
            self._resume(job)

    def train(self, steps: float, cpu_seconds: float) -> Spent:
        """Until either is spent, counting what the checkpoint had."""
        while self._spent.steps < steps and self._spent.cpu_seconds < cpu_seconds:
            self._train_round(int(min(ROUND_STEPS, steps - self._spent.steps)))
            arrays = policy_state(self._model.policy)
            write_tensors(self._checkpoint, arrays, self._spent.model_dump_json())
        return self._spent

    def play(self, seed: int) -> Episode:
        """It samples its actions, as in training."""
        base, memory = self._base, None
        obs, _ = self._env.reset(seed=seed)
        while not (outcome := base.outcome).ended:
            action, memory = self._model.predict(np.asarray(obs), memory)
            obs, *_ = self._env.step(int(action))
        ending = outcome.success, outcome.terminated, outcome.rescued, outcome.people
        return Episode(seed, *ending, base.seen.step, expected_left=0, stalls=0)

    def _train_round(self, steps: int) -> None:
        before = self._spent
        wall = time.perf_counter()
        cpu = time.process_time()
        self._model.learn(steps, reset_num_timesteps=False)
        self._spent = Spent(
            job=before.job,
            steps=self._model.num_timesteps,
            seconds=before.seconds + time.perf_counter() - wall,
            cpu_seconds=before.cpu_seconds + time.process_time() - cpu,
        )

    def _resume(self, job: Job) -> None:
        arrays, note = read_tensors(self._checkpoint)
        self._spent = Spent.model_validate_json(note)
        if self._spent.job != job:
            raise InputError(f"{self._checkpoint}: is from other settings; choose another --out")
        restore_policy(self._model.policy, arrays)
        self._model.num_timesteps = self._spent.steps
        # With the first seed again, it would play the same levels again.
        self._model.set_random_seed(TRAINING_SEEDS[0] + job.seed + self._spent.steps)
