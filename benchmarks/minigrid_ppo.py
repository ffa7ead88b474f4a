"""Stable-Baselines3's PPO on MiniGrid levels, trained for a given CPU time on each.

    python benchmarks/minigrid_ppo.py --seconds 30 [--episodes 200] [LEVEL ...]

PPO gets the same forward view as the PBRMS agent, the level's own reward, and the small
convolutional network of MiniGrid's training guide. It is scored on seeds from 0, sampling its
actions, since a memoryless policy that always takes its best one walks in circles.
"""

import argparse
import json
import time
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from minigrid.wrappers import ImgObsWrapper
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

LEVELS = [f"MiniGrid-{n}-v0" for n in ("DoorKey-16x16", "MultiRoom-N6", "LavaCrossingS11N5")]
FIRST_TRAINING_SEED = 1_000_000_000
ENVS, ROLLOUT, FEATURES = 8, 128, 128


class ViewExtractor(BaseFeaturesExtractor):
    def __init__(self, space: gym.spaces.Box) -> None:
        super().__init__(space, FEATURES)
        channels, side, _ = space.shape
        self.layers = nn.Sequential(
            *(nn.Conv2d(channels, 16, 2), nn.ReLU()),
            *(nn.Conv2d(16, 32, 2), nn.ReLU()),
            *(nn.Conv2d(32, 64, 2), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(64 * (side - 3) ** 2, FEATURES), nn.ReLU()),
        )

    def forward(self, views: torch.Tensor) -> torch.Tensor:
        return self.layers(views)


def make(level: str) -> gym.Env[Any, Any]:
    return ImgObsWrapper(gym.make(level, disable_env_checker=True))


def train(level: str, seconds: float) -> PPO:
    model = PPO(
        "CnnPolicy",
        make_vec_env(lambda: make(level), ENVS),
        n_steps=ROLLOUT,
        batch_size=256,
        n_epochs=4,
        ent_coef=0.01,
        policy_kwargs={"features_extractor_class": ViewExtractor, "normalize_images": False},
        seed=FIRST_TRAINING_SEED,
        device="cpu",
    )
    model.set_logger(Logger(None, []))  # Its own leaves a folder behind for each call.
    end = time.process_time() + seconds
    while time.process_time() < end:
        model.learn(ENVS * ROLLOUT, reset_num_timesteps=False)
    return model


def success(model: PPO, level: str, episodes: int) -> float:
    """Plays all the episodes side by side, so that the network is called once per step."""
    envs = [make(level) for _ in range(episodes)]
    views = {env: env.reset(seed=seed)[0] for seed, env in enumerate(envs)}
    wins = 0
    while views:
        actions, _ = model.predict(np.stack(list(views.values())))
        for env, action in zip(list(views), actions, strict=True):
            views[env], reward, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                wins += float(reward) > 0
                del views[env]
    return wins / episodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*", default=LEVELS)
    parser.add_argument("--seconds", type=float, default=30, help="CPU time per level")
    parser.add_argument("--episodes", type=int, default=200)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for level in options.levels:
        model = train(level, options.seconds)
        result = {"level": level, "training_steps": model.num_timesteps}
        print(json.dumps(result | {"success": success(model, level, options.episodes)}), flush=True)


if __name__ == "__main__":
    main()
