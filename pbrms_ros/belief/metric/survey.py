"""The ground that the robot can reach, and how much of it is still to be searched."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.ground import CELL_M2, ROOMY_COST, STRUCK_COST, Ground, KernelLayers
from pbrms_ros.belief.metric.walkers import Walkers
from pbrms_ros.geometry import Points
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.kernel import Floats, Floats2, Ints, kernel
from pbrms_ros.grids.paths import Bounds, Paths
from pbrms_ros.messages import UNKNOWN
from pbrms_ros.snapshots import Array, Stateful

FRINGE_CELLS = 10  # Unknown ground is followed this far from the known.
FLOOR_SHARE = 0.5  # Of that. The rest is inside walls and furniture.
# A cell at that depth stands for more that lies behind it. The first few may be a shadow's tip,
# and any further ones are a way into a room.
BEYOND_M2 = 0.04
SHADOW_TIP_CELLS = 12
ROOM_BEYOND_M2 = 1.0
# By a cell's cost. People are seldom where the robot hardly fits, since they hardly do either.
_ROOMINESS = np.interp(
    np.arange(256), [ROOMY_COST - 3, ROOMY_COST + 1, STRUCK_COST - 1, STRUCK_COST], [1, 0.1, 0.1, 1]
).astype(np.float32)
_HINT_RING = 0.6 * np.exp(1j * np.arange(24) * np.pi / 12)  # From here a hint can be reached.
FOOTHOLD_M = 0.45  # A robot that stands on blocked cells sets off from open ones this near.
_TIGHT_COST = 40  # No way into the unknown leads through a tighter cell.
_LOOKS_THAT_COUNT = 60


class Areas(NamedTuple):
    """In m², of the ground that was reached."""

    floor: float = 0.0  # Known to be floor.
    unsearched: float = 0.0  # Of that, weighed by the chance that each look missed someone.
    unknown: float = 0.0  # A guess at the floor that the lidar has not seen.
    walkers: float = 0.0  # The weight of the walkers' particles.


class Survey(Stateful):
    paths: Paths  # From the robot.
    values: Array  # The m² of unsearched floor that each cell stands for.
    valued: Array  # The cells that may have a value.
    areas: Areas
    whole: bool  # False if it stopped short of some ground that can be reached.

    def __init__(self, ground: Ground, walkers: Walkers) -> None:
        self._ground, self._walkers = ground, walkers
        self.paths = Paths()
        self.values = np.empty((0, 0), np.float32)
        self.valued = np.empty(0, np.int32)
        self.areas = Areas()
        self.whole = True

    @property
    def fits_ground(self) -> bool:
        """False once the map has grown, which changes each cell's index."""
        return self.values.shape == self._ground.tiles.shape

    def take(self, origins: list[complex], missed: float, most_cells: int = FAR) -> None:
        ground = self._ground
        if self.fits_ground:
            self.values.put(self.valued, 0)
        else:
            self.values = np.zeros(ground.tiles.shape, np.float32)
        sources = np.concatenate([foothold(ground, origin) for origin in origins])
        self.whole = self.paths.flood(ground.costs, sources, Bounds(cells=most_cells))
        reached = self.paths.reached
        fringe, edge_from, floor, unsearched = _value(
            ground.layers, reached, still_missed(missed), self.values
        )
        self._edge = fringe[edge_from:]
        unknown = float(self.values.take(fringe).sum()) + len(self._edge) * BEYOND_M2
        unknown += max(len(self._edge) - SHADOW_TIP_CELLS, 0) * ROOM_BEYOND_M2
        self.valued = np.concatenate([reached, fringe])
        _, weights = self._reached_walkers()
        self.areas = Areas(floor, unsearched, unknown, float(weights.sum()))

    def add_points(self, points: Points, m2: NDArray[np.float64]) -> None:
        reachable = self.can_reach(points)
        cells = self._ground.indices(points[reachable])
        self.values.put(cells, m2[reachable])
        self.valued = np.append(self.valued, cells)

    def add_beyond(self, m2: float) -> None:
        self.values.reshape(-1)[self._edge] += m2

    def add_walkers(self, per_still_person: float) -> None:
        cells, weights = self._reached_walkers()
        np.add.at(self.values.reshape(-1), cells, weights * np.float32(per_still_person))

    def can_reach(self, points: Points) -> NDArray[np.bool_]:
        around = self._ground.indices((points[:, None] + _HINT_RING).ravel())
        distances = self.paths.distances.take(around).reshape(-1, len(_HINT_RING))
        return distances.min(axis=1) < FAR

    def _reached_walkers(self) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        cells = self._ground.indices(self._walkers.points)
        reached = self.paths.distances.take(cells) < FAR
        return cells[reached], self._walkers.weights[reached]


def foothold(ground: Ground, point: complex) -> NDArray[np.int32]:
    """The open cell nearest to a point, or else the point's own, as the source of a flood."""
    around = ground.disc(point, FOOTHOLD_M)
    first_open = (ground.costs.take(around) > 0).argmax()
    return around[first_open : first_open + 1]


def still_missed(missed: float) -> NDArray[np.float32]:
    """The chance that a person is still undetected, by the count of looks."""
    chances = missed ** np.arange(_LOOKS_THAT_COUNT + 1.0)
    return np.where(chances < 1e-3, 0, chances).astype(np.float32)


@kernel
def _value(
    layers: KernelLayers, reached: Ints, chances: Floats, values: Floats2
) -> tuple[NDArray[np.int32], int, float, float]:
    """Values the reached cells and the unknown ones next to them. Returns those unknown ones,
    where the deepest begin among them, and the area and the value of the reached ones."""
    width = values.shape[1]
    value, looks = values.reshape(-1), layers.looks.reshape(-1)
    tiles, fits = layers.tiles.reshape(-1), layers.fits.reshape(-1)
    floor = unsearched = 0.0
    for cell in reached:
        value[cell] = CELL_M2 * _ROOMINESS[fits[cell]] * chances[min(looks[cell], len(chances) - 1)]
        unsearched += value[cell]
        floor += CELL_M2 * _ROOMINESS[fits[cell]]
    fringe = [np.int32(0)][:0]
    rim = reached
    first = 0
    for _ in range(FRINGE_CELLS):
        first = len(fringe)
        for cell in rim:
            for near in (cell - 1, cell + 1, cell - width, cell + width):
                if (
                    tiles[near] == UNKNOWN
                    and 0 < fits[near] <= _TIGHT_COST
                    and not value[near]
                    and not looks[near]
                ):
                    value[near] = FLOOR_SHARE * CELL_M2 * _ROOMINESS[fits[near]]
                    fringe.append(np.int32(near))
        rim = np.array(fringe[first:], np.int32)
    return np.array(fringe, np.int32), first, floor, unsearched
