"""Cuts a map into cells that cover all the ground that a round robot can reach."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pbrms_ros.messages import Cell, Frame
from pbrms_ros.worlds.cells import Cells, Grid, lay_cells
from pbrms_ros.worlds.reach import MAX_SIDE_CELLS, Mask, Reach

# Ground is covered if it is within this drive of a cell, in cells of the size that was asked for.
COVERS_CELLS = 1.5
_SHARES_OF_CELL_SIZE = (1.0, 0.8, 0.6, 0.5, 0.4, 0.3)
_FIFTHS = [complex(x, y) / 5 for y, x in itertools.product(range(5), repeat=2)]
# Spread so that no two share a row or a column of centres.
_FEW_SHIFTS = (0j, 0.4 + 0.8j, 0.8 + 0.6j, 0.2 + 0.4j, 0.6 + 0.2j)
# On a large map fewer shifts are tried, so that one cell size visits about this many points.
_POINTS_PER_SIZE = 25_000_000


@dataclass(frozen=True)
class Floor:
    """`free` is one connected area with a blocked rim, and its rows run down. `frame` places its
    cells in the map's frame."""

    free: Mask
    frame: Frame


class Cutting:
    """Chooses the grid. It holds the map's lattice, so keep only its `floor`.

    If `on_centres`, a robot must be able to drive straight between the centres of the cells, and
    they keep their size and the map's axes. That may leave ground out.
    """

    def __init__(self, reach: Reach, cell_size: float, on_centres: bool = False) -> None:
        self.reach = reach
        self._cell_size = cell_size
        self._covers_m = COVERS_CELLS * cell_size
        self._cells = self._choose(on_centres)
        grid = self._cells.grid
        top_left = reach.point_of(complex(self._cells.centres[-1, 0]))
        frame = Frame(grid.cell_m, *top_left, reach.occupancy.spec.origin[2] + grid.angle)
        self.floor = Floor(self._cells.free[::-1].copy(), frame)

    def cell_for(self, x: float, y: float) -> Cell | None:
        """The free cell that stands for a point: its own, or else the nearest on foot. None if the
        robot cannot get its body to the point."""
        reach = self.reach
        pixel = reach.occupancy.pixel_at(x, y)
        if pixel is None or not reach.indoors[pixel]:
            return None
        place = reach.place_of(x, y)
        spot = reach.fits_near(place)
        if spot is None or not reach.reachable[int(spot.imag), int(spot.real)]:
            return None
        cell_steps = self.floor.frame.cell_size / reach.step_m
        furthest = abs(spot - place) + self._covers_m / reach.step_m + 2
        walk = reach.walk_from(place, furthest)
        own = self.floor.frame.cell(x, y)
        spots = self._cells.spots[::-1]
        near = self._free_around(own, math.ceil(furthest / cell_steps) + 1)
        lengths = {cell: walk.length_to(spots[cell]) for cell in near}
        if lengths.get(own, math.inf) <= cell_steps:
            return own
        reached = [cell for cell in near if math.isfinite(lengths[cell])]
        return min(reached, key=lengths.__getitem__, default=None)

    def describe(self, used: Mask) -> str:
        """How much floor the `used` cells cover, and what they leave out."""
        reach = self.reach
        pixel_m2 = reach.occupancy.spec.resolution**2
        free_m2 = np.count_nonzero(reach.occupancy.free) * pixel_m2
        indoors_m2 = np.count_nonzero(reach.indoors) * pixel_m2
        covered = self._cells.within(reach, self._covers_m, used[::-1])
        covered_m2 = reach.floor_m2(covered)
        all_covered = np.array_equal(covered, reach.reachable)
        reachable_m2 = covered_m2 if all_covered else reach.floor_m2(reach.reachable)
        beyond_exit = not np.array_equal(used, self.floor.free)
        cause = "beyond the exit" if beyond_exit else "that the cells do not reach"
        parts = {
            "outdoors": free_m2 - indoors_m2,
            "that the robot cannot reach": indoors_m2 - reachable_m2,
            cause: reachable_m2 - covered_m2,
        }
        causes = ", ".join(f"{m2:,.1f} m² {words}" for words, m2 in parts.items() if m2 >= 0.05)
        return (
            f"The search covers {covered_m2:,.1f} m² of floor, in {used.sum():,} cells of "
            f"{self.floor.frame.cell_size:g} m. It leaves out {free_m2 - covered_m2:,.1f} m² of "
            f"free ground{': ' if causes else ''}{causes}."
        )

    def _free_around(self, cell: Cell, cells_away: int) -> list[Cell]:
        row, column = cell
        top = max(row - cells_away, 0)
        left = max(column - cells_away, 0)
        window = self.floor.free[top : row + cells_away + 1, left : column + cells_away + 1]
        return [(top + down, left + across) for down, across in np.argwhere(window).tolist()]

    def _choose(self, on_centres: bool) -> Cells:
        """The first grid that covers everything, or else the one that covers most."""
        everything = np.count_nonzero(self.reach.reachable)
        best = None
        most = -1
        for cells in self._candidates(on_centres):
            covered = int(np.count_nonzero(cells.within(self.reach, self._covers_m)))
            if covered > most:
                best = cells
                most = covered
            if covered == everything:
                break
        assert best is not None
        return best

    def _candidates(self, on_centres: bool) -> Iterator[Cells]:
        """From the plainest grid to the finest."""
        reach = self.reach
        yield self._most_cells_on_centres(0.0)
        if on_centres:
            return
        angle = reach.wall_angle()
        if angle:
            yield self._most_cells_on_centres(angle)
        shifts = _FEW_SHIFTS[: max(_POINTS_PER_SIZE // reach.room.size, 1)]
        for share in _SHARES_OF_CELL_SIZE:
            cell_m = round(share * self._cell_size, 6) if share < 1 else self._cell_size
            if (max(reach.room.shape) - 1) * reach.step_m / cell_m > MAX_SIDE_CELLS:
                return
            for shift in shifts:
                yield lay_cells(reach, Grid(cell_m, angle, shift), on_centres=False)

    def _most_cells_on_centres(self, angle: float) -> Cells:
        shifts = _FIFTHS if self.reach.room.size <= _POINTS_PER_SIZE else _FEW_SHIFTS
        grids = (Grid(self._cell_size, angle, shift) for shift in shifts)
        laid = (lay_cells(self.reach, grid, on_centres=True) for grid in grids)
        return max(laid, key=lambda cells: np.count_nonzero(cells.free))
