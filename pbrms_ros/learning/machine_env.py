"""Puts a reward machine on any Gymnasium environment. This needs no torch."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.machines.reward_machine import RewardMachine, Transition, load_reward_machine

COUNTERFACTUALS = "counterfactuals"  # The key in a step's info.

Vector = NDArray[np.float32]
Info = dict[str, Any]
Labelling = Callable[[Any, Any, Any, Info], Iterable[str]]


class Experience(NamedTuple):
    """What the step would have been with the machine in one of its states."""

    observation: Vector
    reward: float
    next_observation: Vector
    terminated: bool


class RewardMachineEnv(gym.Wrapper[Vector, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Pays the machine's reward in place of the environment's, and ends when the machine does.

    An observation is the environment's, flattened, and then the machine's state, one-hot.
    `label(observation, action, next_observation, info)` gives the propositions that hold.
    `rewards` has a function of `info` for each named reward, such as `RewardControl`.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        machine: RewardMachine | str | Path,
        label: Labelling,
        rewards: Mapping[str, Callable[[Info], float]] | None = None,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, machine=machine, label=label, rewards=rewards, _disable_deepcopy=True
        )
        super().__init__(env)
        if not isinstance(machine, RewardMachine):
            machine = load_reward_machine(machine)
        self.machine = machine
        self.machine_state = self.machine.initial
        self._label = label
        self._rewards = dict(rewards or {})
        self._check_rewards()
        states = list(self.machine.transitions)
        self._one_hot = dict(zip(states, np.eye(len(states), dtype=np.float32), strict=True))
        self._ended = np.zeros(len(states), np.float32)
        self._names_are_letters = all(len(name) == 1 for name in self.machine.propositions)
        self.observation_space = _joint_space(env.observation_space, len(states))
        self._last: tuple[Any, Vector] | None = None  # As it was given, and flattened.

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        features = self._flatten(observation)
        self._last = observation, features
        self.machine_state = self.machine.initial
        info = info | {"machine_state": self.machine_state}
        return self._join(features, self.machine_state), info

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, Info]:
        if self._last is None:
            raise gym.error.ResetNeeded("call reset() first, and again once the machine has ended")
        before, features = self._last
        after, _, terminated, truncated, info = self.env.step(action)
        labels = self._as_set(self._label(before, action, after, info))
        next_features = self._flatten(after)
        taken = {state: self.machine.step(state, labels) for state in self._one_hot}
        experiences = {
            state: Experience(
                self._join(features, state),
                self._pay(transition, info),
                self._join(next_features, transition.target),
                bool(terminated) or transition.ends,
            )
            for state, transition in taken.items()
        }
        real = experiences[self.machine_state]
        transition = taken[self.machine_state]
        self.machine_state = transition.target
        self._last = None if transition.ends else (after, next_features)
        info = info | {
            "machine_state": transition.target,
            "labels": labels,
            "is_success": transition.succeeds,
            COUNTERFACTUALS: list(experiences.values()),
        }
        return real.next_observation.copy(), real.reward, real.terminated, truncated, info

    def _as_set(self, labels: Iterable[str] | None) -> frozenset[str]:
        """A string is a run of one-letter labels if the machine has only such, or else one."""
        if isinstance(labels, str) and labels and not self._names_are_letters:
            return frozenset([labels])
        if isinstance(labels, Mapping):
            return frozenset(name for name, holds in labels.items() if holds)
        return frozenset(() if labels is None else labels)

    def _pay(self, transition: Transition, info: Info) -> float:
        reward = transition.reward
        return float(self._rewards[reward](info)) if isinstance(reward, str) else reward

    def _flatten(self, observation: Any) -> Vector:
        return np.asarray(spaces.flatten(self.env.observation_space, observation), np.float32)

    def _join(self, features: Vector, state: str) -> Vector:
        return np.concatenate([features, self._one_hot.get(state, self._ended)])

    def _check_rewards(self) -> None:
        paid = [each.reward for leaving in self.machine.transitions.values() for each in leaving]
        if missing := sorted({it for it in paid if isinstance(it, str)} - self._rewards.keys()):
            raise InputError(
                f"the machine {self.machine.name!r} pays {missing[0]}(); give its meaning, as in "
                f"rewards={{{missing[0]!r}: lambda info: ...}}"
            )


def _joint_space(space: gym.Space[Any], states: int) -> gym.Space[Any]:
    try:
        flat = spaces.flatten_space(space)
    except NotImplementedError:
        flat = None
    if not isinstance(flat, spaces.Box):
        raise InputError(
            f"the observations of {space} cannot be made a vector; first keep the parts that can, "
            "as gymnasium.wrappers.FilterObservation does"
        )
    low = np.concatenate([flat.low, np.zeros(states)]).astype(np.float32)
    high = np.concatenate([flat.high, np.ones(states)]).astype(np.float32)
    return spaces.Box(low, high)
