"""People who have been seen. They carry no id, so sightings are matched by place and time.

Each track holds the probability of its person being in each cell near the last sighting. With
`Unseen`, this is a Poisson multi-Bernoulli filter that keeps only the likeliest matching.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.belief.things import Thing, in_reach
from pbrms_ros.belief.unseen import Unseen, walk
from pbrms_ros.grids.kernel import Bytes2, Floats, Floats2, Ints2, kernel
from pbrms_ros.messages import FAILED, HEADINGS, NO_ID, UNKNOWN, Cell, Observation
from pbrms_ros.snapshots import Array, Stateful

RADIUS = 11
PATIENCE = 150  # Steps out of view, after which a person is handed back to Unseen.
CERTAIN, CONFIRMED, ABSENT = 0.999, 0.95, 0.02
# The odds that a skill leads away someone on the agent's cell, and someone beside it.
TAKEN_HERE = 10.0
TAKEN_BESIDE = 0.05
_TINY = 1e-9
_SIDE = 2 * RADIUS + 1
_AWAKE = np.pad(np.ones((_SIDE - 2, _SIDE - 2), np.uint8), 1)
_DISTRICT = 32


@dataclass
class Track:
    number: int
    tile: str
    last_seen: Cell
    seen_at: int
    updated_at: int
    exists: float  # The sum of `chances`.
    chances: Array
    likeliest: Cell
    confirmed: bool = False
    tended: bool = False  # A skill was used within reach since the last sighting.

    @property
    def corner(self) -> Cell:
        return self.last_seen[0] - RADIUS, self.last_seen[1] - RADIUS

    def chance_at(self, cell: Cell) -> float:
        row, column = cell[0] - self.corner[0], cell[1] - self.corner[1]
        return self.chances.item(row, column) if 0 <= row < _SIDE and 0 <= column < _SIDE else 0.0


class Tracks(Stateful):
    tracks: dict[int, Track]
    started: int
    expected: float  # People who were seen and are still about.

    def __init__(self, grid: BeliefMap, unseen: Unseen) -> None:
        self.grid, self.unseen = grid, unseen
        self.tracks, self.started, self.expected = {}, 0, 0.0
        self._skills = {it.code for it in grid.vocabulary.actions.values() if not it.motion}
        self._restored()

    def update(self, seen: Observation, rows: NDArray[np.int32]) -> list[Thing]:
        """`rows` are the people among the cells seen. Call this before `Unseen.clear`."""
        if not self.tracks and not rows.size:
            return []
        names = self.grid.vocabulary.names
        cells = [(row, column) for row, column in seen.cells[rows, :2].tolist()]
        tiles = [names[code] for code in seen.cells[rows, 2].tolist()]
        births = [self.unseen.density * self.grid.mass.item(self.grid.at(c)) for c in cells]
        near = self._near(seen.position)
        odds = np.zeros((len(near), len(cells)))
        missed = []
        unsighted = []  # The weight of each track's person being none of those in view.
        for index, track in enumerate(near):
            self._predict(track, seen.step)
            hits = [
                track.chance_at(cell) * (tile == track.tile)
                for cell, tile in zip(cells, tiles, strict=True)
            ]
            missed.append(_miss(track.chances, *track.corner, seen.cells, seen.confidence))
            elsewhere = missed[-1] + 1 - track.exists + self._taken(track, seen)
            unsighted.append(elsewhere)
            odds[index] = [h / elsewhere / (b + _TINY) for h, b in zip(hits, births, strict=True)]
        pairs = zip(*linear_sum_assignment(-np.log(np.maximum(odds, 1))), strict=True)
        owners = {
            int(sighting): int(index) for index, sighting in pairs if odds[index, sighting] > 1
        }

        things = []
        for index, track in enumerate(near):
            if index not in owners.values():
                things += self._not_seen(track, missed[index], seen)
        for sighting, cell in enumerate(cells):
            doubt = 1 - seen.confidence.item(rows[sighting])
            if (owner := owners.get(sighting)) is None:
                number, confirmed = self.started, False
                self.started += 1
            else:
                old = near[owner]
                number, confirmed, doubt = old.number, old.confirmed, doubt * (1 - old.exists)
                self._remove(old)
                if missed[owner]:  # It may be someone else, with the first one still about.
                    share = 1 / (1 + odds[owner, sighting]) / unsighted[owner]
                    self.unseen.add(old.corner, old.chances * np.float32(share))
            exists = min(1 - doubt, CERTAIN)
            chances = np.zeros((_SIDE, _SIDE), np.float32)
            chances[RADIUS, RADIUS] = exists
            track = Track(
                number, tiles[sighting], cell, seen.step, seen.step, exists, chances, cell
            )
            track.confirmed = confirmed or exists >= CONFIRMED
            self.unseen.found += track.confirmed and not confirmed
            self._add(track)
            if track.confirmed:
                things.append(Thing(track.tile, NO_ID, str(number), cell))
        return things

    def _taken(self, track: Track, seen: Observation) -> float:
        """The odds that the last action led this person away. Without them, a neighbour who then
        steps near is taken for this person, and nobody counts as helped."""
        if seen.last_action not in self._skills or track.seen_at != seen.step - 1:
            return 0.0
        if track.last_seen == seen.position:
            return TAKEN_HERE
        return TAKEN_BESIDE if in_reach(track.last_seen, seen.position) else 0.0

    def _predict(self, track: Track, step: int) -> None:
        grid = self.grid
        chance = 1 / (grid.vocabulary.tiles[track.tile].moves_every or 1)
        for _ in range(min(step - track.updated_at, PATIENCE)):
            # At most a half, so that a person who always moves may also be seen to stay.
            walk(
                track.chances,
                grid.tiles,
                grid.floor,
                _AWAKE,
                *grid.at(track.corner),
                min(chance, 0.5),
            )
        _confine(track.chances, grid.tiles, grid.floor, *grid.at(track.corner))
        track.updated_at = step

    def _not_seen(self, track: Track, missed: float, seen: Observation) -> list[Thing]:
        self._remove(track)
        scale = 1 / (missed + 1 - track.exists)
        track.chances *= np.float32(scale)
        track.exists = min(missed * scale, CERTAIN)
        cell, reached, near = None, False, in_reach(track.last_seen, seen.position)
        lost = False
        track.tended |= near and seen.last_action in self._skills
        if track.exists < ABSENT:
            at_once = seen.step == track.seen_at + 1 and seen.last_action != FAILED
            # A slip can use a skill too. One who fades with nothing done was a false sighting.
            reached = near and (track.tended or at_once)
        elif seen.step - track.seen_at > PATIENCE:
            self.unseen.add(track.corner, track.chances)
            self.unseen.found -= track.confirmed
            lost = True
        else:
            self._add(track)
            at = self.grid.at(track.corner)
            row, column = _likeliest(track.chances, self.grid.floor, *at)
            cell = track.likeliest = track.corner[0] + row, track.corner[1] + column
        thing = Thing(track.tile, NO_ID, str(track.number), cell, False, gone=reached, lost=lost)
        return [thing] if track.confirmed else []

    def _near(self, position: Cell) -> list[Track]:
        """The tracks that the sensor can overlap, found without reading the others."""
        (row, column), span = position, self.grid.reach + RADIUS
        numbers = [
            number
            for i in range((row - span) // _DISTRICT, (row + span) // _DISTRICT + 1)
            for j in range((column - span) // _DISTRICT, (column + span) // _DISTRICT + 1)
            for number in self._districts.get((i, j), ())
        ]
        tracks = [self.tracks[number] for number in sorted(numbers)]
        return [
            t
            for t in tracks
            if max(abs(t.last_seen[0] - row), abs(t.last_seen[1] - column)) <= span
        ]

    def _district(self, track: Track) -> set[int]:
        row, column = track.last_seen
        return self._districts.setdefault((row // _DISTRICT, column // _DISTRICT), set())

    def _add(self, track: Track) -> None:
        self.tracks[track.number] = track
        self._district(track).add(track.number)
        self.expected += track.exists

    def _remove(self, track: Track) -> None:
        del self.tracks[track.number]
        self._district(track).discard(track.number)
        self.expected = self.expected - track.exists if self.tracks else 0.0

    def _restored(self) -> None:
        self._districts: dict[Cell, set[int]] = {}
        for track in self.tracks.values():
            self._district(track).add(track.number)


@kernel
def _miss(chances: Floats2, top: int, left: int, cells: Ints2, confidence: Floats) -> float:
    """Keeps the chance of being in each cell without having been seen there, and sums it."""
    for index in range(len(cells)):
        row, column = cells[index, 0] - top, cells[index, 1] - left
        if 0 <= row < _SIDE and 0 <= column < _SIDE:
            chances[row, column] *= 1 - confidence[index]
    return chances.sum()


@kernel
def _confine(chances: Floats2, tiles: Bytes2, floor: Bytes2, top: int, left: int) -> None:
    """Drops the chances that went through unknown cells which have turned out to be walls."""
    joined, pending = np.zeros(chances.shape, np.float32), [(RADIUS, RADIUS)]
    while pending:
        i, j = pending.pop()
        joined[i, j] = 1
        for down, right in HEADINGS:
            row, column = i + down, j + right
            if 0 <= row < _SIDE and 0 <= column < _SIDE and not joined[row, column]:
                at = top + row, left + column
                if floor[at] or tiles[at] == UNKNOWN:
                    pending.append((row, column))
    chances *= joined


@kernel
def _likeliest(chances: Floats2, floor: Bytes2, top: int, left: int) -> tuple[int, int]:
    """Of the cells that a known path can lead to: floor, and those beside it."""
    best, place = np.float32(0), (RADIUS, RADIUS)
    for (i, j), chance in np.ndenumerate(chances):
        if chance > best:
            for down, right in HEADINGS:
                if floor[top + i + down, left + j + right]:
                    best, place = chance, (i, j)
    return place
