"""Office World, the usual benchmark for reward machines (Toro Icarte and others, JAIR 2022)."""

from collections.abc import Collection
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pydantic import Field, field_validator

from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import OFFICE, load_mission
from pbrms_ros.machines.reward_machine import load_reward_machine
from pbrms_ros.messages import NO_ID, Observation, Outcome
from pbrms_ros.specs.documents import Strict
from pbrms_ros.worlds.office_layout import FLOOR, STANDARD, Layout, read_layout
from pbrms_ros.worlds.world import WorldOptions

# These codes are named in rm_specs/worlds/office.yaml. An action is a heading.
CODES = {symbol: code for code, symbol in enumerate(".#abcdefghn")}
WALL_CODES = 16, 32, 64, 128
NAMES = {"e": "mail", "f": "coffee", "g": "office", "n": "plant", FLOOR: "floor"}
PLANT = "n"
MAX_STEPS = 1000


class OfficeSettings(Strict):
    layout: str = Field(STANDARD, description="The office, drawn as text.")

    @field_validator("layout")
    @classmethod
    def _is_a_drawing(cls, layout: str) -> str:
        read_layout(layout)
        return layout


class OfficeEnv(gym.Env[int, int]):
    """The office with no task. An observation is the agent's cell, counted row by row.

    A seed picks the start, in turn from all empty cells. Seed 0 is the standard start.
    """

    def __init__(self, layout: str = STANDARD) -> None:
        self.layout = read_layout(layout)
        self.position = self.layout.starts[0]
        self.observation_space = spaces.Discrete(len(self.layout.symbols))  # type: ignore[assignment]
        self.action_space = spaces.Discrete(4)  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        starts = self.layout.starts
        turn = int(self.np_random.integers(len(starts))) if seed is None else seed
        self.position = starts[turn % len(starts)]
        return self._index(), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.position = self.layout.move(self.position, int(action))
        return self._index(), 0.0, False, False, {}

    def label(self, observation: int, action: int, next_observation: int, info: Any) -> set[str]:
        """The letter and the name of what the agent stands on."""
        return _labels(self.layout.symbols[divmod(int(next_observation), self.layout.width)])

    def _index(self) -> int:
        return self.position[0] * self.layout.width + self.position[1]


class Office:
    """Shows the whole map at each step. The first machine of its task judges the episode."""

    mission: ClassVar[str] = OFFICE
    uses: ClassVar[Collection[str]] = ("task", "world_config")

    def __init__(self, options: WorldOptions) -> None:
        self.env = OfficeEnv(options.own(OfficeSettings).layout)
        task = load_mission(options.task or OFFICE)
        first = next(iter(task.machines.values()))
        self.judge = load_reward_machine(first.path, task.vocabulary)
        shown = set().union(*map(_labels, self.env.layout.symbols.values()))
        absent = sorted(self.judge.propositions - shown)
        self.notes = [f"the task asks about {label}, which this office lacks" for label in absent]
        self._max_steps = options.max_steps or MAX_STEPS
        self._cells = _cells(self.env.layout)
        self._episode = -1
        self._step = 0
        self._state = self.judge.initial
        self._plants_touched = 0

    def reset(self, seed: int) -> tuple[Observation, Outcome]:
        self.env.reset(seed=seed)
        self._episode += 1
        self._step = 0
        self._state = self.judge.initial
        self._plants_touched = 0
        return self._observe(None), Outcome()

    def step(self, action: int) -> tuple[Observation, Outcome]:
        if action not in range(4):
            raise InputError(f"Office World has the actions 0 to 3, and not {action}")
        cell, *_ = self.env.step(action)
        labels = self.env.label(cell, action, cell, None)
        taken = self.judge.step(self._state, labels)
        self._step += 1
        self._state = self._state if taken.ends else taken.target
        self._plants_touched += PLANT in labels
        failed = taken.ends and not taken.succeeds
        outcome = Outcome(
            reward=0.0 if isinstance(taken.reward, str) else taken.reward,
            terminated=taken.succeeds,
            truncated=failed or (self._step >= self._max_steps and not taken.succeeds),
            success=taken.succeeds,
            lost=failed,
        )
        return self._observe(action), outcome

    def figures(self) -> dict[str, float]:
        return {"plants_touched": self._plants_touched}

    def _observe(self, action: int | None) -> Observation:
        cells = self._cells.copy()
        confidence = np.ones(len(cells), np.float32)
        position = self.env.position
        return Observation(self._episode, self._step, position, None, cells, confidence, action)


def _labels(symbol: str) -> set[str]:
    return {symbol, NAMES.get(symbol, symbol)} - {FLOOR}


def _cells(layout: Layout) -> NDArray[np.int32]:
    rows = []
    for cell, symbol in layout.symbols.items():
        walls = sum(code for way, code in enumerate(WALL_CODES) if (cell, way) in layout.walls)
        rows.append((*cell, CODES[symbol] + walls, NO_ID))
    return np.array(rows, np.int32)
