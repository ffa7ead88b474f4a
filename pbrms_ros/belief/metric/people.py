"""The people whom the detector has shown, each with the odds that they are really there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from pbrms_ros.belief.metric.searching import BODY_M, View
from pbrms_ros.snapshots import Stateful

SAME_WITHIN_M = 0.7  # A sighting this near a person is of that person.
STRAYS_M_S = 0.25  # That distance grows at this rate while a person is out of view,
STRAYS_IF_STILL_M = 0.3  # by this much at most for someone who is not known to walk,
STRAYS_AT_MOST_M = 2.5  # and by this much for someone who is.
SENIORITY_M = 0.25
WALKED_M = 1.0  # Someone who has moved this far walks.
SMOOTHING = 0.25
HIT_ODDS = 300.0  # By which a further sighting multiplies the odds.
MOST_ODDS = 1e4
PURSUED_ODDS = 0.3
REFUTED_ODDS = 0.004
HINT_ODDS = 1.5  # Of something round that the lidar has seen arrive.
SIGHTINGS_TO_CONFIRM = 3
REACH_M = 0.92  # A skill starts this near, and nearer by the next figure after each failure.
NEARER_M = 0.12
NEAREST_M = 0.6
LEAST_GAP_M = 0.42  # From a wide robot's side to the person's centre, it is always in reach.
SLACK_M = 0.06  # Someone who is within reach stays so, though noise moves them by this.
FRESH_S = 3.0  # No skill starts on someone who was last seen longer ago.
WATCHED_S = 10.0
STALE_S = 1.5
ANY_WALK_ODDS = 0.4  # Before anyone is met: that some share of the people walk, and not none.


@dataclass
class Person:
    number: int
    tile: str
    at: complex
    first_at: complex
    seen_s: float  # When the detector or the lidar last showed them.
    odds: float
    sightings: int = 0
    failures: int = 0
    near: bool = False  # A skill would reach them now.
    walks: bool = False
    present: bool = True
    met_at: complex | None = None
    met_s: float = 0.0
    solid: bool = False  # Whether beams ended on them when they were last near.

    @property
    def confirmed(self) -> bool:
        return self.sightings >= SIGHTINGS_TO_CONFIRM

    @property
    def chance(self) -> float:
        return 1.0 if self.confirmed else self.odds / (1 + self.odds)

    @property
    def reach_m(self) -> float:
        return max(REACH_M - NEARER_M * self.failures, NEAREST_M)

    def note_sighting(self) -> None:
        """By the detector, of someone who was tracked already."""
        if not self.sightings:  # What the lidar followed until now may have been something else.
            self.first_at = self.at
            self.walks = False
        self.odds = min(self.odds * HIT_ODDS, MOST_ODDS)
        self.sightings += 1


class People(Stateful):
    all: dict[int, Person]
    started: int
    ghosts: int  # Detections that no later look bore out,
    watched_m2: float  # and the area in view, summed over all looks.

    def __init__(self) -> None:
        self.all = {}
        self.started = 0
        self.ghosts = 0
        self.watched_m2 = 0.0

    def around(self, point: complex, radius_m: float) -> list[Person]:
        return [it for it in self.all.values() if it.present and abs(it.at - point) < radius_m]

    def clutter(self, assumed: float) -> float:
        """False detections per m² and look. The assumed rate counts as one that was seen."""
        return (self.ghosts + 1) / (self.watched_m2 + 1 / max(assumed, 1e-5))

    def add(self, tile: str, at: complex, now: float, odds: float) -> Person:
        person = self.all[self.started] = Person(self.started, tile, at, at, now, odds)
        self.started += 1
        return person

    def match(
        self, points: Sequence[complex], people: list[Person], now: float
    ) -> list[Person | None]:
        """Whom each point shows, if anyone. Those people are moved toward their points."""
        owners: list[Person | None] = [None] * len(points)
        if not points or not people:
            return owners
        distances = np.abs(np.subtract.outer(points, [it.at for it in people]))
        allowed = distances < [SAME_WITHIN_M + _strayed(it, now) for it in people]
        # The better known come first, or a false detection would live on a real person's.
        costs = distances - [SENIORITY_M * min(it.sightings, SIGHTINGS_TO_CONFIRM) for it in people]
        for row, column in zip(*linear_sum_assignment(np.where(allowed, costs, 9)), strict=True):
            if allowed[row, column]:
                owners[row] = people[column]
                _move(people[column], points[row], now)
        return owners

    def miss(self, person: Person, view: View) -> bool:
        """Weighs a look that did not show the person. Returns whether that refutes them."""
        # Beams stop at a solid person, so the line of sight to one is unsure. That is enough to
        # doubt a single detection, or else no look could ever settle it.
        if person.confirmed:
            in_view = view.covers(person.at, margin_m=0.15) and view.clear_beyond(person.at) > 0
        else:
            in_sight = view.clear_beyond(person.at, beams=0) > -BODY_M - 0.1
            in_view = in_sight and view.covers(person.at, margin_m=-0.05)
        if in_view:
            person.odds *= max(view.body.missed_detections, 0.1)
        return person.odds < REFUTED_ODDS

    def has_left(self, person: Person, view: View, now: float) -> bool:
        """Whether beams pass where someone stood who was met just now. The robot turns away too
        soon for the detector to tell."""
        watched = person.met_at is not None and person.solid and now - person.met_s < WATCHED_S
        if watched and view.clear_beyond(person.at, beams=3) > BODY_M:
            person.odds *= 0.02
        return person.odds < REFUTED_ODDS

    def drop(self, person: Person) -> None:
        if person.met_at is None:
            self.ghosts += person.sightings == 1
            del self.all[person.number]
        else:  # They have left, as they were told to.
            person.present = False
            person.walks = True

    def judge_reach(self, people: list[Person], view: View, now: float) -> None:
        """A skill acts on whoever is nearest, so only that person can be `near`."""
        robot = view.lidar.at
        least_reach_m = view.body.radius + LEAST_GAP_M
        nearest = min(people, key=lambda it: abs(it.at - robot), default=None)
        for person in people:
            reach_m = max(person.reach_m, least_reach_m) + SLACK_M * person.near
            beyond = view.clear_beyond(person.at) if person is nearest else 0.0
            person.near = (
                person is nearest
                and person.confirmed
                and person.met_at is None
                and now - person.seen_s < FRESH_S
                and abs(person.at - robot) < reach_m
                and beyond > -BODY_M - 0.1
            )
            if person.near:
                person.solid = beyond < 0

    def hear_of_skill(self, succeeded: bool, now: float) -> None:
        for person in self.all.values():
            if person.near and succeeded:
                person.met_at = person.at
                person.met_s = now
            elif person.near:
                person.failures += 1
            person.near = False

    def walking_share(self) -> float:
        """The share to be expected, by those who were met."""
        met = [it for it in self.all.values() if it.met_at is not None]
        walkers = sum(it.walks for it in met)
        share_if_any = (walkers + 1) / (len(met) + 2)
        odds_of_any = ANY_WALK_ODDS / (len(met) + 1)
        return share_if_any * (1 if walkers else odds_of_any / (1 + odds_of_any))


def _strayed(person: Person, now: float) -> float:
    may_walk = person.met_at is None and (person.walks or not person.confirmed)
    most = STRAYS_AT_MOST_M if may_walk and person.sightings != 1 else STRAYS_IF_STILL_M
    return min(STRAYS_M_S * (now - person.seen_s), most)


def _move(person: Person, point: complex, now: float) -> None:
    gain = max(SMOOTHING, 1 / (person.sightings + 2))
    if abs(point - person.at) > SAME_WITHIN_M / 2 and now - person.seen_s > STALE_S:
        # Someone who was met and has stayed must not be dragged off by one false detection.
        gain = 1.0 if person.met_at is None else SMOOTHING / 2
    person.at += (point - person.at) * gain
    person.seen_s = now
    if person.met_at is None and abs(person.at - person.first_at) > WALKED_M:
        person.walks = True
