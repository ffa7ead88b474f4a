"""Furnishes a room with what a lidar meets near the floor, and keeps its doors joined."""

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pbrms_ros.worlds.building import shapes
from pbrms_ros.worlds.building.shapes import Disc, Line, Polygon
from pbrms_ros.worlds.building.spaces import Use

LANE_HALF_WIDTH_M = 0.42
MEETING_ROOM_M2 = 26.0
# Every pixel grid has a pixel's centre within a leg this thick.
LEG_RADIUS_M = 0.036
CLOSET_GAP_M = (0.2, 0.3)
_TRIES = 6
_SAMPLE_M = 0.2


class Piece(NamedTuple):
    """Its solid parts, about its centre. Its back is at the bottom."""

    size_m: complex
    parts: list[Polygon | Disc]


Maker = Callable[[np.random.Generator], Piece]


def furnish(
    floor: Polygon, use: Use, doors: list[Line], rng: np.random.Generator
) -> list[Polygon | Disc]:
    """The solid shapes on a floor. `doors` run along its walls, from the middle of each."""
    if use is Use.CORRIDOR:
        return []
    room = _Room(floor, doors, rng)
    area_m2 = shapes.area_m2(floor)
    if rng.random() < 0.15:
        room.put_by_wall(_closet)
    if use is Use.HALL:
        for make in [_pillar] * int(area_m2 / 25) + [_meeting_table] * int(rng.integers(3)):
            room.put_anywhere(make)
    elif area_m2 > MEETING_ROOM_M2 and rng.random() < 0.6:
        room.put_anywhere(_meeting_table)
    else:
        for _ in range(1 + int(rng.random() * area_m2 / 8)):
            room.put_by_wall(_desk)
    if rng.random() < 0.15:
        room.put_anywhere(_pillar)
    for make in [_cupboard] * int(rng.integers(1, 4)) + [_bin] * int(rng.integers(3)):
        room.put_by_wall(make)
    for _ in range(rng.integers(2)):
        room.put_anywhere(_chair, square_on=False)
    return room.solids


class _Room:
    """Takes pieces that leave a lane from each door to one spot, and overlap no other."""

    def __init__(self, floor: Polygon, doors: list[Line], rng: np.random.Generator) -> None:
        self.solids: list[Polygon | Disc] = []
        self._rng = rng
        self._floor = floor
        self._walls = [shapes.line_through(start, end) for start, end in shapes.sides(floor)]
        self._lengths_m = [abs(end - start) for start, end in shapes.sides(floor)]
        self._taken = np.empty(0, complex)
        centre = shapes.middle(floor)
        insides = [door.at(0.8j if door.local(centre).imag > 0 else -0.8j) for door in doors]
        # Nearer the doors than the centre is, which leaves the middle free for a table.
        meeting = (centre + 2 * sum(insides)) / (1 + 2 * len(insides))
        lanes = [[meeting]]
        for door, inside in zip(doors, insides, strict=True):
            lanes += [_points_along(door.point, inside), _points_along(inside, meeting)]
        self._lanes = np.concatenate(lanes)

    def put_by_wall(self, make: Maker) -> None:
        piece = make(self._rng)
        for _ in range(_TRIES):
            side = self._rng.integers(len(self._walls))
            wall = self._walls[side]
            play_m = self._lengths_m[side] - piece.size_m.real
            centre = wall.at(piece.size_m / 2 + self._rng.random() * play_m)
            if self._put(piece, Line(centre, wall.way)):
                return

    def put_anywhere(self, make: Maker, square_on: bool = True) -> None:
        piece = make(self._rng)
        for _ in range(2 * _TRIES):
            centre = complex(self._rng.dirichlet([1.5] * len(self._floor)) @ self._floor)
            way = self._walls[self._rng.integers(len(self._walls))].way
            if not square_on:
                way = cmath.rect(1, self._rng.uniform(0, math.tau))
            if self._put(piece, Line(centre, way)):
                return

    def _put(self, piece: Piece, axis: Line) -> bool:
        corners = shapes.rectangle(axis, piece.size_m)
        if any(wall.local(corner).imag < -1e-6 for wall in self._walls for corner in corners):
            return False
        if _gap_m(piece, axis, self._lanes) < LANE_HALF_WIDTH_M:
            return False
        if _gap_m(piece, axis, self._taken) < _SAMPLE_M / 2:
            return False
        along = _points_along(corners[0], corners[1])
        across = _points_along(0, corners[3] - corners[0])
        self._taken = np.append(self._taken, np.add.outer(along, across))
        self.solids += [_placed(part, axis) for part in piece.parts]
        return True


def _points_along(start: complex, end: complex) -> list[complex]:
    steps = 1 + int(abs(end - start) / _SAMPLE_M)
    return [start + (end - start) * step / steps for step in range(steps + 1)]


def _gap_m(piece: Piece, axis: Line, points: np.ndarray) -> float:
    """From the piece's outline to the nearest of the points."""
    local = (points - axis.point) * axis.way.conjugate()
    along_m = np.maximum(np.abs(local.real) - piece.size_m.real / 2, 0)
    across_m = np.maximum(np.abs(local.imag) - piece.size_m.imag / 2, 0)
    return float(np.hypot(along_m, across_m).min(initial=math.inf))


def _placed(part: Polygon | Disc, axis: Line) -> Polygon | Disc:
    if isinstance(part, Disc):
        return Disc(axis.at(part.centre), part.radius_m)
    return [axis.at(corner) for corner in part]


def _block(centre: complex, size_m: complex) -> Polygon:
    return shapes.rectangle(Line(centre, 1), size_m)


def _legs(axis: Line, size_m: complex) -> list[Polygon | Disc]:
    return [Disc(corner, LEG_RADIUS_M) for corner in shapes.rectangle(axis, size_m)]


def _chair_legs(centre: complex, rng: np.random.Generator) -> list[Polygon | Disc]:
    return _legs(Line(centre, cmath.rect(1, rng.uniform(-0.5, 0.5))), 0.38 + 0.38j)


def _chair(rng: np.random.Generator) -> Piece:
    return Piece(0.6 + 0.6j, _chair_legs(0, rng))


def _desk(rng: np.random.Generator) -> Piece:
    """With its chair, and sometimes with drawers down to the floor."""
    length_m = rng.uniform(1.2, 1.8)
    parts = _legs(Line(-0.25j, 1), complex(length_m - 0.1, 0.65))
    parts += _chair_legs(0.33j, rng)
    if rng.random() < 0.5:
        parts.append(_block(complex(length_m / 2 - 0.22, -0.27), 0.42 + 0.7j))
    return Piece(complex(length_m, 1.26), parts)


def _meeting_table(rng: np.random.Generator) -> Piece:
    seats_a_side = int(rng.integers(2, 5))
    length_m = 0.7 * seats_a_side
    parts = _legs(Line(0, 1), complex(length_m - 0.1, 0.8))
    for seat in range(seats_a_side):
        along_m = 0.7 * (seat + 0.5) - length_m / 2
        parts += _chair_legs(complex(along_m, 0.65), rng)
        parts += _chair_legs(complex(along_m, -0.65), rng)
    return Piece(complex(length_m, 1.9), parts)


def _cupboard(rng: np.random.Generator) -> Piece:
    size_m = complex(rng.uniform(0.6, 2.2), rng.uniform(0.35, 0.65))
    return Piece(size_m, [_block(0, size_m)])


def _round(radius_m: float) -> Piece:
    return Piece(2 * radius_m * (1 + 1j), [Disc(0, radius_m)])


def _pillar(rng: np.random.Generator) -> Piece:
    return _round(rng.uniform(0.15, 0.35))


def _bin(rng: np.random.Generator) -> Piece:
    return _round(rng.uniform(0.12, 0.2))


def _closet(rng: np.random.Generator) -> Piece:
    """A cupboard room whose door is ajar: a lidar sees into it, and a robot does not fit."""
    wall_m = 0.1
    length_m = rng.uniform(1.4, 2.2)
    depth_m = rng.uniform(1.1, 1.6)
    front_m = (length_m - rng.uniform(*CLOSET_GAP_M)) / 2
    parts: list[Polygon | Disc] = []
    for side in (-1, 1):
        parts.append(_block(side * (length_m - wall_m) / 2, complex(wall_m, depth_m)))
        front_centre = complex(side * (length_m - front_m) / 2, (depth_m - wall_m) / 2)
        parts.append(_block(front_centre, complex(front_m, wall_m)))
    return Piece(complex(length_m, depth_m), parts)
