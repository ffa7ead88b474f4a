"""Brings a reading's detections and round things into the people, and tells their machines."""

from typing import NamedTuple

import numpy as np

from pbrms_ros.belief.metric.census import Census
from pbrms_ros.belief.metric.ground import CELL_M, STRIKES_TO_BLOCK, Ground, cell_of
from pbrms_ros.belief.metric.hints import has_arrived, round_things
from pbrms_ros.belief.metric.people import HINT_ODDS, PURSUED_ODDS, Person
from pbrms_ros.belief.metric.searching import BODY_M, View
from pbrms_ros.belief.things import Thing
from pbrms_ros.geometry import Points, Pose
from pbrms_ros.messages import NO_ID
from pbrms_ros.readings import MAX_RANGE_M, Look, Reading

OCCUPIED = STRIKES_TO_BLOCK + 1  # The strikes of a cell on which someone lies.
# Around someone who lies low, with room for the error in their place.
_OUTLINE = (BODY_M + 0.05) * np.exp(2j * np.pi * np.arange(16) / 16)
LOST_WEIGHT = 0.5  # Of a person who was lost from view. They may have been met since.
MOST_FIRST_ODDS = 50.0
LEAST_UNSEARCHED = 0.003


class Moment(NamedTuple):
    robot: Pose
    view: View
    time_s: float


class Spotter:
    """It has no state of its own."""

    def __init__(self, ground: Ground, census: Census, sought: dict[int, str]) -> None:
        """`sought` has the names of the tiles that are tracked, by their codes."""
        self._ground = ground
        self._census = census
        self._people = census.people
        self._sought = sought

    def update(self, reading: Reading, now: Moment) -> list[Thing]:
        """Call it before the look is counted on the ground."""
        people = self._people
        if reading.skill_result is not None:
            people.hear_of_skill(reading.skill_result, now.time_s)
        shapes = now.robot.outward(round_things(reading.lidar.origin, reading.lidar.hits))
        self._census.hints.take(shapes, now.robot.at)
        self._follow_arrivals(shapes.tolist(), now)
        refuted = self._take_look(reading.look, now) if reading.look else []
        for person in people.around(now.robot.at, MAX_RANGE_M):
            if person not in refuted and people.has_left(person, now.view, now.time_s):
                refuted.append(person)
        for person in refuted:
            self._let_go(person, now)
        about = people.around(now.robot.at, MAX_RANGE_M)
        if not reading.skill_running:  # A skill stays with the person for whom it began.
            people.judge_reach(about, now.view, now.time_s)
        for person in about:
            self._keep_off(person, now)
        return [_thing(it, refuted=False) for it in about] + [_thing(it, True) for it in refuted]

    def outlines(self, robot: Pose, within_m: float) -> Points:
        """Of those who lie below the lidar, in the robot's frame, as if it had hit them."""
        ground = self._ground
        centres = [
            person.at
            for person in self._people.around(robot.at, within_m)
            if ground.strikes.item(ground.index(person.at)) == OCCUPIED
        ]
        return robot.inward(np.add.outer(np.array(centres, complex), _OUTLINE).ravel())

    def _follow_arrivals(self, shapes: list[complex], now: Moment) -> None:
        """The lidar follows those who move, all round the robot."""
        arrived = [shape for shape in shapes if has_arrived(self._ground, shape)]
        if not arrived or not self._sought:
            return
        about = self._people.around(now.robot.at, MAX_RANGE_M)
        owners = self._people.match(arrived, about, now.time_s)
        first_tile = next(iter(self._sought.values()))
        for shape, owner in zip(arrived, owners, strict=True):
            if owner is None:
                self._people.add(first_tile, shape, now.time_s, HINT_ODDS)

    def _take_look(self, look: Look, now: Moment) -> list[Person]:
        """Returns those whom it refutes."""
        people = self._people
        in_range = np.abs(look.points) < MAX_RANGE_M
        refuted = []
        for code, tile in self._sought.items():
            shown = now.view.detector.outward(look.points[in_range & (look.tiles == code)]).tolist()
            about = [it for it in people.around(now.robot.at, MAX_RANGE_M) if it.tile == tile]
            owners = people.match(shown, about, now.time_s)
            for point, owner in zip(shown, owners, strict=True):
                if owner:
                    owner.note_sighting()
                else:
                    people.add(tile, point, now.time_s, self._first_odds(point, now)).sightings = 1
            refuted += [it for it in about if it not in owners and people.miss(it, now.view)]
        return refuted

    def _first_odds(self, point: complex, now: Moment) -> float:
        """That a first detection is true. On searched ground it is more likely made up."""
        ground, census, body = self._ground, self._census, now.view.body
        around = ground.disc(point, 2 * BODY_M)
        looks = ground.looks.take(around[ground.tiles.take(around) == ground.floor])
        unsearched = float(np.mean(census.missed ** looks.astype(float))) if looks.size else 1.0
        beside = np.abs(census.hints.points - point) < 2 * BODY_M
        hinted = float(census.hints.left(census.missed)[beside].sum())
        walked_in = self._people.walking_share() / 3
        true = census.density * max(unsearched, hinted, walked_in, LEAST_UNSEARCHED)
        made_up = self._people.clutter(body.false_detections)
        return min(true * (1 - census.missed) / made_up, MOST_FIRST_ODDS)

    def _let_go(self, person: Person, now: Moment) -> None:
        ground, people = self._ground, self._people
        people.drop(person)
        around = ground.disc(person.at, 2 * BODY_M + now.view.body.radius + CELL_M)
        ground.set_strikes(around[ground.strikes.take(around) == OCCUPIED], 0)
        # Whatever round thing was taken for a person must not seem to arrive again.
        ground.crossings.put(ground.disc(person.at, BODY_M), 0)
        was_someone = person.met_at is None and (person.confirmed or person.walks)
        seen_since = any(it.number > person.number and it.walks for it in people.all.values())
        if was_someone and not seen_since:
            walkers_per_m2 = self._census.density * people.walking_share()
            self._census.walkers.scatter(person.at, LOST_WEIGHT / walkers_per_m2)

    def _keep_off(self, person: Person, now: Moment) -> None:
        """Someone who lies below the lidar's plane is no obstacle to it, so this makes them one."""
        if not person.confirmed or person.walks or person.seen_s != now.time_s:
            return
        radius_m = BODY_M + now.view.body.radius + CELL_M
        would_trap = abs(person.at - now.robot.at) < radius_m
        if not would_trap and now.view.clear_beyond(person.at, beams=8) > 2 * BODY_M:
            self._ground.set_strikes(self._ground.disc(person.at, radius_m), OCCUPIED)


def _thing(person: Person, refuted: bool) -> Thing:
    met = person.met_at is not None
    pursued = not (met or refuted) and (person.confirmed or person.odds >= PURSUED_ODDS)
    return Thing(
        person.tile,
        NO_ID,
        str(person.number),
        cell_of(person.at) if pursued else None,
        gone=met,
        near=person.near,
        failures=person.failures,
    )
