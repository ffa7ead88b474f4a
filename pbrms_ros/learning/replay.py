"""A replay buffer that can be saved, and that varies what it hands out."""

import math
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples

from pbrms_ros.learning.mirroring import Mirroring
from pbrms_ros.learning.variation import Variation
from pbrms_ros.policies.tensor_files import Arrays

_STORED = ("observations", "next_observations", "actions", "rewards", "dones")


class VariedReplay(ReplayBuffer):
    def __init__(
        self,
        *args: Any,
        variation: Variation | Mirroring,
        crop_shape: tuple[int, ...],
        **kwargs: Any,
    ) -> None:
        """An input starts with values of `crop_shape`, and only those are varied."""
        super().__init__(*args, **kwargs)
        self.variation = variation
        self.rng = np.random.default_rng(0)
        self._crop_shape = crop_shape

    def sample(self, batch_size: int, env: object = None) -> ReplayBufferSamples:
        rows = self.rng.integers(self.size(), size=batch_size)
        # Only the next input's value counts, which no variation would change.
        inputs = self.observations[rows, 0]
        crop_values = inputs.reshape(batch_size, -1)[:, : math.prod(self._crop_shape)]
        crops = crop_values.reshape(batch_size, *self._crop_shape)
        crops, actions = self.variation.vary(crops, self.actions[rows, 0, 0], self.rng)
        crop_values[:] = crops.reshape(batch_size, -1)
        after = self.next_observations[rows, 0]
        batch = inputs, actions[:, None], after, self.dones[rows], self.rewards[rows]
        return ReplayBufferSamples(*(torch.from_numpy(part).to(self.device) for part in batch))

    def state(self) -> Arrays:
        stored = {name: getattr(self, name)[: self.size()] for name in _STORED}
        return stored | {"position": np.array([self.pos])}

    def restore(self, state: Arrays) -> None:
        for name in _STORED:
            getattr(self, name)[: len(state[name])] = state[name]
        self.pos, self.full = state["position"].item(), len(state["dones"]) == self.buffer_size
