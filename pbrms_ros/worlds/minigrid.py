"""The `minigrid` package, shown through its forward-facing view and the agent's pose alone."""

import os
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, cast

import gymnasium as gym
import numpy as np

from pbrms_ros.errors import InputError, needs_extra, unknown
from pbrms_ros.messages import HEADINGS, NO_ID, Observation, Outcome
from pbrms_ros.worlds.world import WorldOptions

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

with needs_extra("minigrid"):
    from minigrid.core.constants import OBJECT_TO_IDX

DEFAULT_LEVEL = "MiniGrid-DoorKey-16x16-v0"

_UNSEEN, _EMPTY = OBJECT_TO_IDX["unseen"], OBJECT_TO_IDX["empty"]
_COLOURED = [OBJECT_TO_IDX[name] for name in ("door", "key", "ball", "box")]


class MiniGrid:
    """A tile's code is ten times its object's index, plus its state. A thing's id is its colour."""

    mission: ClassVar[str] = "minigrid"
    uses: ClassVar[Collection[str]] = ("level",)

    def __init__(self, options: WorldOptions) -> None:
        level = options.level or DEFAULT_LEVEL
        levels = [name for name in gym.registry if name.startswith("MiniGrid-")]
        if level not in levels:
            raise InputError(unknown("MiniGrid level", level, levels))
        try:
            env = cast(Any, gym.make(level, disable_env_checker=True).unwrapped)
            env.reset(seed=0)  # Some levels import what they need only now.
        except (gym.error.DependencyNotInstalled, ModuleNotFoundError) as error:
            raise InputError(f"the MiniGrid level {level!r} cannot be built: {error}") from None
        env.max_steps = options.max_steps or env.max_steps
        self.env, self._episode = env, -1

    def reset(self, seed: int) -> tuple[Observation, Outcome]:
        obs, _ = self.env.reset(seed=seed)
        self._episode += 1
        return self._observe(obs, None), Outcome()

    def step(self, action: int) -> tuple[Observation, Outcome]:
        obs, reward, terminated, truncated, _ = self.env.step(action)
        # MiniGrid ends an episode in the same way at the goal and in lava, but pays only for one.
        won = bool(terminated and reward > 0)
        lost = bool(terminated) and not won
        outcome = Outcome(float(reward), won, bool(lost or truncated) and not won, won, lost=lost)
        return self._observe(obs, action), outcome

    def _observe(self, obs: Mapping[str, Any], action: int | None) -> Observation:
        kinds, colours, states = obs["image"].astype(np.int32).transpose(2, 0, 1)
        side, heading = len(kinds), (int(obs["direction"]) + 1) % 4
        # The agent's own cell shows what it carries, and never what it stands on.
        kinds[side // 2, -1], states[side // 2, -1] = (_EMPTY if action is None else _UNSEEN), 0
        shown = np.nonzero(kinds != _UNSEEN)
        right, ahead = shown[0] - side // 2, side - 1 - shown[1]
        position = int(self.env.agent_pos[1]), int(self.env.agent_pos[0])
        places = np.outer(ahead, HEADINGS[heading]) + np.outer(right, HEADINGS[(heading + 1) % 4])
        ids = np.where(np.isin(kinds[shown], _COLOURED), colours[shown], NO_ID)
        cells = np.column_stack([places + position, 10 * kinds[shown] + states[shown], ids])
        return Observation(
            self._episode,
            self.env.step_count,
            position,
            heading,
            cells.astype(np.int32),
            np.ones(len(cells), np.float32),
            action,
        )
