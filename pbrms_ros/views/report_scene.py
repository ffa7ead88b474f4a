"""What the picture of a mission report shows, as plain data. Points are (x, y) in metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import UNKNOWN, Frame
from pbrms_ros.report import Report

Point = tuple[float, float]
MarkKind = Literal["helped", "not helped", "locked", "not passed", "exit"]
SEARCHED_BELOW = 0.1  # The chance that someone there was missed.


@dataclass(frozen=True)
class Ground:
    """Layers of one shape. Ground that is neither free nor blocked was never seen."""

    frame: Frame  # Places element [0, 0]. Rows run down.
    free: NDArray[np.bool_]
    blocked: NDArray[np.bool_]
    searched: NDArray[np.bool_] | None = None  # Where a person would have been noticed.


@dataclass(frozen=True)
class Mark:
    kind: MarkKind
    point: Point
    label: str = ""


@dataclass(frozen=True)
class Scene:
    title: str
    ground: Ground
    path: Sequence[Point] = ()
    marks: Sequence[Mark] = ()


def scene_of(report: Report, controller: Controller, path: Sequence[Point] = ()) -> Scene:
    grid = controller.belief.grid
    words = controller.mission.vocabulary
    is_exit = words.table({name: tile.ends for name, tile in words.tiles.items()})
    exits = [
        Mark("exit", controller.frame.point(*grid.cell(index)))
        for index in np.flatnonzero(is_exit[grid.tiles]).tolist()
    ]
    return Scene(report.headline, believed_ground(controller), path, [*exits, *marks_of(report)])


def marks_of(report: Report) -> list[Mark]:
    marks = [Mark("locked", (lock.place.x, lock.place.y)) for lock in report.locked]
    marks += [Mark("not passed", (it.place.x, it.place.y)) for it in report.openings]
    for person in report.people:
        kind: MarkKind = "not helped" if person.helped_step is None else "helped"
        marks.append(Mark(kind, (person.place.x, person.place.y), person.name))
    return marks


def believed_ground(controller: Controller) -> Ground:
    grid = controller.belief.grid
    frame = controller.frame
    rows, columns = grid.seen()
    x, y = frame.point(grid.top + rows.start, grid.left + columns.start)
    tiles = grid.tiles[rows, columns]
    free = controller.mission.vocabulary.costs[tiles] > 0
    searched = None
    if controller.mission.vocabulary.drives:
        searched = controller.belief.unsearched()[rows, columns] < SEARCHED_BELOW
    blocked = ~free & (tiles != UNKNOWN)
    return Ground(Frame(frame.cell_size, x, y, frame.yaw), free, blocked, searched)
