"""Fits a motion model to steps that were taken."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.messages import UNKNOWN, Cell
from pbrms_ros.specs.vocabulary import Action, Vocabulary
from pbrms_ros.surface.dynamics import ADMITS, BLOCKS, ENDS
from pbrms_ros.surface.landing import NO_GOAL, land, turned
from pbrms_ros.surface.motion import REACH_CELLS, MotionModel, Move, Result

SIDE = 2 * REACH_CELLS + 1  # Of the patch of map that a sample keeps.
MIN_SAMPLES = 40  # With fewer on a tile, an action is taken to do what it does on all tiles.
MIN_CHANCE = 0.005  # Rarer results and endings are left out of the model.
MIN_SURPRISES = 4  # A world needs a model if one tile has this many,
MIN_SURPRISE_RATE = 0.01  # and at this share of its steps.
_ROUNDS = 100


class Sample(NamedTuple):
    """One step. The patches are centred on where it began."""

    tile: int  # Under the agent, before the step.
    action: int
    heading: int
    tiles: NDArray[np.uint8]
    walls: NDArray[np.uint8]
    offset: Cell  # To where it ended, on the map.
    turn: int
    failed: bool  # It ended the episode without success, and not by the time limit.

    @property
    def landed(self) -> int:
        """As a flat index into the patches."""
        return (REACH_CELLS + self.offset[0]) * SIDE + REACH_CELLS + self.offset[1]

    @property
    def move(self) -> Move:
        return Move(*turned(*self.offset, -self.heading % 4), self.turn)


class Evidence:
    def __init__(self, samples: Sequence[Sample], vocabulary: Vocabulary) -> None:
        self._samples = samples
        self._vocabulary = vocabulary
        self._actions: dict[int, Action] = {it.code: it for it in vocabulary.actions.values()}
        entering = [sample for sample in samples if sample.offset != (0, 0)]
        self._entries = Counter(it.tiles.item(it.landed) for it in entering)
        failures = Counter(it.tiles.item(it.landed) for it in entering if it.failed)
        # An episode may also fail wherever the agent is, as when time passes. No tile is to blame
        # for that, so a tile must be clearly worse than the safest one, or than keeping still.
        staying = [sample.failed for sample in samples if sample.offset == (0, 0)]
        bounds = {code: _bounds(failures[code], count) for code, count in self._entries.items()}
        safest = min(high for _, high in [*bounds.values(), _bounds(sum(staying), len(staying))])
        self._failures = Counter({it: failures[it] for it in bounds if bounds[it][0] > safest})
        self._effects = np.full(UNKNOWN + 1, BLOCKS, np.uint8)
        for tile in vocabulary.tiles.values():
            if tile.ends or self._failures[tile.code] > self._entries[tile.code] / 2:
                self._effects[tile.code] = ENDS
            elif self._entries[tile.code] or (tile.cost and not tile.opened_by):
                self._effects[tile.code] = ADMITS

    def surprises(self) -> bool:
        """Whether the world departs from its vocabulary: a move slips, or open ground is fatal."""
        moves = [sample for sample in self._samples if self._actions[sample.action].motion]
        tried = Counter(sample.tile for sample in moves)
        meant = {code: Move.meant_by(action) for code, action in self._actions.items()}
        slipped = Counter(it.tile for it in moves if not self._explains(meant[it.action], it))
        rates = [(slipped[code], tried[code]) for code in slipped]
        open_ground = np.flatnonzero(self._vocabulary.costs).tolist()
        rates += [(self._failures[code], self._entries[code]) for code in open_ground]
        return any(count >= max(MIN_SURPRISES, MIN_SURPRISE_RATE * of) for count, of in rates)

    def model(self, failure_steps: float) -> MotionModel:
        words = self._vocabulary
        candidates = sorted({sample.move for sample in self._samples})
        # By action and tile: how often each set of candidates could explain the step.
        counts: dict[tuple[int, int], Counter[tuple[bool, ...]]] = defaultdict(Counter)
        for sample in self._samples:
            explaining = tuple(self._explains(move, sample) for move in candidates)
            if any(explaining):
                counts[sample.action, sample.tile][explaining] += 1
        moves: dict[str, dict[str, tuple[Result, ...]]] = {}
        stood_on = sorted({tile for _, tile in counts} - {UNKNOWN})
        for name, action in words.actions.items():
            by_tile = {tile: counts[action.code, tile] for tile in stood_on}
            pooled = sum(by_tile.values(), Counter())
            if pooled.total() >= MIN_SAMPLES:
                for tile, own in by_tile.items():
                    chosen = own if own.total() >= MIN_SAMPLES else pooled
                    results = _likeliest(chosen, candidates, Move.meant_by(action))
                    moves.setdefault(words.names[tile], {})[name] = results
        chances = {code: count / self._entries[code] for code, count in self._failures.items()}
        fatal = {
            words.names[code]: round(chance, 3)
            for code, chance in sorted(chances.items())
            if chance >= MIN_CHANCE and code != UNKNOWN
        }
        steps = len(self._samples)
        return MotionModel(steps=steps, failure_steps=failure_steps, moves=moves, fatal=fatal)

    def _explains(self, move: Move, sample: Sample) -> bool:
        if move.turn != sample.turn:
            return False
        down, right = turned(move.down, move.right, sample.heading)
        centre = SIDE * SIDE // 2
        landed = land(sample.tiles, sample.walls, self._effects, NO_GOAL, centre, down, right)
        return landed == sample.landed


def _bounds(events: int, trials: int) -> tuple[float, float]:
    """Wilson's interval for a chance, at three standard deviations."""
    if not trials:
        return 0.0, 1.0
    centre = events + 4.5
    half = 3 * math.sqrt(events * (trials - events) / trials + 2.25)
    return (centre - half) / (trials + 9), (centre + half) / (trials + 9)


def _likeliest(
    counts: Counter[tuple[bool, ...]], candidates: Sequence[Move], meant: Move
) -> tuple[Result, ...]:
    """Expectation maximisation. An agent that stayed beside a wall may have stayed, or have gone
    toward the wall, so each step is shared out among the moves that explain it."""
    explains = np.array(list(counts), float)
    shares = np.array(list(counts.values())) / counts.total()
    # What the steps cannot tell apart, as in a corridor, goes to the move that was meant.
    chances = np.array([1.0 if move == meant else 1e-3 for move in candidates])
    for _ in range(_ROUNDS):
        chances *= (shares / (explains @ chances)) @ explains
    chances[chances < min(MIN_CHANCE, chances.max())] = 0
    chances /= chances.sum()
    return tuple(
        Result(chance=round(float(chances[index]), 4), **candidates[index]._asdict())
        for index in np.argsort(-chances, kind="stable")
        if chances[index]
    )
