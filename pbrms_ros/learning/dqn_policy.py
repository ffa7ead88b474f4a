"""Acts with trained DQNs. This needs torch, but not Stable-Baselines3."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from pbrms_ros.errors import InputError
from pbrms_ros.learning.network import in_sight, q_network
from pbrms_ros.learning.tensor_files import Arrays, under
from pbrms_ros.learning.weights import MANIFEST, WEIGHTS, Manifest, load_weights
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import PolicyInput

REMEMBERED = 4096  # Inputs per primitive; 1 MB at the default size.


class DqnPolicy:
    def __init__(self, manifest: Manifest, arrays: Arrays, mission: Mission) -> None:
        self.manifest = manifest
        self._sight = in_sight(manifest.surface.crop, manifest.sight).ravel()
        # Open floor and corridors give the same input again and again, and so the same answer.
        self._choosers = {
            primitive: lru_cache(REMEMBERED)(
                _Chooser(manifest, arrays, primitive, self._sight.size)
            )
            for primitive in mission.primitives
        }

    @classmethod
    def load(cls, folder: Path, mission: Mission) -> "DqnPolicy":
        manifest, arrays = load_weights(folder, mission)
        try:
            return cls(manifest, arrays, mission)
        except RuntimeError as error:
            cause = str(error).splitlines()[-1].strip()
            raise InputError(f"{folder / WEIGHTS}: does not match {MANIFEST}: {cause}") from None

    def act(self, given: PolicyInput) -> int:
        return self._choosers[given.primitive](given.crop.take(self._sight).tobytes())


class _Chooser:
    """From the bytes of an input to the code of the action with the highest value."""

    def __init__(self, manifest: Manifest, arrays: Arrays, primitive: str, inputs: int) -> None:
        name, actions = manifest.network(primitive)
        with torch.random.fork_rng(devices=[]):  # Layers draw first weights; the user's seed stays.
            self._network = q_network(inputs, manifest.hidden, len(actions)).float()
        state = {key: torch.tensor(array) for key, array in under(name, arrays).items()}
        self._network.load_state_dict(state)
        self._network.requires_grad_(False)
        self._codes = [manifest.actions[action] for action in actions]
        self(bytes(4 * inputs))  # torch's first call is slow, and should not fall in an episode.

    def __call__(self, values: bytes) -> int:
        flat = torch.from_numpy(np.frombuffer(bytearray(values), np.float32)[None])
        return self._codes[self._network.forward(flat).numpy().argmax()]
