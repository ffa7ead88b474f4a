"""Small scenes drawn as text, and the plain whole-map equations that the fast code must equal."""

import networkx as nx
import numpy as np

from pbrms_ros.messages import HEADINGS, Observation

CODES = dict(zip(".#D/Cc$kPE@", [0, 5, 10, 20, 30, 40, 50, 60, 70, 80, 0], strict=True))


def sight(picture, step=0, ids=None, corner=(0, 0), confidence=1.0, position=None):
    """Everything in the picture but `?`, seen from `@`. `ids` maps symbols or cells to ids."""
    cells, ids = [], ids or {}
    for row, line in enumerate(picture.split(), corner[0]):
        for column, symbol in enumerate(line, corner[1]):
            position = (row, column) if symbol == "@" else position
            if symbol != "?":
                label = ids.get((row, column), ids.get(symbol, -1))
                cells.append((row, column, CODES[symbol], label))
    sure = np.full(len(cells), confidence, np.float32)
    return Observation(0, step, position, None, np.array(cells, np.int32), sure)


def distances_from(costs, start):
    """Equation 1 by Dijkstra. `costs` has each cell's cost to enter; 0 or absent blocks."""
    graph = nx.DiGraph()
    for cell in [start, *(cell for cell, cost in costs.items() if cost)]:
        for down, right in HEADINGS:
            near = cell[0] + down, cell[1] + right
            graph.add_edge(cell, near, weight=max(costs.get(near, 0), 1))
    return nx.single_source_dijkstra_path_length(graph, start)


def potential(costs, layers, power):
    """Equations 1 to 4 as the paper writes them. A layer is (seed cells, peak, sigma)."""
    cells = list(costs)
    phi = np.zeros(len(cells))
    for seeds, peak, sigma in layers:
        maps = [distances_from(costs, seed) for seed in seeds]
        d = np.array([min(each.get(cell, np.inf) for each in maps) for cell in cells])
        tilde = np.maximum(phi, peak * np.exp(-(d**2) / (2 * sigma**2)))
        phi = tilde.max() * (tilde / tilde.max()) ** power
    return dict(zip(cells, phi, strict=True))


def known_costs(grid):
    return {grid.cell(index): grid.costs.item(index) for index in np.flatnonzero(grid.tiles != 255)}
