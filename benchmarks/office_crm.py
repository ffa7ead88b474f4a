"""The baseline of office.py: Q-learning in a table, with counterfactual experience (CRM).

It is compiled, so that a whole grid of its settings can be tried in seconds.
"""

from itertools import product
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

WON, LOST = -1, -2
CHECK_EVERY_STEPS = 10
MAX_STEPS = 100_000
TUNING_SEEDS = (100, 101, 102)


class Problem(NamedTuple):
    """The world and the machine as tables. The learner sees only the steps that it takes."""

    next_cell: NDArray[np.int64]  # By cell and action.
    next_state: NDArray[np.int64]  # By state, and the cell that was entered. Or WON, or LOST.
    starts: NDArray[np.int64]
    most_steps: float  # Summed over all starts, for a policy to pass.


class Settings(NamedTuple):
    """The defaults are those that were published for Office World."""

    learning_rate: float = 0.5
    epsilon: float = 0.1
    initial_value: float = 2.0
    discount: float = 0.9
    episode_steps: int = 1000
    replays: int = 0  # Passes over all past experience, after each step.


def tune(problem: Problem, replays: int) -> Settings:
    """The settings of a grid that pass soonest."""
    grid = product(
        (1.0,) if replays else (1.0, 0.5),
        (0.0, 0.1, 0.3),
        (2.0, 0.5, 0.1, 0.02),
        (0.9, 0.8, 0.97),
        (1000, 60),
    )
    best = Settings()
    fewest = MAX_STEPS
    for values in grid:
        rival = Settings(*values, replays)
        steps = 0
        for seed in TUNING_SEEDS:
            steps += steps_to_pass(problem, rival, seed, fewest - steps)
        if steps < fewest:
            best = rival
            fewest = steps
    return best


@numba.njit
def steps_to_pass(problem: Problem, settings: Settings, seed: int, most: int) -> int:
    """The world's steps until a greedy policy passes, or `most` if none has by then.

    One table starts optimistic, and explores. A second starts at 0, so that it is not drawn to
    what was never tried. The learner passes as soon as either does.
    """
    np.random.seed(seed)
    states, cells = problem.next_state.shape
    exploring = np.full((states, cells, 4), settings.initial_value)
    cautious = np.zeros((states, cells, 4))
    tried = np.zeros((cells, 4), np.bool_)
    past = []
    state = LOST
    cell = 0
    episode_start = 0
    for step in range(1, most):
        if state < 0 or step - episode_start >= settings.episode_steps:
            state = 0
            cell = problem.starts[np.random.randint(len(problem.starts))]
            episode_start = step
        action = _choose(exploring[state, cell], settings.epsilon)
        if not tried[cell, action]:
            tried[cell, action] = True
            past.append((cell, action))
        for table in (exploring, cautious):
            _learn(table, problem, settings, cell, action)
            for _ in range(settings.replays):
                for earlier_cell, earlier_action in past:
                    _learn(table, problem, settings, earlier_cell, earlier_action)
        cell = problem.next_cell[cell, action]
        state = problem.next_state[state, cell]
        is_due = step % CHECK_EVERY_STEPS == 0
        if is_due and (_passes(exploring, problem) or _passes(cautious, problem)):
            return step
    return most


@numba.njit
def _choose(values: NDArray[np.float64], epsilon: float) -> int:
    explores = np.random.random() < epsilon
    while True:  # It breaks ties at random.
        action = np.random.randint(4)
        if explores or values[action] == values[_best(values)]:
            return action


@numba.njit(inline="always")
def _best(values: NDArray[np.float64]) -> int:
    best = 0
    for action in range(1, 4):
        if values[action] > values[best]:
            best = action
    return best


@numba.njit(inline="always")
def _learn(
    table: NDArray[np.float64], problem: Problem, settings: Settings, cell: int, action: int
) -> None:
    """From one step, as if it had been taken in each state of the machine."""
    after = problem.next_cell[cell, action]
    for state in range(len(table)):
        then = problem.next_state[state, after]
        target = 1.0 if then == WON else 0.0
        for option in range(4 if then >= 0 else 0):
            target = max(target, settings.discount * table[then, after, option])
        table[state, cell, action] += settings.learning_rate * (target - table[state, cell, action])


@numba.njit
def _passes(table: NDArray[np.float64], problem: Problem) -> bool:
    """It must succeed from every start, and take few enough steps in all."""
    steps = 0
    for start in problem.starts:
        state = 0
        cell = start
        # A walk with more steps than there are places in the table goes round for ever.
        most = min(steps + problem.next_state.size, problem.most_steps)
        while state >= 0 and steps < most:
            cell = problem.next_cell[cell, _best(table[state, cell])]
            state = problem.next_state[state, cell]
            steps += 1
        if state != WON:
            return False
    return steps <= problem.most_steps
