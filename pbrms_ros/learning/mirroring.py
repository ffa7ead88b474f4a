"""For a robot that drives: an input in a mirror is worth as much, with the mirrored action."""

from collections.abc import Sequence

import numpy as np

from pbrms_ros.learning.variation import Indices, Inputs
from pbrms_ros.readings import DRIVING_INPUTS
from pbrms_ros.specs.vocabulary import Action

_SIGNED = ("bearing", "fine_bearing", "turn")
_SIGNS = np.array([-1 if name in _SIGNED else 1 for name in DRIVING_INPUTS], np.float32)
_SWAPPED = [
    DRIVING_INPUTS.index(
        name.replace("left", "right") if "left" in name else name.replace("right", "left")
    )
    for name in DRIVING_INPUTS
]


class Mirroring:
    def __init__(self, actions: Sequence[Action], wanted: bool) -> None:
        self.mix_tiles = 0.0  # It has no tiles to mix.
        moves = [(action.speed, action.turn) for action in actions]
        images = [(speed, -turn) for speed, turn in moves]
        possible = set(images) == set(moves) and len(set(moves)) == len(moves)
        self._images = np.array([*map(moves.index, images)]) if wanted and possible else None

    def vary(
        self, inputs: Inputs, actions: Indices, rng: np.random.Generator
    ) -> tuple[Inputs, Indices]:
        if self._images is None:
            return inputs, actions
        mirrored = rng.random(len(inputs)) < 0.5
        inputs[mirrored] = inputs[mirrored][:, _SWAPPED] * _SIGNS
        return inputs, np.where(mirrored, self._images[actions], actions)
