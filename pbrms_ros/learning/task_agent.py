"""One primitive's DQN, with its own actions and replay buffer."""

from collections.abc import Sequence

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3 import DQN
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, create_mlp
from torch import nn

from pbrms_ros.learning.curriculum import DqnSettings
from pbrms_ros.learning.mirroring import Mirroring
from pbrms_ros.learning.replay import VariedReplay
from pbrms_ros.learning.variation import Variation
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import PolicyInput
from pbrms_ros.policies.network import network_inputs
from pbrms_ros.policies.tensor_files import Arrays, nest, under

TaskFlags = dict[str, NDArray[np.float32]]  # By primitive: what follows the crop in its inputs.


class CropExtractor(BaseFeaturesExtractor):
    """Takes the layers of the crop's cells that are in sight."""

    def __init__(self, observation_space: spaces.Box, hidden: Sequence[int]) -> None:
        super().__init__(observation_space, hidden[-1])
        self.layers = nn.Sequential(*create_mlp(spaces.flatdim(observation_space), 0, [*hidden]))

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        return self.layers(crops.flatten(1))


class TaskAgent:
    def __init__(
        self,
        mission: Mission,
        primitives: TaskFlags,
        actions: Sequence[str],
        settings: DqnSettings,
        device: str,
    ) -> None:
        words = [mission.vocabulary.actions[name] for name in actions]
        self.settings, self.codes = settings, [word.code for word in words]
        self.steps = self.updates = 0
        self.learning_rate = settings.learning_rate
        self._sight = network_inputs(mission, settings.sight)
        self._task_flags = primitives
        variation = (
            Mirroring(words, settings.symmetries)
            if mission.vocabulary.drives
            else Variation(mission, primitives, words, settings)
        )
        # The controller decides whose turn it is, so this DQN has no environment of its own.
        self.dqn = dqn = DQN(
            "MlpPolicy",
            None,  # type: ignore[arg-type]
            learning_rate=lambda _: self.learning_rate,
            buffer_size=settings.buffer_size,
            gamma=settings.gamma,
            replay_buffer_class=VariedReplay,
            replay_buffer_kwargs={"variation": variation, "crop_shape": self._sight.shape},
            policy_kwargs={
                "features_extractor_class": CropExtractor,
                "features_extractor_kwargs": {"hidden": settings.hidden},
                "net_arch": [],
                "optimizer_class": torch.optim.AdamW,
                "optimizer_kwargs": {"weight_decay": settings.weight_decay, "fused": True},
            },
            device=device,
            _init_setup_model=False,
        )
        example = self._input(np.zeros(mission.input_shape, np.float32), next(iter(primitives)))
        dqn.observation_space = spaces.Box(-1, 1, example.shape, np.float32)
        dqn.action_space, dqn.n_envs = spaces.Discrete(len(words)), 1
        dqn._setup_model()
        dqn.set_logger(Logger(None, []))
        self.replay: VariedReplay = dqn.replay_buffer  # type: ignore[assignment]
        # The DQN's own modules, in the order of `QNetwork`.
        self.network = nn.Sequential(*dqn.q_net.features_extractor.layers, *dqn.q_net.q_net)  # type: ignore[misc]

    @property
    def epsilon(self) -> float:
        """Falls with this primitive's own steps, so that a rare one still explores."""
        start, end = self.settings.epsilon_start, self.settings.epsilon_end
        return end + (start - end) * max(0, 1 - self.steps / self.settings.epsilon_steps)

    @property
    def loss(self) -> float | None:
        return self.dqn.logger.name_to_value.get("train/loss")

    def best(self, given: PolicyInput) -> int:
        inputs = self._input(given.crop, given.primitive).reshape(1, -1)
        with torch.no_grad():
            values = self.network(self.replay.to_torch(inputs, False))
        return self.codes[int(values.argmax())]

    def remember(self, given: PolicyInput, code: int, then: PolicyInput, over: bool) -> None:
        """The primitive's episode ends only when it completes or the world is `over`. If it is
        pre-empted, or time runs out, it bootstraps from its own surface."""
        action, done = np.array(self.codes.index(code)), np.array(then.completed or over)
        before = self._input(given.crop, given.primitive)
        after = self._input(then.bootstrap, given.primitive)
        self.replay.add(before, after, action, np.array(then.reward), done, [{}])
        self.steps += 1

    def update(self) -> None:
        """Lines 18 to 24 of Algorithm 2."""
        settings, dqn = self.settings, self.dqn
        if self.replay.size() < settings.learning_starts:
            return
        dqn.train(settings.gradient_steps, settings.batch_size)
        self.updates += settings.gradient_steps
        if self.updates % settings.target_update < settings.gradient_steps:
            dqn.q_net_target.load_state_dict(dqn.q_net.state_dict())

    def weights(self) -> Arrays:
        return _arrays(self.network.state_dict())

    def adopt(self, weights: Arrays) -> None:
        self.network.load_state_dict(_tensors(weights))
        self.dqn.q_net_target.load_state_dict(self.dqn.q_net.state_dict())

    def state(self) -> Arrays:
        """All that it takes to go on exactly as if there had been no break."""
        counts = {"counts": np.array([self.steps, self.updates])}
        return policy_state(self.dqn.policy) | nest("replay", self.replay.state()) | counts

    def restore(self, state: Arrays) -> None:
        restore_policy(self.dqn.policy, state)
        self.replay.restore(under("replay", state))
        self.steps, self.updates = state["counts"].tolist()

    def _input(self, crop: NDArray[np.float32], primitive: str) -> NDArray[np.float32]:
        in_sight = crop.take(self._sight)
        flags = self._task_flags[primitive]
        return np.append(in_sight, flags) if flags.size else in_sight


def policy_state(policy: BasePolicy) -> Arrays:
    """A Stable-Baselines3 policy's networks and optimiser, with nothing pickled."""
    state = nest("policy", _arrays(policy.state_dict()))
    for index, moments in policy.optimizer.state_dict()["state"].items():
        state |= nest(f"adam{index}", _arrays(moments))
    return state


def restore_policy(policy: BasePolicy, state: Arrays) -> None:
    policy.load_state_dict(_tensors(under("policy", state)))
    saved = policy.optimizer.state_dict()
    for index in saved["param_groups"][0]["params"]:
        if moments := under(f"adam{index}", state):
            saved["state"][index] = _tensors(moments)
    policy.optimizer.load_state_dict(saved)


def _arrays(tensors: dict[str, torch.Tensor]) -> Arrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}


def _tensors(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
