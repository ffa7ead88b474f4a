"""Carries out the agent's actions on a robot, and says when it is time for the next one."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.messages import NO_ID, UNKNOWN, Cell, Observation, Outcome
from pbrms_ros.robot.driver import HOLD, Driver
from pbrms_ros.robot.grid import beside, cell_of, centre
from pbrms_ros.robot.pose import Pose, Twist
from pbrms_ros.robot.scan import Sweep
from pbrms_ros.robot.senses import Senses
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.robot.sight import CLEARANCE, SUREST, Listing, Sight, observation
from pbrms_ros.specs.vocabulary import Vocabulary

SHUNNED = 30.0  # Seconds for which a cell that could not be entered is shown as a wall.
CARRIED_FOR = 2.0  # Seconds after which a step ends though Nav2 has not left the cell.
SKILL_REACH = 0.3  # Cells from the centre, within which a skill may start.


@dataclass
class Tick:
    """What the host is to do now."""

    twist: Twist
    moving: bool = False  # Whether it may: the inputs are fresh, and the agent answers.
    seen: Observation | None = None  # Ask the agent.
    skill: str | None = None  # Start it, and call `skill_ended`.


class Pilot:
    """One episode. Feed `senses`, call `tick` at each scan and in between, and answer each
    observation with `perform`. All times are seconds of one clock."""

    def __init__(
        self, settings: RobotSettings, vocabulary: Vocabulary, senses: Senses | None = None
    ) -> None:
        if settings.cell_size < settings.robot_radius + 2 * CLEARANCE:
            raise InputError(
                f"cell_size: {settings.cell_size:g} m is too small for a robot_radius of "
                f"{settings.robot_radius:g} m; it takes {settings.robot_radius + 2 * CLEARANCE:g} m"
            )
        self.settings, self.vocabulary, self.frame = settings, vocabulary, settings.frame
        self.senses, self.sight = senses or Senses(settings), Sight(settings, vocabulary)
        self.driver = Driver(settings)
        self.outcome = Outcome()  # As far as the robot itself can tell.
        self.trouble = ""  # Why it stands still, if it should not.
        self.pose = Pose()
        self.cell: Cell | None = None
        self._state: Literal["looking", "asking", "moving", "settling", "acting"] = "looking"
        self._since, self._looks_from = 0.0, -math.inf
        self._names = {action.code: name for name, action in vocabulary.actions.items()}
        self._tiles: dict[Cell, int] = {}
        # Farther than this from its cell, the robot has been carried off or relocalised.
        self._leash = 2.5 * settings.cell_size
        self._shunned: dict[Cell, float] = {}
        self._met = False  # The last skill succeeded on a person.

    @property
    def acting(self) -> bool:
        """Whether a skill is under way."""
        return self._state == "acting"

    def perform(self, now: float, code: int) -> None:
        assert self.cell is not None
        self._action, self._since = self._names[code], now
        offset = self.vocabulary.actions[self._action].offset(None)
        if offset is None:
            self._state = "settling"
            return
        self._goal = self.cell[0] + offset[0], self.cell[1] + offset[1]
        if self.settings.drive == "goal_pose":
            self._state = "moving"
        elif self._blocks(self._goal):
            self._state = "looking"
        else:
            self._state = "moving"
            self.driver.follow([*self.driver.route, centre(self.frame, self._goal)])

    def skill_ended(self, now: float, succeeded: bool) -> None:
        if self.acting and self.cell:
            self._met = succeeded and self._tiles.get(self.cell) in self.sight.movers
            self.outcome = Outcome(rescued=self.outcome.rescued + self._met)
            self._state, self._looks_from = "looking", math.nextafter(now, math.inf)
            self.sight.look_afresh()

    def tick(self, now: float, may_move: bool = True) -> Tick:
        self.trouble = ""
        if self.acting and now > self._since + self.settings.skill_timeout:
            self.skill_ended(now, False)
        if stale := self.senses.stale(now):
            self.trouble = f"nothing fresh on {', '.join(stale)}"
            return Tick(self.driver.stop(now))
        self.pose = robot = self.senses.track.at(now)
        sweep = self.senses.sweep()
        self._look(sweep)
        if self.cell is None or abs(robot.at - centre(self.frame, self.cell)) > self._leash:
            self._adopt(robot)
        tick = Tick(Twist())
        if self._state == "moving":
            self._move(now, robot)
        elif self._state == "settling" and may_move and self._settled(now, robot):
            self._state, self._since, tick.skill = "acting", now, self._action
        if self._state == "looking" and self.sight.ready:
            self._state, self._since, tick.seen = "asking", now, self._observe(now)
        unanswered = self._state == "asking" and now > self._since + self.settings.sensor_timeout
        if may_move and not unanswered:
            tick.twist, tick.moving = self.driver.steer(now, robot, sweep), True
        else:
            self.driver.stop(now)
        return tick

    def goal_for(self, target: complex) -> Pose:
        """Where Nav2 should drive: to the target, or beside it if the robot cannot stand on it."""
        cell, robot = cell_of(self.frame, target), self.pose.at
        free = [near for near in beside(cell) if near in self._tiles and not self._blocks(near)]
        places = [centre(self.frame, near) for near in free]
        if self._blocks(cell) and places:
            goal = min(places, key=lambda place: abs(place - robot))
            return Pose(goal, float(np.angle(target - goal)))
        return Pose(target, float(np.angle(target - robot)))

    def _look(self, sweep: Sweep) -> None:
        waiting = self.senses.detections
        while waiting:
            stamp, detections = waiting.popleft()
            if stamp >= self._looks_from:
                self.sight.look(sweep, self.senses.track.at(stamp), detections)

    def _adopt(self, robot: Pose) -> None:
        self.cell = cell_of(self.frame, robot.at)
        self.driver.follow([])
        if self._state == "moving":
            self._state = "looking"

    def _move(self, now: float, robot: Pose) -> None:
        size, driver, goal = self.settings.cell_size, self.driver, self._goal
        if self.settings.drive == "goal_pose":
            if cell_of(self.frame, robot.at) != self.cell or now > self._since + CARRIED_FOR:
                self._adopt(robot)
            return
        distance = abs(centre(self.frame, goal) - robot.at)
        # Asking before it is there lets the robot go on at speed. The exit must really be reached.
        early = size / 2 + min(driver.twist.speed * HOLD, size / 4)
        if not driver.route or (
            len(driver.route) == 1 and distance < early and not self._ends(goal)
        ):
            self.cell, self._state = goal, "looking"
        elif driver.stuck(now):
            self._adopt(robot)
            if self._tiles.get(goal) in self.sight.movers:
                self.cell = goal  # As near to a person as it can safely get.
            elif self.cell != goal:
                self._shunned[goal] = now + SHUNNED

    def _settled(self, now: float, robot: Pose) -> bool:
        driver, reach = self.driver, SKILL_REACH * self.settings.cell_size
        if driver.stuck(now) or (driver.route and abs(robot.at - driver.route[-1]) < reach):
            driver.follow([])
        return not driver.route and not driver.twist.speed

    def _observe(self, now: float) -> Observation:
        assert self.cell is not None
        sight, listed = self.sight, self.sight.report(self.cell)
        self._tiles |= {cell: it.tile for cell, it in listed.items()}
        if self._met:
            # The skill has confirmed that they follow. Left to noisy looks, the belief would
            # allow that they stepped aside, and take them for lost.
            for cell in (self.cell, *beside(self.cell)):
                tile = self._tiles.get(cell)
                if tile == sight.floor or (tile in sight.movers and cell not in listed):
                    listed[cell] = Listing(sight.floor, NO_ID, 1.0)
            self._met = False
        self._shunned = {cell: until for cell, until in self._shunned.items() if until > now}
        for cell in self._shunned.keys() & listed.keys() - {self.cell}:
            if listed[cell].tile == sight.floor:
                listed[cell], self._tiles[cell] = Listing(sight.wall, NO_ID, SUREST), sight.wall
        self.outcome = Outcome(terminated=self._ends(self.cell), rescued=self.outcome.rescued)
        return observation(self.cell, listed, self.frame)

    def _blocks(self, cell: Cell) -> bool:
        code = self._tiles.get(cell, UNKNOWN)
        return code != UNKNOWN and not self.vocabulary.tiles[self.vocabulary.names[code]].cost

    def _ends(self, cell: Cell) -> bool:
        return self.vocabulary.tiles[self.vocabulary.names[self._tiles.get(cell, UNKNOWN)]].ends
