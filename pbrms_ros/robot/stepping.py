"""The gait for a gridworld's vocabulary: a move is one cell, and an observation lists cells."""

import math

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Points, Pose, Twist
from pbrms_ros.grids.runs import free_runs
from pbrms_ros.messages import NO_ID, UNKNOWN, Cell, Context, Observation
from pbrms_ros.robot.gait import Aim
from pbrms_ros.robot.grid import beside, cell_of, centre
from pbrms_ros.robot.route import Route
from pbrms_ros.robot.safety import HOLD, Safety
from pbrms_ros.robot.scan import Sweep
from pbrms_ros.robot.senses import Senses
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.robot.sight import CLEARANCE, SUREST, Listing, Sight, observation
from pbrms_ros.specs.vocabulary import Action, Vocabulary

SHUNNED = 30.0  # Seconds for which a cell that could not be entered is shown as a wall.
CARRIED_FOR = 2.0  # Seconds after which a step ends though Nav2 has not left the cell.
SKILL_REACH = 0.3  # Cells from the centre, within which a skill may start.
LEASH = 2.5  # Cells. Farther than this from its own, the robot was carried off or relocalised.
_FRONT: Points = 1 + 1j * np.linspace(-1, 1, 9).astype(complex)  # In robot radii.


class Stepping:
    trouble = ""
    observes_during_skills = False  # Each look would use up one of the mission's steps.

    def __init__(
        self, settings: RobotSettings, vocabulary: Vocabulary, senses: Senses, safety: Safety
    ) -> None:
        if settings.cell_size < settings.robot_radius + 2 * CLEARANCE:
            raise InputError(
                f"cell_size: {settings.cell_size:g} m is too small for a robot_radius of "
                f"{settings.robot_radius:g} m; it takes {settings.robot_radius + 2 * CLEARANCE:g} m"
            )
        self.settings, self.vocabulary, self.frame = settings, vocabulary, settings.frame
        self.sight = Sight(settings, vocabulary)
        self.route = Route(settings)
        self.cell: Cell | None = None
        self.at_exit = False
        self._senses, self._safety = senses, safety
        self._goal: Cell | None = None  # Of the move that is under way.
        self._since = 0.0
        self._looks_from = -math.inf
        self._robot = Pose()
        self._tiles: dict[Cell, int] = {}
        self._shunned: dict[Cell, float] = {}
        self._met = False  # The last skill succeeded on a person.

    @property
    def ready(self) -> bool:
        return self._goal is None and self.sight.ready

    def sense(self, now: float, robot: Pose, sweep: Sweep) -> None:
        self._robot, self._sweep = robot, sweep
        waiting = self._senses.detections
        while waiting:
            stamp, detections = waiting.popleft()
            if stamp >= self._looks_from:
                known = [it for it in detections if it.tile in self.sight.things]
                self.sight.look(sweep, self._senses.track.at(stamp), known)
        if self.cell is None or self._off_centre(self.cell) > LEASH * self.settings.cell_size:
            self._adopt()
        if self._goal is not None:
            self._advance(now, self._goal)

    def observe(self, now: float) -> Observation:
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
        self.at_exit = self._ends(self.cell)
        return observation(self.cell, listed, self.frame)

    def move(self, now: float, action: Action) -> None:
        offset = action.offset(None)
        assert self.cell is not None and offset
        goal = self.cell[0] + offset[0], self.cell[1] + offset[1]
        self._since = now
        if self.settings.drive != "cmd_vel":
            self._goal = goal
        elif not self._blocks(goal):
            self._goal = goal
            self.route.follow([*self.route.centres, centre(self.frame, goal)])

    def settle(self, now: float) -> bool:
        route, reach = self.route, SKILL_REACH * self.settings.cell_size
        if route.stuck(now) or (route.centres and abs(self._robot.at - route.centres[-1]) < reach):
            route.follow([])
        return not route.centres

    def skill_ended(self, now: float, succeeded: bool | None) -> bool:
        assert self.cell is not None
        self._met = bool(succeeded) and self._tiles.get(self.cell) in self.sight.movers
        self._looks_from = math.nextafter(now, math.inf)
        self.sight.look_afresh()
        return self._met

    def steer(self, now: float) -> tuple[Twist, Points]:
        settings, robot = self.settings, self._robot
        obstacles = robot.inward(self._sweep.hits)
        wanted = self.route.pursue(now, robot, obstacles)
        # Where the beams failed or do not point, there may be anything.
        speed = min(wanted.speed, self._safety.twist.speed + settings.max_acceleration * HOLD)
        stopping_m = speed * HOLD + speed**2 / (2 * settings.max_acceleration)
        ahead = settings.robot_radius * _FRONT + CLEARANCE + stopping_m
        unseen = ~self._sweep.reaches(robot.outward(ahead))
        free_m = free_runs(obstacles, np.zeros(1), settings.robot_radius + CLEARANCE).item()
        if unseen.mean() > 0.5 and free_m > stopping_m:
            obstacles = np.append(obstacles, settings.robot_radius)
        return wanted, obstacles

    def interrupt(self) -> None:
        self.route.follow(self.route.centres)

    def aim(self, context: Context) -> Aim:
        target = centre(self.frame, context.target)
        return Aim(context.state, self.goal_for(target), target)

    def goal_for(self, target: complex) -> Pose:
        """Where Nav2 should drive: to the target, or beside it if the robot cannot stand on it."""
        cell, robot = cell_of(self.frame, target), self._robot.at
        free = [near for near in beside(cell) if near in self._tiles and not self._blocks(near)]
        places = [centre(self.frame, near) for near in free]
        if self._blocks(cell) and places:
            goal = min(places, key=lambda place: abs(place - robot))
            return Pose(goal, float(np.angle(target - goal)))
        return Pose(target, float(np.angle(target - robot)))

    def _off_centre(self, cell: Cell) -> float:
        return abs(self._robot.at - centre(self.frame, cell))

    def _adopt(self) -> None:
        self.cell = cell_of(self.frame, self._robot.at)
        self.route.follow([])
        self._goal = None

    def _advance(self, now: float, goal: Cell) -> None:
        size, centres = self.settings.cell_size, self.route.centres
        if self.settings.drive != "cmd_vel":
            if cell_of(self.frame, self._robot.at) != self.cell or now > self._since + CARRIED_FOR:
                self._adopt()
            return
        # Asking before it is there lets the robot go on at speed. The exit must really be reached.
        early = size / 2 + min(self._safety.twist.speed * HOLD, size / 4)
        nearly = len(centres) == 1 and self._off_centre(goal) < early and not self._ends(goal)
        if nearly or not centres:
            self.cell, self._goal = goal, None
        elif self.route.stuck(now):
            self._adopt()
            if self._tiles.get(goal) in self.sight.movers:
                self.cell = goal  # As near to a person as it can safely get.
            elif self.cell != goal:
                self._shunned[goal] = now + SHUNNED

    def _blocks(self, cell: Cell) -> bool:
        code = self._tiles.get(cell, UNKNOWN)
        return code != UNKNOWN and not self.vocabulary.tiles[self.vocabulary.names[code]].cost

    def _ends(self, cell: Cell) -> bool:
        return self.vocabulary.tiles[self.vocabulary.names[self._tiles.get(cell, UNKNOWN)]].ends
