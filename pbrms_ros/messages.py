"""What the stages say to each other, in order: Observation, Context, PolicyInput, an action.

A cell is (row, column) in a frame with any origin; rows run down. A heading counts quarter turns
clockwise from up, and is None in worlds without one.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.readings import Reading, Steering

Cell = tuple[int, int]

UNKNOWN = 255
NO_ID = -1
FAILED = -2  # As the last action: a skill that the world knows to have failed.
HEADINGS: tuple[Cell, ...] = ((-1, 0), (0, 1), (1, 0), (0, -1))

# The layers of PolicyInput.crop.
CHANNELS = 4
TILE, OBSTACLE, SLOPE, POTENTIAL = range(CHANNELS)


@dataclass(frozen=True, slots=True)
class Frame:
    """Places cells in metres (REP 103): the centre of cell (0, 0), and the way that columns run."""

    cell_size: float = 1.0
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @property
    def along(self) -> tuple[float, float]:
        """From one column to the next."""
        return math.cos(self.yaw) * self.cell_size, math.sin(self.yaw) * self.cell_size

    def point(self, row: float, column: float) -> tuple[float, float]:
        cos, sin = self.along
        return self.x + column * cos + row * sin, self.y + column * sin - row * cos

    def cell(self, x: float, y: float) -> Cell:
        cos, sin = math.cos(self.yaw) / self.cell_size, math.sin(self.yaw) / self.cell_size
        x, y = x - self.x, y - self.y
        return round(x * sin - y * cos), round(x * cos + y * sin)


@dataclass(frozen=True, slots=True)
class Observation:
    """What the agent senses. A detection is a cell whose tile is a thing."""

    episode: int
    step: int
    position: Cell
    heading: int | None
    cells: NDArray[np.int32]  # One row per cell seen: row, column, tile code, id or NO_ID.
    confidence: NDArray[np.float32]  # One per cell, from 0 to 1.
    last_action: int | None = None  # As commanded; the world may have done another.
    frame: Frame = Frame()
    reading: Reading | None = None  # A robot's senses, in place of the position and the cells.

    @classmethod
    def of_robot(cls, reading: Reading) -> "Observation":
        """Its host fills in the episode, the step and the last action."""
        cells, confidence = np.empty((0, 4), np.int32), np.empty(0, np.float32)
        return cls(0, 0, (0, 0), None, cells, confidence, reading=reading)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The world's verdict on a step, for trainers and reports. The agent never reads it."""

    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False
    success: bool = False
    rescued: int = 0
    people: int = 0
    lost: bool = False  # It was truncated by the agent's death, and not by the time limit.

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated

    @property
    def terminal(self) -> bool:
        """Whether nothing could have followed, so that a learner must not bootstrap."""
        return self.terminated or self.lost


@dataclass(frozen=True, slots=True)
class Context:
    """The controller's choice, and the map changes that the surface needs to follow it."""

    episode: int
    step: int
    position: Cell
    heading: int | None
    changes: NDArray[np.int32]  # One row per changed cell: row, column, tile code, cost.
    state: str  # A key of Mission.states, such as "chain.KEY".
    target: Cell
    completed: bool  # The last action achieved the last context's target.
    steering: Steering | None = None  # What a robot needs besides, as it drives between cells.


@dataclass(frozen=True, slots=True)
class PolicyInput:
    """What a primitive acts on, and what the last primitive learns from."""

    episode: int
    step: int
    primitive: str
    # CHANNELS x size x size, around the agent, with its heading up. For a robot that drives, the
    # vector that readings.DRIVING_INPUTS names.
    crop: NDArray[np.float32]
    reward: float  # Equation 5, for the last action.
    completed: bool
    bootstrap: NDArray[np.float32]  # The crop from here toward the last step's target.
