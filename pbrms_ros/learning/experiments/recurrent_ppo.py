"""The paper's baseline: LSTM-PPO on the History wrapper, with no controller and no surface."""

import numpy as np
import torch
from gymnasium.wrappers import FlattenObservation
from sb3_contrib import RecurrentPPO
from stable_baselines3.common.logger import Logger

from pbrms_ros.episodes import Episode
from pbrms_ros.learning.envs import TRAINING_SEEDS, History, WorldEnv
from pbrms_ros.learning.experiments.variants import least_steps
from pbrms_ros.learning.job import Job
from pbrms_ros.learning.task_agent import CropExtractor
from pbrms_ros.worlds.world import make_world


class RecurrentBaseline:
    """It learns from the world's own reward, which the gridworld pays for each subtask."""

    def __init__(self, job: Job) -> None:
        torch.set_num_threads(1)
        self._job, hidden = job, job.curriculum.dqn.hidden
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

    def train(self) -> int:
        """Returns the steps taken."""
        return self._model.learn(least_steps(self._job.curriculum)).num_timesteps

    def play(self, seed: int) -> Episode:
        """It samples its actions, as in training."""
        base, memory = self._base, None
        obs, _ = self._env.reset(seed=seed)
        while not (outcome := base.outcome).ended:
            action, memory = self._model.predict(np.asarray(obs), memory)
            obs, *_ = self._env.step(int(action))
        ending = outcome.success, outcome.terminated, outcome.rescued, outcome.people
        return Episode(seed, *ending, base.seen.step, expected_left=0, stalls=0)
