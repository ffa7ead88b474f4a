"""The shortest route through a machine: Dijkstra's algorithm over pairs of its node and a cell."""

import heapq
from typing import Annotated, Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.kernel import Bytes, Bytes2, Flags, Flags2, Ints, Ints2, kernel
from pbrms_ros.grids.types import record
from pbrms_ros.grids.walls import walled
from pbrms_ros.messages import Cell

NO_NODE = -1
MAX_PAIRS = 100_000  # A search stops here, with the route that has got furthest.
_NO_TARGET = -1

Bits = Annotated[NDArray[np.uint64], numba.uint64[::1]]


class Rules(NamedTuple):
    """A machine of at most 64 nodes, as tables."""

    after: Ints2  # By node and tile code: the node that such a target leads to, or NO_NODE.
    barred: Bytes2  # By node and tile code: no path crosses it.
    acts: Flags  # By node: a target takes an action, besides the walk to it.
    edges_left: Ints  # By node: the fewest to a goal.
    stood_on: Bytes  # By tile code: the route goes on from the target, and not from beside it.
    ends: Bytes  # By tile code: nothing can follow it.


class FirstLeg(NamedTuple):
    node: int
    max_steps: int
    excluded: Flags2  # Cells that cannot be its target.


class _Ground(NamedTuple):
    tiles: Bytes2
    costs: Bytes2
    walls: Bytes2


class Routes:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._settled = np.empty(0, np.uint64)  # By cell, a bit for each node. 0 between searches.

    def first_target(
        self, rules: Rules, start: Cell, first: FirstLeg, known: NDArray[np.bool_]
    ) -> int | None:
        """The flat index of the first target on the shortest of the routes that get nearest to a
        goal. `known` says, by tile code, which tiles are on the map."""
        grid = self._grid
        if self._settled.size != grid.tiles.size:
            self._settled = np.zeros(grid.tiles.size, np.uint64)
        row, column = grid.at(start)
        found = _first_target(
            _Ground(grid.tiles, grid.costs, grid.walls),
            rules,
            first,
            row * grid.tiles.shape[1] + column,
            _fewest_edges_left(rules.after, rules.edges_left, known, first.node),
            self._settled,
        )
        return None if found == _NO_TARGET else found


@kernel
def _fewest_edges_left(after: Ints2, edges_left: Ints, known: Flags, start: int) -> int:
    """How near to a goal the known tiles could bring the machine. A search can stop there."""
    fewest = FAR
    reached = np.zeros(len(after), np.bool_)
    pending = [np.int32(start)]
    while pending:
        for tile, node in enumerate(after[pending.pop()]):
            if node != NO_NODE and known[tile] and not reached[node]:
                reached[node] = True
                fewest = min(fewest, edges_left[node])
                pending.append(node)
    return fewest


@kernel
def _first_target(
    ground: Annotated[_Ground, record(_Ground)],
    rules: Annotated[Rules, record(Rules)],
    first: Annotated[FirstLeg, record(FirstLeg)],
    start: int,
    enough: int,
    settled: Bits,
) -> int:
    tiles = ground.tiles.reshape(-1)
    costs = ground.costs.reshape(-1)
    width = ground.tiles.shape[1]
    best_target = _NO_TARGET
    best_edges_left = FAR
    visited: list[int] = []
    # An entry is a route's steps, those of its first leg, its node, its cell and its first target.
    heap: list[tuple[Any, ...]] = [(0, 0, first.node, start, _NO_TARGET)]
    while heap and len(visited) < MAX_PAIRS:
        steps, first_steps, node, cell, target = heapq.heappop(heap)
        if target != _NO_TARGET and rules.edges_left[node] < best_edges_left:
            best_target = target
            best_edges_left = rules.edges_left[node]
            if best_edges_left <= enough:
                break
        bit = np.uint64(1) << np.uint64(node)
        if settled[cell] & bit or rules.ends[tiles[cell]] or rules.edges_left[node] == 0:
            continue
        settled[cell] |= bit
        visited.append(cell)
        for way, near in enumerate((cell - width, cell + 1, cell + width, cell - 1, cell)):
            if near == cell:  # A target underfoot counts only for a state that acts on it.
                if not (rules.acts[node] and costs[cell]):
                    continue
                arrival = steps
            elif walled(ground.walls, cell, way):
                continue
            else:
                arrival = steps + max(costs[near], 1)
            tile = tiles[near]
            if costs[near] and not (rules.barred[node, tile] or settled[near] & bit):
                heapq.heappush(heap, (arrival, first_steps, node, near, target))
            successor = np.int64(rules.after[node, tile])
            if successor == NO_NODE:
                continue
            done = arrival + (1 if rules.acts[node] and costs[near] else 0)
            stand = near if rules.stood_on[tile] else cell
            if target != _NO_TARGET:
                heapq.heappush(heap, (done, first_steps, successor, stand, target))
            elif arrival <= first.max_steps and not first.excluded.flat[near]:
                heapq.heappush(heap, (done, arrival, successor, stand, near))
    for cell in visited:
        settled[cell] = 0
    return best_target
