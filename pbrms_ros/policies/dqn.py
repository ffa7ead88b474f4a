"""Acts with trained DQNs. This needs neither torch nor Stable-Baselines3."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import PolicyInput
from pbrms_ros.policies.network import QNetwork, network_inputs
from pbrms_ros.policies.tensor_files import Arrays, under
from pbrms_ros.policies.weights import MANIFEST, WEIGHTS, Manifest, load_weights

REMEMBERED = 4096  # Inputs per primitive; 1 MB at the default size.


class DqnPolicy:
    def __init__(self, manifest: Manifest, arrays: Arrays, mission: Mission) -> None:
        self.manifest = manifest
        self.motion = manifest.motion
        self._sight = network_inputs(mission, manifest.sight).ravel()
        self._only_actions = mission.only_actions
        # Open floor and corridors give the same input again and again, and so the same answer.
        self._choosers = {
            primitive: lru_cache(REMEMBERED)(
                _Chooser(manifest, arrays, primitive, self._sight.size)
            )
            for primitive in mission.choosing_primitives
        }

    @classmethod
    def load(cls, folder: Path, mission: Mission) -> "DqnPolicy":
        manifest, arrays = load_weights(folder, mission)
        try:
            return cls(manifest, arrays, mission)
        except ValueError as error:
            raise InputError(f"{folder / WEIGHTS}: does not match {MANIFEST}: {error}") from None

    def act(self, given: PolicyInput) -> int:
        if given.primitive in self._only_actions:
            return self._only_actions[given.primitive]
        return self._choosers[given.primitive](given.crop.take(self._sight).tobytes())


class _Chooser:
    """From the bytes of an input to the code of the action with the highest value."""

    def __init__(self, manifest: Manifest, arrays: Arrays, primitive: str, inputs: int) -> None:
        name, actions = manifest.network(primitive)
        self._task_flags = manifest.task_flags(primitive).tobytes()
        inputs += manifest.task_flags(primitive).size
        try:
            self._network = QNetwork(under(name, arrays), [inputs, *manifest.hidden, len(actions)])
        except ValueError as error:
            raise ValueError(f"{name}/{error}") from None
        self._codes = [manifest.actions[action] for action in actions]

    def __call__(self, values: bytes) -> int:
        inputs = np.frombuffer(values + self._task_flags, np.float32)
        return self._codes[self._network(inputs).argmax()]
