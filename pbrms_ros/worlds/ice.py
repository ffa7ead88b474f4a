"""A room of ice, walls and lava, to be crossed from left to right. Moves slip."""

from collections.abc import Collection
from typing import ClassVar

import numpy as np
from pydantic import Field, model_validator
from scipy.ndimage import label

from pbrms_ros.errors import InputError
from pbrms_ros.messages import HEADINGS, Observation, Outcome
from pbrms_ros.specs.documents import Strict
from pbrms_ros.worlds.room import FLOOR, SIDE, WALL, Room
from pbrms_ros.worlds.world import WorldOptions

ICE, GOAL, LAVA = 10, 80, 90
WALL_SHARE = LAVA_SHARE = 0.1
TIME_LIMIT = 100
_DOWN = 2


class IceSettings(Strict):
    """The chance of each slip on ice. With the chance that is left, a move goes as meant."""

    left: float = Field(0.1, ge=0, le=1, description="It goes to its left instead.")
    right: float = Field(0.1, ge=0, le=1, description="It goes to its right instead.")
    back: float = Field(0.0, ge=0, le=1, description="It goes the other way.")
    slide: float = Field(0.0, ge=0, le=1, description="It goes two cells.")
    wind: float = Field(0.0, ge=0, le=1, description="It goes down, whichever way was meant.")
    ice: float = Field(1.0, ge=0, le=1, description="The share of the ground that slips at all.")

    @model_validator(mode="after")
    def _fit_in_one(self) -> "IceSettings":
        if self.left + self.right + self.back + self.slide + self.wind > 1 + 1e-9:
            raise ValueError("the chances of the slips add up to more than 1")
        return self

    def courses(self, action: int) -> list[tuple[float, list[int]]]:
        """Each thing that may happen on ice: its chance, and the headings of its steps."""
        slips = [
            (self.left, [(action - 1) % 4]),
            (self.right, [(action + 1) % 4]),
            (self.back, [(action + 2) % 4]),
            (self.slide, [action, action]),
            (self.wind, [_DOWN]),
        ]
        return [*slips, (1 - sum(chance for chance, _ in slips), [action])]


class Ice(Room):
    """Actions 0 to 3 move up, right, down and left."""

    mission: ClassVar[str] = "ice"
    uses: ClassVar[Collection[str]] = ("world_config",)

    def __init__(self, options: WorldOptions) -> None:
        super().__init__()
        self.settings = options.own(IceSettings)
        self.time_limit = options.max_steps or TIME_LIMIT

    def reset(self, seed: int) -> tuple[Observation, Outcome]:
        self._rng = np.random.default_rng(seed)
        while not self._lay_out():
            pass
        return self._observe(None), Outcome()

    def step(self, action: int) -> tuple[Observation, Outcome]:
        if action not in range(len(HEADINGS)):
            raise InputError(f"the world 'ice' has no action {action}")
        for heading in self._course(action):
            down, right = HEADINGS[heading]
            ahead = self.position[0] + down, self.position[1] + right
            if self.tiles[ahead] != WALL and self.tiles[self.position] in (FLOOR, ICE):
                self.position = ahead
        self._step += 1
        won = bool(self.tiles[self.position] == GOAL)
        lost = bool(self.tiles[self.position] == LAVA)
        truncated = lost or (self._step >= self.time_limit and not won)
        return self._observe(action), Outcome(float(won), won, truncated, won, lost=lost)

    def _lay_out(self) -> bool:
        """Returns whether a way leads across."""
        rng = self._rng
        ground = np.where(rng.random((SIDE, SIDE)) < self.settings.ice, ICE, FLOOR)
        draws = rng.random((SIDE, SIDE))
        inside = np.select(
            [draws < WALL_SHARE, draws < WALL_SHARE + LAVA_SHARE], [WALL, LAVA], ground
        )
        start_row, goal_row = rng.integers(SIDE, size=2).tolist()
        inside[start_row, 0] = ground[start_row, 0]
        inside[goal_row, -1] = GOAL
        areas, _ = label((inside != WALL) & (inside != LAVA))
        if areas[start_row, 0] != areas[goal_row, -1]:
            return False
        self._begin(inside, (start_row + 1, 1))
        return True

    def _course(self, action: int) -> list[int]:
        draw = self._rng.random()
        if self.tiles[self.position] == ICE:
            for chance, headings in self.settings.courses(action):
                draw -= chance
                if draw < 0:
                    return headings
        return [action]
