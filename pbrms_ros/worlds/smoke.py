"""An open room of victims and flames. Smoke rises while flames burn, and victims die of it."""

from collections.abc import Collection
from typing import ClassVar

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.messages import HEADINGS, Cell, Observation, Outcome
from pbrms_ros.worlds.room import FLOOR, SIDE, WALL, Room
from pbrms_ros.worlds.world import WorldOptions

VICTIM, FLAME = 70, 90
SAVE, DOUSE = 4, 5
VICTIMS = 8
FLAMES = (1, 2, 3, 4, 6, 8)  # Each level has one of these numbers.
LETHAL_SMOKE = 20, 120  # Each victim dies at a level drawn from here, which nothing shows.
TIME_LIMIT = 400


class Smoke(Room):
    """Actions 0 to 3 move up, right, down and left. The other two work on the agent's own cell.
    Each flame adds a unit of smoke a step. The episode ends when no victim is waiting."""

    mission: ClassVar[str] = "smoke"
    uses: ClassVar[Collection[str]] = ()

    def __init__(self, options: WorldOptions) -> None:
        super().__init__()
        self._time_limit = options.max_steps or TIME_LIMIT

    def reset(self, seed: int) -> tuple[Observation, Outcome]:
        rng = np.random.default_rng(seed)
        self._flames = int(rng.choice(FLAMES))
        places = rng.choice(SIDE * SIDE, 1 + VICTIMS + self._flames, replace=False).tolist()
        start, *things = [(place // SIDE + 1, place % SIDE + 1) for place in places]
        self._begin(np.full((SIDE, SIDE), FLOOR), start)
        for index, cell in enumerate(things):
            self.tiles[cell] = VICTIM if index < VICTIMS else FLAME
        limits = rng.uniform(*LETHAL_SMOKE, VICTIMS).tolist()
        self._waiting: dict[Cell, float] = dict(zip(things[:VICTIMS], limits, strict=True))
        self._smoke = 0
        self._saved = 0
        return self._observe(None), Outcome(people=VICTIMS)

    def step(self, action: int) -> tuple[Observation, Outcome]:
        saved_before = self._saved
        self._perform(action)
        self._step += 1
        self._smoke += self._flames
        for cell in [cell for cell, limit in self._waiting.items() if self._smoke >= limit]:
            del self._waiting[cell]
            self.tiles[cell] = FLOOR
        is_over = not self._waiting
        return self._observe(action), Outcome(
            reward=float(self._saved - saved_before),
            terminated=is_over,
            truncated=self._step >= self._time_limit and not is_over,
            success=self._saved == VICTIMS,
            rescued=self._saved,
            people=VICTIMS,
        )

    def _perform(self, action: int) -> None:
        here = self.position
        if action not in range(DOUSE + 1):
            raise InputError(f"the world 'smoke' has no action {action}")
        if action < len(HEADINGS):
            ahead = here[0] + HEADINGS[action][0], here[1] + HEADINGS[action][1]
            self.position = here if self.tiles[ahead] == WALL else ahead
        elif action == SAVE and self.tiles[here] == VICTIM:
            self.tiles[here] = FLOOR
            del self._waiting[here]
            self._saved += 1
        elif action == DOUSE and self.tiles[here] == FLAME:
            self.tiles[here] = FLOOR
            self._flames -= 1
