"""The baseline of office.py: Q-learning in a table, with counterfactual experience (CRM)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.learning.machine_env import COUNTERFACTUALS, RewardMachineEnv
from pbrms_ros.machines.reward_machine import RewardMachine
from pbrms_ros.worlds.office import OfficeEnv

CHECK_EVERY_STEPS = 10
MAX_STEPS = 100_000
TUNING_SEEDS = (100, 101)
TRIED: dict[str, tuple[float, ...]] = {
    "learning_rate": (0.5, 1.0),
    "epsilon": (0.0, 0.1, 0.3),
    "initial_value": (0.02, 0.1, 0.5, 2.0),
    "discount": (0.8, 0.9, 0.97),
    "episode_steps": (60, 1000),
}

# Whether a table of actions, by machine state and cell, is good enough.
Passes = Callable[[NDArray[np.int64]], bool]


@dataclass(frozen=True)
class Settings:
    """The defaults are those that were published for Office World."""

    learning_rate: float = 0.5
    epsilon: float = 0.1
    initial_value: float = 2.0
    discount: float = 0.9
    episode_steps: float = 1000
    replays: int = 0  # Passes over all past experience, after each step.


class Tables:
    """One starts optimistic, and explores. The other starts at 0, so that it is not drawn to what
    was never tried. The learner passes as soon as either does."""

    def __init__(self, states: int, cells: int, settings: Settings) -> None:
        self.settings = settings
        self.cells = cells
        self.values = np.zeros((2, states * cells, 4))
        self.values[0] = settings.initial_value
        shape = states * cells, 4
        self._tried = np.zeros(shape, np.bool_)
        self._rewards = np.zeros(shape)
        self._next_rows = np.zeros(shape, np.int64)
        self._goes_on = np.zeros(shape)

    def row(self, observation: NDArray[np.float32]) -> int:
        cell = observation[: self.cells].argmax()
        return int(observation[self.cells :].argmax() * self.cells + cell)

    def learn(self, env_info: dict[str, list], action: int) -> None:
        settings = self.settings
        for before, reward, after, terminated in env_info[COUNTERFACTUALS]:
            row = self.row(before)
            next_row = self.row(after)
            for table in self.values:
                target = reward + settings.discount * (not terminated) * max(table[next_row])
                table[row, action] += settings.learning_rate * (target - table[row, action])
            self._tried[row, action] = True
            self._rewards[row, action] = reward
            self._next_rows[row, action] = next_row
            self._goes_on[row, action] = not terminated
        for _ in range(settings.replays):
            ahead = self.values.max(axis=2)[:, self._next_rows]
            targets = self._rewards + settings.discount * self._goes_on * ahead
            self.values += settings.learning_rate * self._tried * (targets - self.values)


def steps_to_pass(
    machine: RewardMachine, settings: Settings, seed: int, passes: Passes, most: int = MAX_STEPS
) -> int:
    """The world's steps until the greedy policy passes, or `most` if it has not by then."""
    office = OfficeEnv()
    env = RewardMachineEnv(office, machine, office.label)
    tables = Tables(len(machine.transitions), len(office.layout.symbols), settings)
    rng = np.random.default_rng(seed)
    observation, _ = env.reset(seed=int(rng.integers(2**31)))
    episode_start = 0
    for step in range(1, most):
        values = tables.values[0, tables.row(observation)]
        explores = rng.random() < settings.epsilon
        options = np.arange(4) if explores else np.flatnonzero(values == values.max())
        action = int(options[rng.integers(len(options))])
        observation, _, terminated, _, info = env.step(action)
        tables.learn(info, action)
        if terminated or step - episode_start >= settings.episode_steps:
            observation, _ = env.reset()
            episode_start = step
        if step % CHECK_EVERY_STEPS == 0:
            policies = tables.values.argmax(axis=2).reshape(2, -1, tables.cells)
            if any(map(passes, policies)):
                return step
    return most


def tune(machine: RewardMachine, best: Settings, passes: Passes) -> Settings:
    """Tries each setting's other values in turn, and keeps any that learns sooner."""

    def score(settings: Settings, most: int) -> float:
        return fmean(steps_to_pass(machine, settings, it, passes, most) for it in TUNING_SEEDS)

    fewest = score(best, MAX_STEPS)
    for name, values in TRIED.items():
        for value in set(values) - {getattr(best, name)}:
            rival = replace(best, **{name: value})  # type: ignore[arg-type]
            if (steps := score(rival, round(1.5 * fewest))) < fewest:
                best = rival
                fewest = steps
    return best
