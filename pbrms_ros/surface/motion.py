"""What training learned of how a world moves, as a folder of weights stores it."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from pbrms_ros.messages import POTENTIAL
from pbrms_ros.specs.documents import Strict
from pbrms_ros.specs.vocabulary import Action, Vocabulary

REACH_CELLS = 3  # The longest slip that a model can hold, along either axis.
_TURNS = {"turn_right": 1, "turn_left": 3}


class Move(NamedTuple):
    """As the crop shows it: in a world with headings, up is ahead."""

    down: int
    right: int
    turn: int  # Quarter turns, clockwise.

    @classmethod
    def meant_by(cls, action: Action) -> "Move":
        down, right = action.offset(0) or (0, 0)
        return cls(down, right, _TURNS.get(action.motion or "", 0))


class Result(Strict):
    """Where an action takes the agent if nothing is in the way, and how often."""

    chance: float = Field(gt=0, le=1)
    down: int = Field(0, ge=-REACH_CELLS, le=REACH_CELLS)
    right: int = Field(0, ge=-REACH_CELLS, le=REACH_CELLS)
    turn: int = Field(0, ge=0, le=3, description="Quarter turns, clockwise.")

    @property
    def move(self) -> Move:
        return Move(self.down, self.right, self.turn)


def _add_up(results: tuple[Result, ...]) -> tuple[Result, ...]:
    total = sum(result.chance for result in results)
    if abs(total - 1) > 0.02:
        raise ValueError(f"the chances should add up to 1, not {total:.3g}")
    return results


Results = Annotated[tuple[Result, ...], AfterValidator(_add_up)]


class MotionModel(Strict):
    steps: int = Field(ge=0, description="The steps that it was learned from.")
    failure_steps: float = Field(
        ge=10, le=10_000, description="A 1% risk is worth a detour of 1% of these steps."
    )
    time_limit: int | None = Field(None, ge=1, description="The step at which episodes were cut.")
    moves: dict[str, dict[str, Results]] = Field(
        description="By the tile under the agent, and then by action."
    )
    fatal: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(
        description="By tile: the chance that entering it ends the episode without success."
    )

    @property
    def reach(self) -> int:
        """How many moves away one action can land."""
        results = (it for tile in self.moves.values() for each in tile.values() for it in each)
        return max((abs(it.down) + abs(it.right) for it in results), default=1)

    def results(self, tile: str, name: str, action: Action) -> dict[Move, float]:
        """An action that was never tried on the tile does what its vocabulary says."""
        learned = self.moves.get(tile, {}).get(name)
        if learned is None:
            return {Move.meant_by(action): 1.0}
        total = sum(result.chance for result in learned)
        chances = dict.fromkeys((result.move for result in learned), 0.0)
        for result in learned:
            chances[result.move] += result.chance / total
        return chances

    def in_words(self, vocabulary: Vocabulary) -> Iterator[str]:
        yield f"How the world moves was learned from {self.steps:,} steps."
        for tile in self.moves:
            slips = list(self._slips(tile, vocabulary))
            yield from slips or [f"On {tile}, nothing slips."]
        for tile, chance in self.fatal.items():
            yield f"Entering {tile} ends the episode badly {chance:.0%} of the time."
        if self.time_limit:
            yield f"An episode is cut off after {self.time_limit:,} steps."

    def _slips(self, tile: str, vocabulary: Vocabulary) -> Iterator[str]:
        for name, action in vocabulary.actions.items():
            chances = self.results(tile, name, action)
            if list(chances) != [Move.meant_by(action)]:
                parts = [f"{_say(move, vocabulary.turns)} {chances[move]:.0%}" for move in chances]
                yield f"On {tile}, '{name}' {', '.join(parts)}."


def is_learned(crop: NDArray[np.float32]) -> bool:
    """Only a learned surface has a negative potential under the agent."""
    return crop.ndim == 3 and crop.item(POTENTIAL, crop.shape[1] // 2, crop.shape[2] // 2) < 0


def _say(move: Move, has_heading: bool) -> str:
    up, down = ("ahead", "back") if has_heading else ("up", "down")
    legs = {up: -move.down, down: move.down, "left": -move.right, "right": move.right}
    ways = [way if cells == 1 else f"{cells} {way}" for way, cells in legs.items() if cells > 0]
    parts = [f"goes {' and '.join(ways)}"] if ways else []
    if move.turn:
        parts.append(("turns right", "turns round", "turns left")[move.turn - 1])
    return " and ".join(parts) or "stays"
