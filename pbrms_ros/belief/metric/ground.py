"""A robot's map: cells of 0.1 m, each of which keeps the exact place of the obstacle in it.

Kernels work on *places*: column + i row, in cells, counted from the first element of the layers.
"""

import math
from functools import lru_cache
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.geometry import Points
from pbrms_ros.grids.grid import BLOCK, Grid, Layer
from pbrms_ros.grids.kernel import Bytes2, Flags2, kernel
from pbrms_ros.grids.paths import OPEN_COST
from pbrms_ros.grids.types import Counts2, Offsets2, Signed2, record
from pbrms_ros.messages import UNKNOWN, Cell
from pbrms_ros.snapshots import Array

CELL_M = 0.1
CELL_M2 = CELL_M**2
FREE = -1  # In `evidence`.
HINT_RIM, HINT_CENTRE = 1, 2

# The cost of a cell by the metres that the robot has to spare there. With less, it is blocked.
# The best quarter of a cell counts, so a gap with 0.1 m to spare is open at any angle.
SPARE_M = (0.072, 0.1, 0.13, 0.19)
COSTS = (70, 26, 14, OPEN_COST)
ROOMY_COST = 14  # A cell that costs less has room for a person.
STRUCK_COST = 200  # Where the robot has stalled,
STRIKES_TO_BLOCK = 3  # until it has done so this often.
_ALONG_A_STEP = np.linspace(0, 1, 5).astype(complex)


class Layers(NamedTuple):
    """The layers that kernels share."""

    tiles: Bytes2
    costs: Bytes2
    evidence: Signed2
    offsets: Offsets2
    hits: Bytes2
    crossings: Bytes2
    fits: Bytes2
    trodden: Bytes2
    strikes: Bytes2
    looks: Counts2
    glimpses: Bytes2
    hints: Bytes2
    fruitless: Bytes2
    dirty: Flags2


KernelLayers = Annotated[Layers, record(Layers)]


class Ground(Grid):
    LAYERS: ClassVar[dict[str, Layer]] = Grid.LAYERS | {
        "evidence": Layer(np.int8, 0),
        "offsets": Layer(np.complex64, 0),
        "hits": Layer(np.uint8, 0),
        "crossings": Layer(np.uint8, 0),
        "fits": Layer(np.uint8, OPEN_COST),
        "trodden": Layer(np.uint8, 0),
        "strikes": Layer(np.uint8, 0),
        "looks": Layer(np.uint16, 0),
        "glimpses": Layer(np.uint8, 0),
        "hints": Layer(np.uint8, 0),
        "fruitless": Layer(np.uint8, 0),
        "dirty": Layer(np.bool_, False, BLOCK),
    }
    evidence: Array  # Above 0 for an obstacle, FREE, or 0 if no beam has been there.
    offsets: Array  # The mean of the hits in the cell, from its centre.
    hits: Array  # How many that mean is of.
    crossings: Array  # How often a beam has passed through.
    fits: Array  # The cost that the cell has or would have as floor.
    trodden: Array  # 1 where the robot has driven.
    strikes: Array  # How often the robot has failed to get through.
    looks: Array  # How often the detector has had it in view.
    glimpses: Array  # How often it would have seen a solid person whose centre is there.
    hints: Array  # Where the lidar shows something of a person's shape.
    fruitless: Array  # Visits that should have brought it into view, and did not.
    dirty: Array  # Blocks whose tiles and costs are out of date.

    def __init__(self, floor: int, wall: int) -> None:
        super().__init__()
        self.floor, self.wall = floor, wall

    @property
    def layers(self) -> Layers:
        return Layers(*map(self.__getattribute__, Layers._fields))

    def place(self, point: complex) -> complex:
        return point.conjugate() / CELL_M - complex(self.left, self.top)

    def places(self, points: Points) -> Points:
        return points.conj() / CELL_M - complex(self.left, self.top)

    def index(self, point: complex) -> int:
        place = self.place(point)
        return round(place.imag) * self.tiles.shape[1] + round(place.real)

    def indices(self, points: Points) -> NDArray[np.int32]:
        places = self.places(points)
        return (places.imag.round() * self.tiles.shape[1] + places.real.round()).astype(np.int32)

    def point(self, index: int) -> complex:
        return point_of(self.cell(index))

    def points(self, indices: NDArray[np.int32]) -> Points:
        rows, columns = np.divmod(indices, self.tiles.shape[1])
        return (columns + self.left - 1j * (rows + self.top)) * CELL_M

    def disc(self, centre: complex, radius_m: float) -> NDArray[np.int32]:
        """The cells whose centres are within the radius, nearest first."""
        span = np.arange(-math.ceil(radius_m / CELL_M), math.ceil(radius_m / CELL_M) + 1)
        square = (span[:, None] * self.tiles.shape[1] + span).ravel() + self.index(centre)
        distances = np.abs(self.points(square) - centre)
        nearest = distances.argsort(kind="stable")
        return square[nearest[distances[nearest] <= radius_m]].astype(np.int32)

    def make_room(self, centre: complex, radius_m: float) -> None:
        row, column = cell_of(centre)
        rim = np.array([[row + math.ceil(radius_m / CELL_M), column]], np.int32)
        self.cover((row, column), rim)

    def set_strikes(self, cells: NDArray[np.int32], strikes: NDArray[np.uint8] | int) -> None:
        self.strikes.put(cells, strikes)
        self._outdate(cells)

    def tread(self, start: complex, end: complex) -> None:
        """Notes that the robot has driven from one point to another."""
        cells = self.indices(start + (end - start) * _ALONG_A_STEP)
        # A navigator may drive where we would not, and the way back out must stay open.
        if (barred := cells[self.strikes.take(cells) >= STRIKES_TO_BLOCK]).size:
            self.set_strikes(barred, 1)
        cells = cells[self.trodden.take(cells) == 0]
        self.trodden.put(cells, 1)
        self._outdate(cells[self.fits.take(cells) == 0])

    def _outdate(self, cells: NDArray[np.int32]) -> None:
        rows, columns = np.divmod(cells, self.tiles.shape[1])
        self.dirty[rows // BLOCK, columns // BLOCK] = True

    def refresh(self, robot_radius: float) -> NDArray[np.int32]:
        """Brings tiles and costs up to date. A change is: row, column, tile, cost, old tile."""
        changes = _refresh(self.layers, _prices(robot_radius), self.floor, self.wall)
        changes[:, 0] += self.top
        changes[:, 1] += self.left
        return changes


def cell_of(point: complex) -> Cell:
    return round(-point.imag / CELL_M), round(point.real / CELL_M)


def point_of(cell: Cell) -> complex:
    return complex(cell[1], -cell[0]) * CELL_M


@lru_cache(maxsize=4)
def _prices(robot_radius: float) -> NDArray[np.uint8]:
    """The cost by the room around a cell in centimetres: in row 1 if it is trodden, else row 0.
    A gap that the robot has come through stays open, or a closer look at it could shut it in."""
    spare = np.arange(math.ceil(100 * (robot_radius + SPARE_M[-1])) + 2) / 100 - robot_radius
    untrodden = np.interp(spare, SPARE_M, COSTS, left=0)
    trodden = np.interp(spare, SPARE_M, COSTS) * (spare >= 0)
    return np.array([untrodden, trodden], np.uint8)


def influence_cells(robot_radius: float) -> int:
    """How far from an obstacle it changes the cost."""
    return math.ceil((robot_radius + SPARE_M[-1]) / CELL_M) + 1


@kernel
def _measure_room(layers: KernelLayers, top: int, left: int, reach: int) -> NDArray[np.float32]:
    """The squared distance to the nearest obstacle, from each quarter of each cell of a block."""
    quarters = np.arange(2 * BLOCK).astype(np.float32) / 2 - np.float32(0.25)
    squares = np.full((2 * BLOCK, 2 * BLOCK), np.float32(reach * reach))
    for row in range(top - reach, top + BLOCK + reach):
        for column in range(left - reach, left + BLOCK + reach):
            if layers.evidence[row, column] > 0:
                x = np.float32(column - left) + layers.offsets[row, column].real
                y = np.float32(row - top) + layers.offsets[row, column].imag
                first = max(2 * (row - top - reach), 0)
                for i in range(first, min(2 * (row - top + reach + 1), 2 * BLOCK)):
                    down = (quarters[i] - y) * (quarters[i] - y)
                    for j in range(2 * BLOCK):
                        across = (quarters[j] - x) * (quarters[j] - x)
                        squares[i, j] = min(squares[i, j], down + across)
    return squares


@kernel
def _refresh(layers: KernelLayers, prices: Bytes2, floor: int, wall: int) -> NDArray[np.int32]:
    most_room = prices.shape[1] - 1
    reach = math.ceil(most_room / 100 / CELL_M)
    blocks = np.argwhere(layers.dirty)
    changes = np.empty((len(blocks) * BLOCK * BLOCK, 5), np.int32)
    count = 0
    for block_row, block_column in blocks:
        layers.dirty[block_row, block_column] = False
        top, left = block_row * BLOCK, block_column * BLOCK
        squares = _measure_room(layers, top, left, reach)
        for i in range(BLOCK):
            for j in range(BLOCK):
                at = top + i, left + j
                upper = max(squares[2 * i, 2 * j], squares[2 * i, 2 * j + 1])
                lower = max(squares[2 * i + 1, 2 * j], squares[2 * i + 1, 2 * j + 1])
                room = math.sqrt(max(upper, lower)) * CELL_M * 100
                fit = prices[layers.trodden[at], min(round(room), most_room)]
                if fit and layers.strikes[at]:
                    fit = STRUCK_COST if layers.strikes[at] < STRIKES_TO_BLOCK else 0
                layers.fits[at] = fit
                evidence = layers.evidence[at]
                tile = UNKNOWN if evidence == 0 else floor if evidence == FREE else wall
                cost = fit if evidence == FREE else 0
                if tile != layers.tiles[at] or cost != layers.costs[at]:
                    changes[count] = at[0], at[1], tile, cost, np.int64(layers.tiles[at])
                    count += 1
                    layers.tiles[at] = tile
                    layers.costs[at] = cost
    return changes[:count]
