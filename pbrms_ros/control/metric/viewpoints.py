"""Chooses places from which the unsearched ground can be seen, for little driving.

It grows a tree of ways from the robot. Each time it adds the viewpoint that shows the most per
second, counting the way there from the tree and back.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.belief.metric.ground import CELL_M, CELL_M2, KernelLayers
from pbrms_ros.control.metric.sight_lines import KernelFan, fan_for, in_sight, planned_range_m
from pbrms_ros.control.metric.spreading import spread_out
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.grid import BLOCK
from pbrms_ros.grids.kernel import Floats, Floats2, Ints, Ints2, kernel
from pbrms_ros.grids.paths import OPEN_COST, Bounds, Paths
from pbrms_ros.grids.types import Counts2, Doubles, record
from pbrms_ros.messages import UNKNOWN

SPACING_CELLS = 5  # Between candidates.
LOOK_S = 3.0  # What a stop to look around is reckoned to take.
DETOUR = 2.0  # The way to a viewpoint is driven there and back.
FRUITLESS_SHARE = 0.5  # Of a cell's value, that is left after each visit that did not show it.
MOST_CANDIDATES = 2500
OPENING_M2 = 0.5
MOST_NEW = 150
ALWAYS_WITHIN = 700  # Of the survey's distance. Such cells are candidates whatever is near them.
SLIDE_CELLS = 20_000  # A viewpoint is not moved between cells that are farther off than this.
LEAST_SAVING_S = 0.5
_FRUITLESS_SHARES = FRUITLESS_SHARE ** np.arange(256, dtype=np.float32)


class Viewpoint(NamedTuple):
    cell: int
    shown: NDArray[np.int32]  # The valued cells in sight of it.


class _Choice(NamedTuple):
    """What the kernels need to rate candidates."""

    values: Floats2
    claims: Counts2  # How many of the chosen viewpoints show each cell.
    cells: Ints
    gains: Floats  # An upper bound on what each candidate would add.
    spans: Ints2  # Where in `shown` each one's cells begin and end, or -1 until they are needed.
    shown: Ints  # Its first element says how much of it is used.


_KernelChoice = Annotated[_Choice, record(_Choice)]


class Cover:
    """One choice of viewpoints. It begins empty, on the belief's latest survey."""

    def __init__(self, belief: MetricBelief) -> None:
        self._belief = belief
        self._tree = Paths()
        self._values: NDArray[np.float32] = np.empty((0, 0), np.float32)
        self._claims: NDArray[np.uint16] = np.empty((0, 0), np.uint16)
        self._valued = np.empty(0, np.int32)
        self._shown = np.empty(0, np.int32)

    def begin(self) -> None:
        ground, survey = self._belief.grid, self._belief.survey
        if self._values.shape == ground.tiles.shape:
            self._values.put(self._valued, 0)
            self._claims.put(self._valued, 0)
        else:
            self._values = np.zeros(ground.tiles.shape, np.float32)
            self._claims = np.zeros(ground.tiles.shape, np.uint16)
        self._valued = valued = survey.valued[survey.values.take(survey.valued) > 0]
        shares = _FRUITLESS_SHARES.take(ground.fruitless.take(valued))
        self._values.put(valued, survey.values.take(valued) * shares)
        self._layers = ground.layers
        self._fan = fan_for(self._belief.body.detector_range, ground.tiles.shape[1])
        self._out = np.empty(len(self._fan.offsets), np.int32)
        if self._shown.size < (size := (MOST_CANDIDATES + 1) * len(self._out)):
            self._shown = np.empty(size, np.int32)

    def view(self, cell: int) -> Viewpoint:
        count = in_sight(self._layers, self._fan, self._values, cell, self._out)
        return Viewpoint(cell, self._out[:count].copy())

    def values(self, cells: NDArray[np.int32]) -> NDArray[np.float32]:
        return self._values.take(cells)

    def claims(self, cells: NDArray[np.int32]) -> NDArray[np.uint16]:
        """How many of the chosen viewpoints show each cell."""
        return self._claims.take(cells)

    def gain(self, viewpoint: Viewpoint, claims: int) -> float:
        """Its m² that so many chosen viewpoints show: 0 for what it would add, 1 for its own."""
        return float(self.values(viewpoint.shown)[self.claims(viewpoint.shown) == claims].sum())

    def fair_gain(self, viewpoint: Viewpoint) -> float:
        """A chosen one's m², with each cell shared among those that show it."""
        return float((self.values(viewpoint.shown) / self.claims(viewpoint.shown)).sum())

    def known_share(self, viewpoint: Viewpoint) -> float:
        """From 1 if it shows only known ground, toward 0 if it opens up much that is unknown."""
        unknown = np.count_nonzero(self._layers.tiles.take(viewpoint.shown) == UNKNOWN)
        return 1 / (1 + unknown * CELL_M2 / OPENING_M2)

    def add(self, viewpoint: Viewpoint) -> None:
        self._claims.reshape(-1)[viewpoint.shown] += 1

    def remove(self, viewpoint: Viewpoint) -> None:
        self._claims.reshape(-1)[viewpoint.shown] -= 1

    def nominate(self, also: list[int], within: int, least_gain: float) -> None:
        """Picks the candidates: `also`, and cells spread over the ground up to that distance."""
        belief, paths = self._belief, self._belief.survey.paths
        near = paths.reached[paths.distances.take(paths.reached) <= within]
        spread = spread_out(belief.grid.costs, near, SPACING_CELLS, belief.step % SPACING_CELLS)
        cells = np.concatenate([np.array(also, np.int32), spread])
        gains = self._unclaimed_around(cells)
        worthwhile = (gains >= least_gain) | (paths.distances.take(cells) <= ALWAYS_WITHIN)
        chosen = np.flatnonzero(worthwhile)[:MOST_CANDIDATES]
        spans = np.full((len(chosen), 2), -1, np.int32)
        self._shown[0] = 1
        self._choice = _Choice(
            self._values, self._claims, cells[chosen], gains[chosen], spans, self._shown
        )

    def grow(self, ways: NDArray[np.int32], least_rate: float) -> list[Viewpoint]:
        """Adds viewpoints while one shows `least_rate` m² a second. `ways` are cells that the
        robot will pass anyway."""
        tree, choice, costs = self._tree, self._choice, self._belief.grid.costs
        bounds = Bounds(distance=int(self._belief.survey.paths.distances.take(choice.cells).max()))
        tree.flood(costs, ways, bounds)
        chosen: list[Viewpoint] = []
        while len(chosen) < MOST_NEW:
            seconds = LOOK_S + DETOUR * self._seconds(tree)
            best = _best_rate(self._layers, self._fan, choice, seconds, least_rate)
            if best < 0:
                break
            chosen.append(self._viewpoint(best))
            self.add(chosen[-1])
            if tree.distances.item(chosen[-1].cell) < FAR:
                tree.extend(costs, tree.descend(chosen[-1].cell), bounds)
        return chosen

    def slide(self, viewpoint: Viewpoint, before: int, after: int, rate: float) -> Viewpoint:
        """Moves a chosen viewpoint to where it costs least on the way between two cells. What it
        then no longer shows is priced at `rate` m² a second."""
        costs, tree, choice = self._belief.grid.costs, self._tree, self._choice
        seconds = np.zeros(len(choice.cells))
        limit = 0.0
        for end in (before, after):
            tree.flood(
                costs, np.array([end], np.int32), Bounds(goal=viewpoint.cell, cells=SLIDE_CELLS)
            )
            seconds += self._seconds(tree)
            limit += tree.distances.item(viewpoint.cell) * self._seconds_per_unit
        self.remove(viewpoint)
        gain = self.gain(viewpoint, claims=0)
        best = _best_saving(self._layers, self._fan, choice, limit - seconds, gain, rate)
        moved = viewpoint if best < 0 or limit > 1e4 else self._viewpoint(best)
        self.add(moved)
        return moved

    @property
    def _seconds_per_unit(self) -> float:
        return CELL_M / OPEN_COST / self._belief.body.max_speed

    def _seconds(self, paths: Paths) -> NDArray[np.float64]:
        return self._seconds_per_unit * paths.distances.take(self._choice.cells)

    def _viewpoint(self, candidate: int) -> Viewpoint:
        first, end = self._choice.spans[candidate]
        return Viewpoint(self._choice.cells.item(candidate), self._shown[first:end].copy())

    def _unclaimed_around(self, cells: NDArray[np.int32]) -> NDArray[np.float32]:
        """For each cell, the value in a square around it that holds all that it could show."""
        height, width = self._values.shape
        shape = height // BLOCK + 1, width // BLOCK + 1

        def blocks(cells: NDArray[np.int32]) -> NDArray[np.int32]:
            return cells // width // BLOCK * shape[1] + cells % width // BLOCK

        unclaimed = self._valued[self.claims(self._valued) == 0]
        sums = np.bincount(blocks(unclaimed), self.values(unclaimed), shape[0] * shape[1])
        side = 2 * int(planned_range_m(self._belief.body.detector_range) / CELL_M / BLOCK + 1) + 1
        around = ndimage.uniform_filter(sums.astype(float).reshape(shape), side) * side**2
        return around.take(blocks(cells)).astype(np.float32)


@kernel
def _gain(layers: KernelLayers, fan: KernelFan, choice: _KernelChoice, index: int) -> float:
    shown, spans = choice.shown, choice.spans
    if spans[index, 0] < 0:
        spans[index, 0] = shown[0]
        shown[0] += in_sight(layers, fan, choice.values, choice.cells[index], shown[shown[0] :])
        spans[index, 1] = shown[0]
    values, claims = choice.values.reshape(-1), choice.claims.reshape(-1)
    gain = np.float32(0)
    for cell in shown[spans[index, 0] : spans[index, 1]].view(np.uint32):
        gain += values[cell] * np.float32(claims[cell] == 0)
    return float(gain)


@kernel
def _best_rate(
    layers: KernelLayers, fan: KernelFan, choice: _KernelChoice, seconds: Doubles, least_rate: float
) -> int:
    """The candidate that shows most per second, or -1. A gain only falls as others are chosen,
    so most need no second reckoning."""
    best, best_rate = -1, least_rate
    for index in np.argsort(-choice.gains / seconds):
        if choice.gains[index] / seconds[index] <= best_rate:
            break
        choice.gains[index] = _gain(layers, fan, choice, index)
        if choice.gains[index] / seconds[index] > best_rate:
            best, best_rate = index, choice.gains[index] / seconds[index]
    return best


@kernel
def _best_saving(
    layers: KernelLayers,
    fan: KernelFan,
    choice: _KernelChoice,
    saved: Doubles,
    gain: float,
    rate: float,
) -> int:
    """The candidate that saves the most seconds, less those that its smaller gain is worth."""
    best, most = -1, LEAST_SAVING_S
    for index in np.argsort(-saved):
        if saved[index] <= most:
            break
        saving = saved[index] - max(gain - _gain(layers, fan, choice, index), 0) / rate
        if saving > most:
            best, most = index, saving
    return best
