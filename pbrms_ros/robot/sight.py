"""Turns scans and detections into the cells of an observation.

Only cells that the detector covers are listed, however far the lidar sees: the belief takes a
listed cell as searched for people, and a locked door is a wall to the lidar.
"""

import math
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Points, Pose
from pbrms_ros.messages import NO_ID, UNKNOWN, Cell, Frame, Observation
from pbrms_ros.robot.grid import beside, cell_of, to_cells, to_metres
from pbrms_ros.robot.scan import Sweep
from pbrms_ros.robot.senses import Detection
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.specs.vocabulary import Vocabulary

MAX_REACH = 16
CLEARANCE = 0.06  # Metres that a free cell's centre has to spare around the robot.
PERSON_RADIUS = 0.35
# The most confidence that a look gives. One look at SURE cannot overturn a settled belief; the
# longer look that follows a skill can.
SURE, SUREST = 0.99, 0.999
_PRIOR = 0.003  # That a given cell holds a given thing.
# The chance above which a person is listed, and a fixed thing. A person will not wait for more
# looks, but a made-up keycard that vanishes would count as picked up for good.
_PERSON_LIKELY, _THING_LIKELY = 0.9, 0.999
# Bare ground is listed below this. A door that is taken for a wall loses the room behind it.
_UNLIKELY = 0.001

Label = tuple[int, int]  # A tile code and an id.
_NOTHING: tuple[float, Label] = 0.0, (UNKNOWN, NO_ID)


class Listing(NamedTuple):
    tile: int
    id: int
    confidence: float


def observation(position: Cell, listed: Mapping[Cell, Listing], frame: Frame) -> Observation:
    table = np.array([(*cell, *it) for cell, it in listed.items()], float).reshape(-1, 5)
    cells, confidence = table[:, :4].astype(np.int32), table[:, 4].astype(np.float32)
    return Observation(0, 0, position, None, cells, confidence, frame=frame)


@dataclass(frozen=True)
class _Look:
    """One message of the detector, with the scan that says what it could see."""

    blocked: dict[Cell, bool]
    found: dict[Cell, list[Label]]

    def covers(self, cell: Cell) -> bool:
        return cell in self.blocked or cell in self.found


class Sight:
    def __init__(self, settings: RobotSettings, vocabulary: Vocabulary) -> None:
        self.settings, self.frame = settings, settings.frame
        # The search plans for a square view, so this is the largest square in the detector's range.
        self.reach = min(int(settings.detector_range / settings.cell_size / 2**0.5), MAX_REACH)
        if self.reach < 1:
            raise InputError(
                f"detector_range: {settings.detector_range:g} m does not cover the cells around "
                f"the robot, which takes {settings.cell_size * 2**0.5:.2f} m"
            )
        if vocabulary.turns:
            raise InputError(
                f"a robot needs a vocabulary with compass moves or velocities, which "
                f"{vocabulary.world!r} is not"
            )
        self.floor, self.wall = vocabulary.ground
        self.things = set(vocabulary.names) - {self.floor, self.wall, UNKNOWN}
        self.movers = {tile.code for tile in vocabulary.tiles.values() if tile.moves_every}
        self._missed = max(settings.missed_detections, 1 - SUREST)
        made_up = max(settings.false_detections, 1e-5) / max(len(self.things), 1)
        self._hit = (1 - self._missed) / made_up
        span = np.arange(-self.reach - 1, self.reach + 2)
        self._around = (span[:, None] + 1j * span).ravel()
        self._looks: deque[_Look] = deque(maxlen=self._looks_for(SUREST) + 3)
        self.look_afresh()

    @property
    def ready(self) -> bool:
        return self._fresh >= (self._looks_for(SUREST) if self._careful else 1)

    def look_afresh(self) -> None:
        """Forgets the earlier looks, since things may have changed, and takes a long one."""
        self._looks.clear()
        self._fresh, self._careful = 0, True

    def look(self, sweep: Sweep, robot: Pose, detections: Sequence[Detection]) -> None:
        settings, hits = self.settings, sweep.hits
        found: dict[Cell, list[Label]] = {}
        for detection in detections:
            at = robot.then(Pose(detection.at)).at
            found.setdefault(cell_of(self.frame, at), []).append((detection.tile, detection.id))
            if detection.tile in self.movers:  # Legs are no wall.
                hits = hits[np.abs(hits - at) > PERSON_RADIUS]
        places = complex(*cell_of(self.frame, robot.at)) + self._around
        places = places[settings.detects(robot.inward(to_metres(self.frame, places)))]
        hits = hits[np.abs(hits - robot.at) < settings.detector_range + settings.cell_size]
        self._looks.append(_Look(self._classify(places, sweep, hits), found))
        self._fresh += 1

    def report(self, position: Cell) -> dict[Cell, Listing]:
        """What is in each cell around a position. A cell in doubt is left out."""
        looks, needed = list(self._looks), self._looks_for(SURE)
        fresh, recent = looks[-self._fresh :], looks[-needed:]
        most = SUREST if self._careful else SURE
        listed, detected = {}, {cell for look in looks for cell in look.found}
        for down, right in product(range(-self.reach, self.reach + 1), repeat=2):
            cell = position[0] + down, position[1] + right
            chance, label = _NOTHING
            if cell in detected:
                chance, label = max(
                    self._likeliest(cell, looks, moving=False),
                    self._likeliest(cell, recent, moving=True),
                )
            votes = [look.blocked[cell] for look in looks if cell in look.blocked]
            likely = _PERSON_LIKELY if label[0] in self.movers else _THING_LIKELY
            if chance < _UNLIKELY and len(votes) >= needed:
                blocked = 2 * sum(votes) > len(votes) and cell != position
                agreeing = sum(look.blocked.get(cell) == blocked for look in fresh)
                agreeing = len(fresh) if cell == position else agreeing
                chance = 1 - self._missed**agreeing
                label = self.wall if blocked else self.floor, NO_ID
            elif chance < likely or not any(look.covers(cell) for look in fresh):
                continue
            if chance:
                listed[cell] = Listing(*label, min(chance, most))
        self._fresh, self._careful = 0, False
        return listed

    def _classify(self, places: Points, sweep: Sweep, hits: Points) -> dict[Cell, bool]:
        """A cell is free if the robot fits at its centre, and the lidar sees that it does."""
        centres = to_metres(self.frame, places)
        room = KDTree(_pairs(hits)).query(_pairs(centres))[0]
        cramped = room < self.settings.robot_radius + CLEARANCE
        in_view = sweep.reaches(centres)
        blocked = cramped | (np.isin(places, self._struck(sweep.lidar.at, hits)) & ~in_view)
        known = blocked | in_view
        return {
            (int(place.real), int(place.imag)): flag
            for place, flag in zip(places[known].tolist(), blocked[known].tolist(), strict=True)
        }

    def _struck(self, lidar: complex, hits: Points) -> Points:
        """The cells that the beams ended in. A face may lie on the line between two cells, so each
        hit is pushed on a little. Hits near a corner could belong to any of four."""
        places = to_cells(self.frame, np.append(hits, lidar))
        places, beams = places[:-1], places[:-1] - places[-1]
        off = places - places.round()
        pushed = places + 0.2 * (np.sign(beams.real) + 1j * np.sign(beams.imag))
        return pushed[np.minimum(abs(off.real), abs(off.imag)) < 0.25].round()

    def _likeliest(self, cell: Cell, looks: list[_Look], moving: bool) -> tuple[float, Label]:
        """The thing that best explains the detections in a cell, and its chance (Bayes' rule)."""
        counts = Counter(
            label
            for look in looks
            for label in set(look.found.get(cell, ()))
            if (label[0] in self.movers) == moving
        )
        if not counts:
            return _NOTHING
        ((label, hits),) = counts.most_common(1)
        seen = [label in look.found.get(cell, ()) for look in looks]
        if moving:
            if _walked_on(cell, label, looks[: len(seen) - seen[::-1].index(True)], looks):
                return 0.5, label
            first = seen.index(True)  # They may have only just come.
            looks, seen = looks[first:], seen[first:]
        misses = sum(cell in look.blocked and not it for look, it in zip(looks, seen, strict=True))
        odds = _PRIOR * self._hit**hits * self._missed**misses
        return odds / (1 + odds), label

    def _looks_for(self, confidence: float) -> int:
        return math.ceil(math.log(1 - confidence) / math.log(self._missed) - 1e-9)


def _pairs(points: Points) -> NDArray[np.float64]:
    return np.column_stack([points.real, points.imag])


def _walked_on(cell: Cell, label: Label, until_last_seen: list[_Look], looks: list[_Look]) -> bool:
    """Whether someone turned up next door only after the last sighting here."""
    return any(
        all(label not in look.found.get(near, ()) for look in until_last_seen)
        and any(label in look.found.get(near, ()) for look in looks)
        for near in beside(cell)
    )
