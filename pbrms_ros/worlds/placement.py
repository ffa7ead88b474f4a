"""Places the start, the exit and the people on a floor: as a file lists them, or by the seed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pbrms_ros.errors import InputError
from pbrms_ros.messages import Cell
from pbrms_ros.specs.documents import Place, read
from pbrms_ros.worlds.floor import Cutting
from pbrms_ros.worlds.nav2_map import NO_INFORMATION
from pbrms_ros.worlds.placement_file import PlacementSpec

DEFAULT_PEOPLE = 10
_CUT_OFF = (
    "the robot cannot get there from the first point listed: a wall, a gap too tight or the exit "
    "is in the way"
)


@dataclass(frozen=True)
class Layout:
    """One level. Every free cell can be reached from the start without crossing the exit."""

    free: NDArray[np.bool_]
    start: Cell
    exit: Cell
    people: tuple[Cell, ...]


class Placement:
    """The points that a file lists, by their place in it. With no file there are none."""

    def __init__(self, file: Path | None) -> None:
        self._document = None if file is None else read(file)
        spec = self._document.validate(PlacementSpec) if self._document else PlacementSpec()
        self.people = None if spec.people is None else len(spec.people)
        points: dict[tuple[str | int, ...], tuple[float, ...] | None] = {
            ("start",): spec.start,
            **{("people", index): point for index, point in enumerate(spec.people or ())},
            ("exit",): spec.exit,
        }
        self.points = {place: point for place, point in points.items() if point}

    def error(self, place: Place, cause: str) -> InputError:
        return self._document.error(place, cause) if self._document else InputError(cause)


class Placer:
    """`free` is the part of the floor that the robot can reach without crossing a listed exit."""

    def __init__(self, cutting: Cutting, people: int | None, placement: Placement) -> None:
        self.free = cutting.floor.free
        self._error = placement.error
        listed = placement.people or 0
        default = DEFAULT_PEOPLE if placement.people is None else listed
        self.people = default if people is None else people
        if self.people < listed:
            raise self._error(["people"], f"lists {listed} people, but {people} were asked for")

        self._owners: dict[Cell, Place] = {}
        cells = {
            place: self._claim(cutting, place, point) for place, point in placement.points.items()
        }
        self._start = cells.get(("start",))
        self._exit = cells.get(("exit",))
        self._listed = [cells["people", index] for index in range(listed)]
        self.free = self._region()
        for cell, place in self._owners.items():
            if not self.free[cell]:
                raise self._error(place, _CUT_OFF)

    def layout(self, rng: np.random.Generator) -> Layout:
        """Needs a free cell for each person, the start and the exit."""
        vacant = self.free.copy()
        for cell in self._owners:
            vacant[cell] = False
        way_out = self._exit or self._draw_exit(vacant, rng)
        vacant[way_out] = False
        wanted = self.people - len(self._listed) + (self._start is None)
        drawn = [(int(r), int(c)) for r, c in rng.choice(np.argwhere(vacant), wanted, False)]
        start = self._start or drawn.pop()
        return Layout(self.free, start, way_out, (*self._listed, *drawn))

    def _claim(self, cutting: Cutting, place: Place, point: tuple[float, ...]) -> Cell:
        cell = cutting.cell_for(*point)
        if cell is None:
            raise self._error(place, _why_not_at(cutting, point))
        if (owner := self._owners.setdefault(cell, place)) != place:
            raise self._error(place, f"shares a cell with {' '.join(map(str, owner))}")
        return cell

    def _region(self) -> NDArray[np.bool_]:
        """The connected ground of the first point listed, or else the largest, with the exit."""
        ground, beside_exit = self.free.copy(), np.zeros_like(self.free)
        if self._exit:
            ground[self._exit], beside_exit[self._exit] = False, True
            beside_exit = ndimage.binary_dilation(beside_exit)
        labels, _ = ndimage.label(ground)
        sizes = np.bincount(labels[ground], minlength=1)
        if self._exit:
            sizes *= np.isin(np.arange(len(sizes)), labels[beside_exit])
        anchor = self._start or next(iter(self._listed), None)
        region = ground & (labels == (labels[anchor] if anchor else sizes.argmax()))
        if self._exit:
            region[self._exit] = (region & beside_exit).any()
        return region

    def _draw_exit(self, vacant: NDArray[np.bool_], rng: np.random.Generator) -> Cell:
        """A cell by a wall that cuts nothing off, since stepping on it ends the episode."""
        for row, column in rng.permutation(np.argwhere(vacant > ndimage.binary_erosion(self.free))):
            rest = self.free.copy()
            rest[row, column] = False
            if ndimage.label(rest)[1] == 1:
                return int(row), int(column)
        raise self._error(["exit"], "wherever it stood, it would cut someone off; list it")


def _why_not_at(cutting: Cutting, point: tuple[float, ...]) -> str:
    reach = cutting.reach
    spot = reach.fits_near(reach.place_of(*point))
    if spot is not None and not reach.reachable[int(spot.imag), int(spot.real)]:
        return _CUT_OFF
    pixel = reach.occupancy.pixel_at(*point)
    if pixel and reach.occupancy.values[pixel] == NO_INFORMATION:
        cause = f"{list(point)} is on unknown ground, which the map does not show as free"
    elif spot is not None:
        cause = f"no cell leads to {list(point)}"
    else:
        cause = f"the robot does not fit at {list(point)}"
    frame = cutting.floor.frame
    free = np.argwhere(cutting.floor.free)
    if free.size:
        x, y = frame.point(*free[np.hypot(*(free - frame.cell(*point)).T).argmin()])
        cause += f"; the nearest free cell is at [{x:.2f}, {y:.2f}]"
    return cause
