"""Plans where to look next: the shortest path that brings the most into view per step."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.grids.flood import Flood
from pbrms_ros.grids.kernel import Bytes2, Floats2, Ints, Ints2, kernel
from pbrms_ros.messages import HEADINGS, UNKNOWN, Cell

LEG = 4  # The agent follows a plan's first straight line this far, and then plans again.
MAX_REACH = 16
UNKNOWN_WORTH = 2.0  # Of floor that was never seen, since it may also hold a door or a key.
DISCOUNT = 0.93


class Style(NamedTuple):
    """A cell's worth is divided by (worth around it + `base`) ** `tidiness`. That finishes
    corners and slivers while they are near, which is cheaper than coming back for them."""

    tidiness: float
    base: float
    overhead: float  # Steps added to every path's length; more favours long paths.


# Fitted by CMA-ES to the steps that five-room buildings take.
FIRST_LOOK = Style(tidiness=2.3, base=0.3, overhead=0.6)
SECOND_LOOK = Style(tidiness=1.5, base=0.7, overhead=3.0)


@kernel
def survey(reached: Ints, tiles: Bytes2, floor: Bytes2, mass: Floats2) -> tuple[float, int, int]:
    """The mass, the floor cells and the unknown cells among those reached."""
    total, area, unknown = 0.0, 0, 0
    for cell in reached:
        unknown += tiles.flat[cell] == UNKNOWN
        if floor.flat[cell]:
            total += mass.flat[cell]
            area += 1
    return total, area, unknown


def next_viewpoint(
    grid: BeliefMap,
    flood: Flood,
    costs: NDArray[np.uint8],
    scale: float,
    style: Style,
    heading: int | None,
) -> Cell | None:
    """`flood` has spread over `costs` from the agent. Mass counts in proportion below `scale`,
    and by its logarithm above, as a little has to be cleared just as a lot has."""
    reach = min(grid.reach, MAX_REACH)
    worth, top, left = _worth(
        flood.reached, grid.tiles, grid.floor, grid.mass, reach, max(scale, 1e-30)
    )
    _tidy(worth, reach, style.tidiness, style.base)
    way, turn = -1 if heading is None else heading, int(grid.vocabulary.turns)
    end = _best_leg(
        flood.reached, flood.distances, costs, worth, top, left, reach, style.overhead, way, turn
    )
    return grid.cell(end) if end >= 0 else None


@kernel
def _summed(values: Floats2) -> NDArray[np.float32]:
    """A summed-area table, with a leading row and column of zeros."""
    table = np.zeros((values.shape[0] + 1, values.shape[1] + 1), np.float32)
    for i in range(values.shape[0]):
        run = np.float32(0)
        for j in range(values.shape[1]):
            run += values[i, j]
            table[i + 1, j + 1] = table[i, j + 1] + run
    return table


@kernel
def _around(table: Floats2, i: int, j: int, rows: int, columns: int) -> float:
    """The sum over the cells within so many rows and columns of (i, j)."""
    top, bottom, left, right = i - rows, i + rows + 1, j - columns, j + columns + 1
    return max(table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left], 0)


@kernel
def _worth(
    reached: Ints, tiles: Bytes2, floor: Bytes2, mass: Floats2, reach: int, scale: float
) -> tuple[NDArray[np.float32], int, int]:
    """What it is worth to see each reached cell, as a patch and its corner in the map."""
    width = tiles.shape[1]
    top, bottom = reached.min() // width - reach, reached.max() // width + reach
    columns = reached % np.int32(width)
    left, right = columns.min() - reach, columns.max() + reach
    worth = np.zeros((bottom - top + 1, right - left + 1), np.float32)
    full = math.log1p(1 / scale)
    for cell in reached:
        row, column = divmod(cell, width)
        if floor[row, column]:
            worth[row - top, column - left] = math.log1p(mass[row, column] / scale) / full
        elif tiles[row, column] == UNKNOWN:
            worth[row - top, column - left] = UNKNOWN_WORTH
    return worth, top, left


@kernel
def _tidy(worth: Floats2, reach: int, tidiness: float, base: float) -> None:
    table, window = _summed(worth), (2 * reach + 1) ** 2
    for i in range(reach, worth.shape[0] - reach):
        for j in range(reach, worth.shape[1] - reach):
            if worth[i, j]:
                around = np.float32(_around(table, i, j, reach, reach) / window + base)
                worth[i, j] /= around ** np.float32(tidiness)


@kernel
def _best_leg(
    reached: Ints,
    distances: Ints2,
    costs: Bytes2,
    worth: Floats2,
    top: int,
    left: int,
    reach: int,
    overhead: float,
    heading: int,
    turn: int,
) -> int:
    """Dynamic programming over all shortest paths. A step gains the window's leading edge, and
    a quarter turn takes `turn` steps."""
    width, table = costs.shape[1], _summed(worth)
    gains, ways = np.full(worth.shape, -1, np.float32), np.full(worth.shape, -1, np.int8)
    start = reached[0] // width - top, reached[0] % width - left
    gains[start], ways[start] = 0, heading
    turning = np.zeros(worth.shape, np.int32)
    best, best_rate, level, discount = start, 1e-4, 0, 1.0
    for cell in reached[1:]:
        if not costs.flat[cell]:
            continue
        i, j, distance = cell // width - top, cell % width - left, distances.flat[cell]
        if distance != level:
            level, discount = distance, DISCOUNT**distance
        length = distance + overhead
        for way, (down, right) in enumerate(HEADINGS):
            before = i - down, j - right
            shortest = distances.flat[cell - down * width - right] == distance - costs.flat[cell]
            if shortest and gains[before] >= 0:
                rows, columns = abs(right) * reach, abs(down) * reach
                edge = _around(table, i + down * reach, j + right * reach, rows, columns)
                gain = gains[before] + edge * discount + 1e-5 * (ways[before] == way)
                turns = turning[before] + turn * (2 - abs(abs(ways[before] - way) - 2))
                if gain * (1 + turning[i, j] / length) > gains[i, j] * (1 + turns / length):
                    gains[i, j], ways[i, j], turning[i, j] = gain, way, turns
        rate = gains[i, j] / (length + turning[i, j])
        if rate > best_rate:
            best, best_rate = (i, j), rate
    if best == start:
        return -1
    first, run = ways[best], 0
    while best != start:
        run = run + 1 if ways[best] == first else 1
        first = ways[best]
        best = best[0] - HEADINGS[first][0], best[1] - HEADINGS[first][1]
    return reached[0] + min(run, LEG) * (HEADINGS[first][0] * width + HEADINGS[first][1])
