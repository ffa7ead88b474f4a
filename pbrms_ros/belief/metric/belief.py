"""A robot's belief: brings each reading into the pose, the ground and the people."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.instances import Instances
from pbrms_ros.belief.knowledge import Account, Coverage, Knowledge
from pbrms_ros.belief.metric.census import PRIOR_PEOPLE, Census, Leads
from pbrms_ros.belief.metric.ground import CELL_M, CELL_M2, STRIKES_TO_BLOCK, Ground, cell_of
from pbrms_ros.belief.metric.locating import Locator
from pbrms_ros.belief.metric.mapping import draw_given_map, draw_scan
from pbrms_ros.belief.metric.openings import find_gaps
from pbrms_ros.belief.metric.people import Person
from pbrms_ros.belief.metric.searching import View, mark_searched
from pbrms_ros.belief.metric.spotting import Moment, Spotter
from pbrms_ros.belief.metric.survey import Survey, still_missed
from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import UNKNOWN, Cell, Frame, Observation
from pbrms_ros.readings import MAX_RANGE_M, Body, Reading, no_points
from pbrms_ros.snapshots import Array

LEAST_MISSED = 0.02  # Even the best detector is given a second look.
STALE_LOOK_M = 1.0  # The scan says little of what a look from this far back could see.
STEERING_RANGE_M = 3.5
SPARE_ROOM_M = 3.0  # Of the layers, beyond the lidar's range. Viewpoints look into it.
LONGEST_STEP_M = 0.4  # Farther than this, it did not drive but was relocalised.
FIRST_SURVEY_CELLS = 20_000


class MetricBelief(Knowledge):
    grid: Ground
    locator: Locator
    census: Census
    floor_cells: int
    # These are of the last reading.
    body: Body
    twist: Twist
    obstacles: Array  # Those near the robot, in its own frame.
    in_shadow: bool  # Beams near by have failed.
    at_skill: bool  # One runs, or has just ended.
    navigating: bool
    navigation_failed: bool
    time_s: float  # Since the first reading,
    began_s: float  # which had this time.
    seconds_left: float | None  # Of the battery.

    def __init__(self, mission: Mission) -> None:
        self.vocabulary = vocabulary = mission.vocabulary
        self.grid = Ground(*vocabulary.ground)
        self.locator = Locator(self.grid)
        self.census = Census(self.grid)
        self.instances = Instances(mission, None)
        self.step = self.closures = self.floor_cells = 0
        self.position = (0, 0)
        self.heading = None
        self.body = Body(0, 0, 0, 0, 0, 0, 0)
        self.twist = Twist()
        self.obstacles = no_points()
        self.in_shadow = self.at_skill = self.navigating = self.navigation_failed = False
        self.time_s = self.began_s = 0.0
        self.seconds_left = None
        sought = {tile.code: name for name, tile in vocabulary.tiles.items() if tile.sought}
        self._spotter = Spotter(self.grid, self.census, sought)

    @property
    def pose(self) -> Pose:
        """In the ground's frame, whose origin is the start."""
        return self.locator.pose

    @property
    def place(self) -> tuple[float, float]:
        return -self.pose.at.imag / CELL_M, self.pose.at.real / CELL_M

    @property
    def survey(self) -> Survey:
        return self.census.survey

    @property
    def area(self) -> float:
        return self.floor_cells * CELL_M2

    @property
    def lost(self) -> bool:
        return self.locator.doubt >= 1

    @property
    def findable(self) -> float:
        return self.census.findable(self.survey, self.locator.doubt)

    @property
    def expected(self) -> float:
        return self.findable + self.census.waiting

    def count(self, tile: str) -> int:
        return sum(it.tile == tile and it.confirmed for it in self.census.people.all.values())

    def people(self) -> list[tuple[str, str, Cell]]:
        about = (it for it in self.census.people.all.values() if it.present and it.confirmed)
        return [(str(it.number), it.tile, cell_of(it.at)) for it in about]

    def person(self, instance: str) -> Person:
        return self.census.people.all[int(instance.rpartition(" ")[2])]

    def frame(self, seen: Observation) -> Frame:
        anchor = self.locator.anchor
        return Frame(CELL_M, anchor.at.real, anchor.at.imag, anchor.yaw)

    def unsearched(self) -> NDArray[np.float32]:
        chances = still_missed(self.census.missed)
        return chances.take(self.grid.looks, mode="clip") * (self.grid.tiles == self.grid.floor)

    def account(self) -> Account:
        if self.locator.odometry is None:
            return Account(PRIOR_PEOPLE, 1.0, {}, Coverage(0.0, 0.0, [], localised=False))
        census, doubt = self.census, self.locator.doubt
        survey = Survey(self.grid, census.walkers)
        # From the start too, so that a robot which has got shut in gives no all-clear.
        survey.take([self.pose.at, 0j], census.missed)
        places = {}
        for name in self.instances.all:
            person = self.person(name)
            at = person.at if person.met_at is None else person.met_at
            places[name] = cell_of(at) if person.confirmed else None
        coverage = Coverage(
            survey.areas.floor,
            survey.areas.floor - survey.areas.unsearched,
            find_gaps(self.grid, survey, census.missed),
            self.locator.localised,
        )
        expected = census.findable(survey, doubt) + census.waiting
        return Account(expected, census.risk(survey, doubt), places, coverage, self.body.has_skills)

    def update(self, seen: Observation) -> NDArray[np.int32]:
        if (reading := seen.reading) is None:
            raise InputError(
                f"the mission's vocabulary {self.vocabulary.world!r} drives a robot, so it needs "
                "the world 'building' or 'robot'"
            )
        if reading.look and abs(reading.look.pose.at) > STALE_LOOK_M:
            reading = replace(reading, look=None)
        self._note(seen.step, reading)
        before = self.pose.at
        self.locator.update(reading)
        self.position = cell_of(self.pose.at)
        self._look_for_people(reading, self._draw(reading))
        if abs(self.pose.at - before) < LONGEST_STEP_M:
            self.grid.tread(before, self.pose.at)
        changes = self._refresh()
        self.census.walkers.advance(self.time_s, self.census.missed)
        if not self.survey.fits_ground:
            most_cells = len(self.survey.valued) + FIRST_SURVEY_CELLS
            self.survey.take([self.pose.at], self.census.missed, most_cells)
        return changes

    def resurvey(self, most_cells: int, leads: Leads) -> None:
        census = self.census
        census.hints.forget_the_seen(census.missed)
        census.survey.take([self.pose.at], census.missed, most_cells)
        census.value(leads)

    def strike(self, point: complex, for_good: bool) -> None:
        """Notes that the robot could not get through here."""
        cells = self.grid.disc(point, (5 if for_good else 2) * CELL_M)
        cells = cells[np.abs(self.grid.points(cells) - self.pose.at) > CELL_M]
        strikes = self.grid.strikes.take(cells)
        more = np.minimum(strikes + (STRIKES_TO_BLOCK if for_good else 1), STRIKES_TO_BLOCK)
        self.grid.set_strikes(cells, np.maximum(strikes, more))

    def forgive_strikes(self) -> None:
        """Opens the places where the robot has stalled, at a high cost, from the next step on."""
        blocked = np.flatnonzero(self.grid.strikes == STRIKES_TO_BLOCK).astype(np.int32)
        self.grid.set_strikes(blocked, 1)

    def note_fruitless(self, cells: NDArray[np.int32], visits: int = 1) -> None:
        """Notes that a visit left these cells unseen."""
        self.grid.fruitless.put(cells, np.minimum(self.grid.fruitless.take(cells) + visits, 99))

    def reopen(self) -> NDArray[np.int32]:
        self.forgive_strikes()
        return self._refresh()

    def _note(self, step: int, reading: Reading) -> None:
        if self.locator.odometry is None or reading.time - self.began_s < self.time_s:
            self.began_s = reading.time - self.time_s  # A clock that is set back takes no time.
        self.step = step
        self.body = reading.body
        self.census.missed = max(reading.body.missed_detections, LEAST_MISSED)
        self.twist = reading.twist
        self.at_skill = reading.skill_running or reading.skill_result is not None
        self.navigating = reading.navigating
        self.navigation_failed = reading.navigation_failed
        self.time_s = reading.time - self.began_s
        self.seconds_left = reading.seconds_left if reading.seconds_left < math.inf else None
        obstacles = np.concatenate([reading.lidar.hits, reading.lidar.shadows])
        self.obstacles = obstacles[np.abs(obstacles) < STEERING_RANGE_M]
        self.in_shadow = bool((np.abs(reading.lidar.shadows) < 1).any())

    def _draw(self, reading: Reading) -> View:
        ground, pose, radius = self.grid, self.pose, self.body.radius
        ground.make_room(pose.at, MAX_RANGE_M + SPARE_ROOM_M)
        if reading.given_map:
            draw_given_map(ground, reading.given_map, self.locator.anchor, radius)
        ranges = draw_scan(ground, pose, reading.lidar, radius)
        looked_from = pose.then(reading.look.pose) if reading.look else pose
        return View(self.body, looked_from, pose.then(Pose(reading.lidar.origin)), ranges)

    def _look_for_people(self, reading: Reading, view: View) -> None:
        things = self._spotter.update(reading, Moment(self.pose, view, self.time_s))
        self.instances.update(things, self.step)
        outlines = self._spotter.outlines(self.pose, STEERING_RANGE_M)
        self.obstacles = np.concatenate([self.obstacles, outlines])
        if reading.look:
            in_view_m2, new_m2 = mark_searched(self.grid, view)
            self.census.people.watched_m2 += in_view_m2
            self.census.searched_m2 += new_m2

    def _refresh(self) -> NDArray[np.int32]:
        changes = self.grid.refresh(self.body.radius)
        new_floor = changes[(changes[:, 4] == UNKNOWN) & (changes[:, 2] == self.grid.floor)]
        self.floor_cells += len(new_floor)
        self.census.walkers.settle(new_floor)
        return changes[:, :4].copy()
