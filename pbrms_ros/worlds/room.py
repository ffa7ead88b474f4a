"""What the small example worlds share: one walled room, all of it in view."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.messages import NO_ID, Cell, Observation

SIDE = 13  # Inside the walls.
FLOOR, WALL = 0, 5
_PLACES = np.indices((SIDE + 2, SIDE + 2)).reshape(2, -1)


class Room:
    tiles: NDArray[np.int32]
    position: Cell

    def __init__(self) -> None:
        self._episode = -1
        self._step = 0

    def _begin(self, inside: NDArray[np.int64], position: Cell) -> None:
        """Cells count from the walls' corner, so the first one inside is (1, 1)."""
        self.tiles = np.pad(inside, 1, constant_values=WALL).astype(np.int32)
        self.position = position
        self._episode += 1
        self._step = 0

    def _observe(self, action: int | None) -> Observation:
        cells = np.full((self.tiles.size, 4), NO_ID, np.int32)
        cells[:, :2] = _PLACES.T
        cells[:, 2] = self.tiles.ravel()
        confidence = np.ones(len(cells), np.float32)
        return Observation(
            self._episode, self._step, self.position, None, cells, confidence, action
        )
