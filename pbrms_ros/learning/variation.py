"""Changes to a stored input that leave its action's value as it was."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.learning.curriculum import DqnSettings
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import CHANNELS, OBSTACLE, SLOPE, TILE, UNKNOWN
from pbrms_ros.policies.network import in_sight
from pbrms_ros.specs.vocabulary import COMPASS, Action

Symmetry = tuple[NDArray[np.intp], list[int]]
Inputs = NDArray[np.float32]
Indices = NDArray[np.int64]

_MIRRORED = {"left": "right", "right": "left", "turn_left": "turn_right", "turn_right": "turn_left"}
_CLOCKWISE = dict(zip(COMPASS, COMPASS[1:] + COMPASS[:1], strict=True))


def symmetries(motions: Sequence[str | None], size: int, sight: NDArray[np.intp]) -> list[Symmetry]:
    """The turns and mirror images of a crop that the actions can follow, the identity first.

    Each says where the values in sight come from, and which action each action becomes.
    A crop that has the agent's heading up can be mirrored, but not turned.
    """
    turnable = any(motions) and all(motion in (None, *COMPASS) for motion in motions)
    found = []
    for mirrored in (False, True):
        cells = np.arange(CHANNELS * size * size).reshape(CHANNELS, size, size)
        moved = list(motions)
        if mirrored:
            cells, moved = cells[..., ::-1], [_MIRRORED.get(each or "", each) for each in moved]
        for _ in range(4 if turnable else 1):
            if set(moved) == set(motions):
                images = [i if m == motions[i] else motions.index(m) for i, m in enumerate(moved)]
                found.append((np.searchsorted(sight.ravel(), cells.take(sight).ravel()), images))
            cells = np.rot90(cells, -1, axes=(1, 2))
            moved = [_CLOCKWISE.get(each or "", each) for each in moved]
    return found


class Variation:
    """Works on a batch of inputs, each of them layers by cells in sight."""

    def __init__(
        self,
        mission: Mission,
        primitives: Collection[str],
        actions: Sequence[Action],
        settings: DqnSettings,
    ) -> None:
        self.mix_tiles, self._clutter = 0.0, settings.clutter
        size, tiles = mission.surface.crop, mission.vocabulary.tiles
        sight = in_sight(size, settings.sight)
        found = symmetries([action.motion for action in actions], size, sight)
        kept = found if settings.symmetries else found[:1]
        self._cells, self._images = (np.array(part) for part in zip(*kept, strict=True))

        states = mission.states.values()
        targets = {it for state in states if state.primitive in primitives for it in state.targets}
        plain = {name: tile for name, tile in tiles.items() if not tile.opened_by}
        irrelevant = [t.code for name, t in plain.items() if name not in targets and not t.ends]
        self._is_irrelevant = np.isin(np.arange(UNKNOWN + 1), irrelevant)
        self._irrelevant = np.array(irrelevant, np.float32) / UNKNOWN

        blocking = [tile for tile in plain.values() if tile.ends or not tile.cost]
        self._obstacles = np.zeros((len(blocking), CHANNELS), np.float32)
        self._obstacles[:, TILE] = [tile.code / UNKNOWN for tile in blocking]
        self._obstacles[:, OBSTACLE] = [not tile.cost for tile in blocking]
        self._obstacles[:, SLOPE] = -1
        offsets = [action.offset(0) or (0, 0) for action in actions]
        entered = [size * size // 2 + down * size + right for down, right in offsets]
        self._passed_by = sight[0] != np.array(entered)[:, None]

    def vary(
        self, inputs: Inputs, actions: Indices, rng: np.random.Generator
    ) -> tuple[Inputs, Indices]:
        symmetry = rng.integers(len(self._cells))
        inputs = (
            inputs.reshape(len(inputs), -1).take(self._cells[symmetry], 1).reshape(inputs.shape)
        )
        actions = self._images[symmetry][actions]
        if self._clutter:
            self._add_clutter(inputs, actions, rng)
        if self.mix_tiles and self._irrelevant.size:
            self._mix(inputs[:, TILE], rng)
        return inputs, actions

    def _add_clutter(self, inputs: Inputs, actions: Indices, rng: np.random.Generator) -> None:
        """No way to the target crosses a downhill cell, so an obstacle there changes nothing.
        Rooms have too few corners and dead ends to teach that."""
        free = (inputs[:, SLOPE] < 0) & self._passed_by[actions]
        rows, cells = np.nonzero(free & (rng.random(free.shape) < self._clutter))
        inputs[rows, :, cells] = self._obstacles[rng.integers(len(self._obstacles), size=len(rows))]

    def _mix(self, tiles: Inputs, rng: np.random.Generator) -> None:
        """The paper's proposal: tiles that the primitive neither targets, opens nor ends an
        episode on swap their codes."""
        swapped = rng.random(tiles.shape) < self.mix_tiles
        swapped &= self._is_irrelevant[(tiles * UNKNOWN + 0.5).astype(np.uint8)]
        tiles[swapped] = self._irrelevant[rng.integers(self._irrelevant.size, size=swapped.sum())]
