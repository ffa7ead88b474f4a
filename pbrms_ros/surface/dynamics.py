"""A motion model as tables by tile code, for the learned surface's kernels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.messages import UNKNOWN, Cell
from pbrms_ros.specs.vocabulary import Vocabulary
from pbrms_ros.surface.motion import MotionModel

# What a tile does to an agent that moves into it.
BLOCKS, ADMITS, ENDS = range(3)


class Aim(NamedTuple):
    target: Cell
    costs: NDArray[np.uint8]  # The map's, with 0 on the barred tiles.
    barred: frozenset[int]  # The codes of the tiles that the state must not touch.


class Dynamics:
    def __init__(self, model: MotionModel, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.failure_steps = model.failure_steps
        self.time_limit = model.time_limit
        self.discount = math.exp(-1 / model.failure_steps)
        self.discounts = self.discount ** np.arange(UNKNOWN + 1)  # By a cell's cost.
        self.headings = 4 if vocabulary.turns else 1
        actions = vocabulary.actions
        self.action_index = {action.code: index for index, action in enumerate(actions.values())}
        self.deeds = {action.code for action in actions.values() if action.motion is None}
        results = {
            (tile.code, index): model.results(tile_name, name, action)
            for tile_name, tile in vocabulary.tiles.items()
            for index, (name, action) in enumerate(actions.items())
        }
        moves = sorted({move for chances in results.values() for move in chances})
        self.moves = np.array(moves, np.int32)
        self.chances = np.zeros((UNKNOWN + 1, len(actions), len(moves)))  # Tile, action, move.
        for place, chances in results.items():
            self.chances[place] = [chances.get(move, 0) for move in moves]
        is_motion = [action.motion is not None for action in actions.values()]
        self.motion_chances = np.ascontiguousarray(self.chances[:, is_motion])

        self.effects = np.full(UNKNOWN + 1, BLOCKS, np.uint8)
        self.survival = np.ones(UNKNOWN + 1)
        for name, tile in vocabulary.tiles.items():
            if tile.ends or (name in model.fatal and not tile.cost):
                self.effects[tile.code] = ENDS
            elif tile.cost:
                self.effects[tile.code] = ADMITS
                self.survival[tile.code] = 1 - model.fatal.get(name, 0)
        self.shut = [tile.code for tile in vocabulary.tiles.values() if tile.opened_by]

        # Tile codes can lie too close for a network to tell apart, so each gets a level of its own.
        self.levels = np.full(UNKNOWN + 1, -1, np.float32)
        for rank, name in enumerate(model.moves, 1):
            if name in vocabulary.tiles:
                self.levels[vocabulary.tiles[name].code] = -rank / len(model.moves)
