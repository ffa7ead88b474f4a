"""Puts stops in the order that ends soonest and shows the most early on."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from pbrms_ros.control.metric.spreading import spread_out
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.kernel import Ints, Ints2, kernel
from pbrms_ros.grids.paths import OPEN_COST, Bounds, Paths
from pbrms_ros.grids.types import Doubles, Doubles2

WAYPOINT_CELLS = 12  # Between two waypoints, unless that makes too many.
MOST_WAYPOINTS = 200
LONGEST_MOVED = 8  # Stops in a stretch that is moved as one.
MOST_PASSES = 8
TIME, WEIGHT, COST = range(3)  # The rows of an order's sums. A cost is weight x time.
_TINY = 1e-6


def distances_between(
    paths: Paths, costs: NDArray[np.uint8], cells: NDArray[np.int32], reached: NDArray[np.int32]
) -> NDArray[np.float64]:
    """Between each two cells, over the reached ground, from one flood.

    Waypoints are spread over the ground. The ground nearest to each borders on that of a few
    others, and longer ways lead from one waypoint to the next.
    """
    ends, nodes = np.unique(cells, return_inverse=True)
    spacing = max(WAYPOINT_CELLS, round((len(reached) / MOST_WAYPOINTS) ** 0.5))
    waypoints = np.concatenate([ends, spread_out(costs, reached, spacing, 0)])
    paths.flood(costs, waypoints, Bounds(cells=len(reached) * 5 // 4))
    links = _links(paths.distances, paths.owners, paths.reached, len(waypoints))
    between = dijkstra(csr_matrix(links), directed=False, indices=np.arange(len(ends)))
    return between[nodes][:, nodes]


@kernel
def _links(distances: Ints2, owners: Ints2, reached: Ints, count: int) -> Ints2:
    """0 where two waypoints' grounds do not border."""
    width = distances.shape[1]
    distance, owner = distances.reshape(-1), owners.reshape(-1)
    links = np.zeros((count, count), np.int32)
    for cell in reached:
        for near in (cell + 1, cell + width - 1, cell + width, cell + width + 1):
            if distance[near] < FAR and owner[near] != owner[cell]:
                way = distance[cell] + distance[near] + OPEN_COST
                pair = min(owner[cell], owner[near]), max(owner[cell], owner[near])
                if links[pair] == 0 or way < links[pair]:
                    links[pair] = way
    return links


@kernel
def _sums(seconds: Doubles2, weights: Doubles, order: Ints) -> Doubles2:
    """For each place in the order: its TIME, and the WEIGHT and the COST up to it."""
    sums = np.zeros((3, len(order)))
    for place in range(1, len(order)):
        weight = weights[order[place]]
        sums[TIME, place] = sums[TIME, place - 1] + seconds[order[place - 1], order[place]]
        sums[WEIGHT, place] = sums[WEIGHT, place - 1] + weight
        sums[COST, place] = sums[COST, place - 1] + weight * sums[TIME, place]
    return sums


@kernel
def _spliced_cost(
    seconds: Doubles2, order: Ints, sums: Doubles2, head: int, pieces: Ints2
) -> float:
    """Of the order up to `head`, and then each piece of it, from its first place to its last.
    A piece whose last place comes before its first is driven backward."""
    time = sums[TIME, head]
    cost = sums[COST, head]
    node = order[head]
    for piece in range(len(pieces)):
        first, last = pieces[piece, 0], pieces[piece, 1]
        low, high = min(first, last), max(first, last)
        weight = sums[WEIGHT, high] - sums[WEIGHT, low - 1]
        old_cost = sums[COST, high] - sums[COST, low - 1]
        time += seconds[node, order[first]]
        cost += weight * time + abs(old_cost - weight * sums[TIME, first])
        time += sums[TIME, high] - sums[TIME, low]
        node = order[last]
    return cost


@kernel
def _splice(order: Ints, head: int, pieces: Ints2) -> None:
    old = order.copy()
    for first, last in pieces:
        step = 1 if last >= first else -1
        for place in range(first, last + step, step):
            head += 1
            order[head] = old[place]


@kernel
def _improve(seconds: Doubles2, weights: Doubles, order: Ints) -> bool:
    """One pass of 2-opt and Or-opt. Returns whether it changed the order."""
    end = len(order) - 1
    sums = _sums(seconds, weights, order)
    reversal = np.empty((2, 2), np.int32)
    swap = np.empty((3, 2), np.int32)
    changed = False
    for first in range(1, end):
        head = first - 1
        for last in range(first + 1, end):
            reversal[0, 0], reversal[0, 1] = last, first
            reversal[1, 0], reversal[1, 1] = last + 1, end
            if _spliced_cost(seconds, order, sums, head, reversal) < sums[COST, end] - _TINY:
                _splice(order, head, reversal)
                sums = _sums(seconds, weights, order)
                changed = True
            # The stretch is cut in two, and its parts change places. The short one may turn.
            for short in range(1, min(LONGEST_MOVED, last - first) + 1):
                for variant in range(4):
                    short_leads = variant < 2
                    cut = first + short if short_leads else last + 1 - short
                    swap[0, 0], swap[0, 1] = cut, last
                    swap[1, 0], swap[1, 1] = first, cut - 1
                    swap[2, 0], swap[2, 1] = last + 1, end
                    if variant % 2:
                        turned = 1 if short_leads else 0
                        swap[turned, 0], swap[turned, 1] = swap[turned, 1], swap[turned, 0]
                    if _spliced_cost(seconds, order, sums, head, swap) < sums[COST, end] - _TINY:
                        _splice(order, head, swap)
                        sums = _sums(seconds, weights, order)
                        changed = True
    return changed


@kernel
def best_order(seconds: Doubles2, weights: Doubles, ordered: int) -> Ints:
    """From the first node to the last through all the others, for the least sum of weight x time
    of arrival. Nodes 1 to `ordered` are in a good order already."""
    end = len(weights) - 1
    nodes = list(range(ordered + 1))
    nodes.append(end)
    for node in range(ordered + 1, end):
        best_place = 1
        least = np.inf
        for place in range(1, len(nodes)):
            before, after = nodes[place - 1], nodes[place]
            detour = seconds[before, node] + seconds[node, after] - seconds[before, after]
            if detour < least:
                best_place = place
                least = detour
        nodes.insert(best_place, node)
    order = np.array(nodes, np.int32)
    for _ in range(MOST_PASSES):
        if not _improve(seconds, weights, order):
            break
    return order
