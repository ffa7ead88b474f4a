"""Plans where to look next: the shortest path that brings the most into view per step."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import Bytes2, Floats, Floats2, Ints, Ints2, kernel
from pbrms_ros.messages import UNKNOWN

P = np.array([0.003, 0.7, 0.6, 3.0, 4, 1.0, 0.15, 0.0, 3, 1.0], np.float32)


@kernel
def survey(reached: Ints, tiles: Bytes2, floor: Bytes2, mass: Floats2) -> tuple[float, int, int]:
    """The mass, the floor cells and the unknown cells among those reached."""
    total, area, unknown = 0.0, 0, 0
    for cell in reached:
        at = cell // tiles.shape[1], cell % tiles.shape[1]
        unknown += tiles[at] == UNKNOWN
        if floor[at]:
            total += mass[at]
            area += 1
    return total, area, unknown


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
def _box(table: Floats2, top: int, left: int, bottom: int, right: int) -> float:
    return (
        table[bottom + 1, right + 1]
        - table[top, right + 1]
        - table[bottom + 1, left]
        + table[top, left]
    )


@kernel
def _worth(
    rows: Ints,
    columns: Ints,
    top: int,
    left: int,
    tiles: Bytes2,
    floor: Bytes2,
    mass: Floats2,
    reach: int,
    scale: float,
    p: Floats,
) -> NDArray[np.float32]:
    """What it is worth to see each cell of the patch whose corner is (top, left)."""
    shape = rows.max() + rows.min() + 1, columns.max() + columns.min() + 1
    worth = np.zeros(shape, np.float32)
    unknown = math.log1p(1 / scale)
    edge = []
    for index in range(len(rows)):
        i, j = np.int64(rows[index]), np.int64(columns[index])
        if floor[top + i, left + j]:
            worth[i, j] = (math.log1p(mass[top + i, left + j] / scale) / unknown) ** p[9]
        elif tiles[top + i, left + j] == UNKNOWN:
            worth[i, j] = p[5]
            edge.append((i, j, 1))
    for i, j, depth in edge:
        if depth < p[8]:
            for k, m in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
                if tiles[top + k, left + m] == UNKNOWN and worth[k, m] == 0:
                    worth[k, m] = worth[i, j] * p[1]
                    edge.append((k, m, depth + 1))
    table = _summed(worth)
    for i in range(reach, shape[0] - reach):
        for j in range(reach, shape[1] - reach):
            if worth[i, j] > 0:
                around = (
                    _box(table, i - reach, j - reach, i + reach, j + reach) / (2 * reach + 1) ** 2
                )
                worth[i, j] /= (max(around, 0) + p[6]) ** p[2]
    return worth


@kernel
def best_leg(
    reached: Ints,
    distances: Ints2,
    costs: Bytes2,
    tiles: Bytes2,
    floor: Bytes2,
    mass: Floats2,
    reach: int,
    scale: float,
    heading: int,
    p: Floats,
) -> int:
    width, pad = tiles.shape[1], reach + 6
    rows, columns = (reached // width).astype(np.int32), (reached % width).astype(np.int32)
    top, left = rows.min() - pad, columns.min() - pad
    rows -= top
    columns -= left
    worth = _worth(rows, columns, top, left, tiles, floor, mass, reach, scale, p)
    table = _summed(worth)
    gains, ways = np.full(worth.shape, -1, np.float32), np.full(worth.shape, -1, np.int8)
    gains[rows[0], columns[0]] = 0
    ways[rows[0], columns[0]] = heading
    best, best_rate = 0, 1e-4
    steps = ((-1, 0), (0, 1), (1, 0), (0, -1))
    for index in range(1, len(rows)):
        i, j = rows[index], columns[index]
        cost, distance = costs[top + i, left + j], distances[top + i, left + j]
        if not cost:
            continue
        for way in range(4):
            down, right = steps[way]
            if (
                distances[top + i - down, left + j - right] != distance - cost
                or gains[i - down, j - right] < 0
            ):
                continue
            if down:
                fresh = _box(table, i + down * reach, j - reach, i + down * reach, j + reach)
            else:
                fresh = _box(table, i - reach, j + right * reach, i + reach, j + right * reach)
            gain = gains[i - down, j - right] + max(fresh, 0) * (1 - p[7]) ** distance
            if ways[i - down, j - right] == way:
                gain += 1e-5
            if gain > gains[i, j]:
                gains[i, j], ways[i, j] = gain, way
        rate = gains[i, j] / (distance + p[3])
        if rate > best_rate:
            best, best_rate = index, rate
    if not best:
        return -1
    i, j = np.int64(rows[best]), np.int64(columns[best])
    end, way, length = (i, j), ways[i, j], 0
    while (i, j) != (np.int64(rows[0]), np.int64(columns[0])):
        if ways[i, j] != way:
            end, way, length = (i, j), ways[i, j], 0
        i, j, length = i - steps[way][0], j - steps[way][1], length + 1
    length = min(length, int(p[4]))
    return (top + i + steps[way][0] * length) * width + left + j + steps[way][1] * length
