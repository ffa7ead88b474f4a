"""A replay buffer that varies what it hands out, so that one transition teaches many."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples

from pbrms_ros.learning.tensor_files import Arrays
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import CHANNELS, TILE, UNKNOWN
from pbrms_ros.specs.vocabulary import COMPASS

Symmetry = tuple[NDArray[np.intp], list[int]]

_STORED = ("observations", "next_observations", "actions", "rewards", "dones")
_MIRRORED = {"left": "right", "right": "left", "turn_left": "turn_right", "turn_right": "turn_left"}
_CLOCKWISE = dict(zip(COMPASS, COMPASS[1:] + COMPASS[:1], strict=True))


def symmetries(motions: Sequence[str | None], size: int) -> list[Symmetry]:
    """The turns and mirror images of a crop that the actions can follow, the identity first.

    Each says where the flattened crop's values come from, and which action each action becomes.
    A crop that has the agent's heading up can be mirrored, but not turned.
    """
    turnable = any(motions) and all(motion in (None, *COMPASS) for motion in motions)
    found = []
    for mirrored in (False, True):
        cells = np.arange(CHANNELS * size * size).reshape(CHANNELS, size, size)
        moved = list(motions)
        if mirrored:
            cells, moved = cells[..., ::-1], [_MIRRORED.get(each or "", each) for each in moved]
        for _ in range(4 if turnable else 1):
            if set(moved) == set(motions):
                images = [i if m == motions[i] else motions.index(m) for i, m in enumerate(moved)]
                found.append((cells.ravel(), images))
            cells = np.rot90(cells, -1, axes=(1, 2))
            moved = [_CLOCKWISE.get(each or "", each) for each in moved]
    return found


def irrelevant_tiles(mission: Mission, primitives: Collection[str]) -> list[int]:
    """The codes of the tiles that these primitives neither target, open, nor end an episode on."""
    targets = {state.target for state in mission.states.values() if state.primitive in primitives}
    return [
        tile.code
        for name, tile in mission.vocabulary.tiles.items()
        if name not in targets and not tile.opened_by and not tile.ends
    ]


class VariedReplay(ReplayBuffer):
    def __init__(
        self, *args: Any, symmetries: Sequence[Symmetry], irrelevant: Sequence[int], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.rng = np.random.default_rng(0)
        self.mix_tiles = 0.0  # The share of irrelevant tiles that show another irrelevant code.
        self._cells, self._images = (np.array(part) for part in zip(*symmetries, strict=True))
        self._codes = (np.array(irrelevant) / UNKNOWN).astype(np.float32)
        self._irrelevant = np.isin(np.arange(UNKNOWN + 1), irrelevant)

    def sample(self, batch_size: int, env: object = None) -> ReplayBufferSamples:
        rows = self.rng.integers(self.size(), size=batch_size)
        symmetry = self.rng.integers(len(self._cells))
        # A crop and its image have the same value, so the next crop needs no turning.
        crops = self.observations[rows].reshape(batch_size, -1).take(self._cells[symmetry], 1)
        crops = crops.reshape(batch_size, *self.obs_shape)
        if self.mix_tiles and self._codes.size:
            self._mix(crops[:, TILE])
        actions = self._images[symmetry][self.actions[rows, 0]]
        batch = (
            crops,
            actions,
            self.next_observations[rows, 0],
            self.dones[rows],
            self.rewards[rows],
        )
        return ReplayBufferSamples(*(torch.from_numpy(part).to(self.device) for part in batch))

    def state(self) -> Arrays:
        stored = {name: getattr(self, name)[: self.size()] for name in _STORED}
        return stored | {"position": np.array([self.pos])}

    def restore(self, state: Arrays) -> None:
        for name in _STORED:
            getattr(self, name)[: len(state[name])] = state[name]
        self.pos, self.full = state["position"].item(), len(state["dones"]) == self.buffer_size

    def _mix(self, tiles: NDArray[np.float32]) -> None:
        swapped = self.rng.random(tiles.shape, np.float32) < self.mix_tiles
        swapped &= self._irrelevant[(tiles * UNKNOWN + 0.5).astype(np.uint8)]
        tiles[swapped] = self._codes[self.rng.integers(self._codes.size, size=swapped.sum())]
