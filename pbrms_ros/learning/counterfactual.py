"""Counterfactual experience (CRM) for Stable-Baselines3's DQN, SAC, TD3 and DDPG."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.buffers import ReplayBuffer

from pbrms_ros.errors import InputError
from pbrms_ros.learning.machine_env import COUNTERFACTUALS


class CounterfactualBuffer(ReplayBuffer):
    """Stores each step of a `RewardMachineEnv` once for every state of its machine.

    Pass it as `replay_buffer_class`. `buffer_size` counts what is stored, and not the steps.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("optimize_memory_usage"):
            raise InputError(
                "optimize_memory_usage needs each transition to start where the last one ended, "
                "which counterfactual ones do not"
            )
        # One column, since environments in parallel may have machines of different sizes.
        kwargs["n_envs"] = 1
        super().__init__(*args, **kwargs)

    def add(
        self,
        obs: NDArray[Any],
        next_obs: NDArray[Any],
        action: NDArray[Any],
        reward: NDArray[Any],
        done: NDArray[Any],
        infos: list[dict[str, Any]],
    ) -> None:
        for taken, real, info in zip(action, obs, infos, strict=True):
            experiences = info.get(COUNTERFACTUALS, ())
            if not any(np.array_equal(real, each.observation) for each in experiences):
                raise InputError(
                    "CounterfactualBuffer needs a RewardMachineEnv, and no wrapper around that "
                    "which changes its observations"
                )
            # A time limit is no ending here, so that the learner bootstraps past it.
            for before, paid, after, terminated in experiences:
                super().add(before, after, taken, np.array(paid), np.array(terminated), [{}])
