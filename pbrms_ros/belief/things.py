"""News of one thing, as the map and the tracks tell it to the task instances."""

from typing import NamedTuple

from pbrms_ros.messages import Cell


class Thing(NamedTuple):
    tile: str
    id: int
    identity: str  # What tells it from others without an id: its place, or its track.
    cell: Cell | None  # None if it is no longer believed to be anywhere.
    visible: bool = True
    gone: bool = False  # It was seen to go, rather than lost or found to be a mistake.
    lost: bool = False  # It is still about, but too long out of view to be told from others.
    near: bool = False  # A robot's skill would reach it now.
    failures: int = 0  # Skills that failed on it.


def in_reach(cell: Cell, position: Cell) -> bool:
    return abs(cell[0] - position[0]) + abs(cell[1] - position[1]) <= 1
