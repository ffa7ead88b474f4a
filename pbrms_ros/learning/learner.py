"""Algorithm 2: several DQNs, of which the controller's context picks one each step."""

from collections.abc import Sequence
from importlib.metadata import version

import numpy as np
import psutil
import torch

from pbrms_ros import __version__
from pbrms_ros.errors import InputError
from pbrms_ros.learning.curriculum import DqnSettings
from pbrms_ros.learning.task_agent import TaskAgent, TaskFlags
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import PolicyInput
from pbrms_ros.policies.network import network_inputs
from pbrms_ros.policies.tensor_files import FORMAT, Arrays, nest, under
from pbrms_ros.policies.weights import Manifest
from pbrms_ros.surface.motion import MotionModel

_LIBRARIES = ("torch", "stable-baselines3", "gymnasium", "numpy", "safetensors")


def describe(
    mission: Mission,
    settings: DqnSettings,
    seed: int,
    command: str,
    motion: MotionModel | None = None,
) -> Manifest:
    used = {name for names in mission.primitives.values() for name in names}
    return Manifest(
        format=FORMAT,  # type: ignore[arg-type]
        mission=mission.name,
        seed=seed,
        command=command,
        versions={"pbrms": __version__} | {name: version(name) for name in _LIBRARIES},
        surface=mission.with_surface("learned").surface if motion else mission.surface,
        motion=motion,
        hidden=settings.hidden,
        sight=settings.sight,
        primitives=mission.primitives,
        actions={n: action.code for n, action in mission.vocabulary.actions.items() if n in used},
        single_dqn=settings.single_dqn,
        task_input=settings.task_input,
    )


class Learner:
    """Learns from transitions, wherever they come from: a wrapper, or a live graph."""

    def __init__(
        self, mission: Mission, manifest: Manifest, settings: DqnSettings, device: str = "cpu"
    ) -> None:
        self.settings = settings
        served: dict[tuple[str, tuple[str, ...]], TaskFlags] = {}
        for primitive in mission.choosing_primitives:
            flags = served.setdefault(manifest.network(primitive), {})
            flags[primitive] = manifest.task_flags(primitive)
        inputs = network_inputs(mission, settings.sight).size
        _check_memory(len(served), settings.buffer_size, inputs)
        _check_device(device)
        torch.manual_seed(manifest.seed)
        self.agents = {
            name: TaskAgent(mission, primitives, actions, settings, device)
            for (name, actions), primitives in served.items()
        }
        self._by_primitive = {
            primitive: self.agents[manifest.network(primitive)[0]]
            for primitive in mission.choosing_primitives
        }
        self._only_actions = mission.only_actions
        self.reseed([manifest.seed])

    @property
    def steps(self) -> int:
        return sum(agent.steps for agent in self.agents.values())

    def reseed(self, seed: Sequence[int]) -> None:
        self.rng = np.random.default_rng(seed)
        for agent in self.agents.values():
            agent.replay.rng = self.rng

    def tune(self, learning_rate: float, mix_tiles: float) -> None:
        for agent in self.agents.values():
            agent.learning_rate, agent.replay.variation.mix_tiles = learning_rate, mix_tiles

    def explore(self, given: PolicyInput, at_least: float = 0.0) -> int:
        """Lines 11 to 13, with an epsilon of `at_least`. Returns an action code."""
        if given.primitive in self._only_actions:
            return self._only_actions[given.primitive]
        agent = self._by_primitive[given.primitive]
        if self.rng.random() < max(agent.epsilon, at_least):
            return agent.codes[self.rng.integers(len(agent.codes))]
        return agent.best(given)

    def learn(self, given: PolicyInput, code: int, then: PolicyInput, terminated: bool) -> None:
        """Lines 15 to 26. An action that the primitive does not have teaches it nothing."""
        agent = self._by_primitive.get(given.primitive)
        if agent is None or code not in agent.codes:
            return
        agent.remember(given, code, then, terminated)
        if self.steps % self.settings.update_every == 0:
            for each in self.agents.values():
                each.update()

    def weights(self) -> Arrays:
        return _join({name: agent.weights() for name, agent in self.agents.items()})

    def adopt(self, weights: Arrays) -> None:
        for name, agent in self.agents.items():
            agent.adopt(under(name, weights))

    def state(self) -> Arrays:
        return _join({name: agent.state() for name, agent in self.agents.items()})

    def restore(self, state: Arrays) -> None:
        for name, agent in self.agents.items():
            agent.restore(under(name, state))


def _join(parts: dict[str, Arrays]) -> Arrays:
    return {key: array for name in parts for key, array in nest(name, parts[name]).items()}


def _check_memory(networks: int, transitions: int, inputs: int) -> None:
    replay = networks * transitions * (2 * 4 * inputs + 20)
    needed, available = 3 * replay, psutil.virtual_memory().available  # Saving copies it twice.
    if needed > available:
        raise InputError(
            f"dqn.buffer_size: {networks} replay buffers of {transitions:,} transitions need "
            f"{needed / 1e9:.1f} GB with their checkpoint, and {available / 1e9:.1f} GB are free"
        )


def _check_device(device: str) -> None:
    """Stable-Baselines3 would fall back to the CPU without a word."""
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if device not in usable and f"{device}:0" not in usable:
        raise InputError(f"device: torch has no {device!r} here; it has {', '.join(usable)}")
