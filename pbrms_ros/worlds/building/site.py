"""The truth of one search: the building, its people, and what a robot in it has achieved.

The planar simulator and Gazebo each move a robot through a site, and are scored by it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building.body import Pose
from pbrms_ros.worlds.building.detector import Detector, SeenFloor
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.layout import FloorMap
from pbrms_ros.worlds.building.people import PERSON_RADIUS_M, Crowd, Person, Place
from pbrms_ros.worlds.building.settings import PERIOD_S, BuildingSettings
from pbrms_ros.worlds.building.standing import Standing, draw_start

TALK_RANGE_M = 1.0
STANDING_M_PER_S = 0.05
HOME_RADIUS_M = 1.0
# The time that a search may take, if nobody says otherwise.
LEAST_S = 600.0
S_PER_M2 = 12.0


@dataclass(frozen=True, eq=False)
class Scene:
    """What to fix instead of drawing it from the seed, in the floor map's frame."""

    # The robot's x, y and yaw.
    start: tuple[float, float, float] | None = None
    people: Sequence[Place] | None = None
    # Shaped like the floor. These pixels are solid, and a beam that hits one fails.
    dark: NDArray[np.bool_] | None = None


class Site:
    """Everything is in the floor map's frame."""

    def __init__(
        self, floor_map: FloorMap, settings: BuildingSettings, seed: int, scene: Scene | None = None
    ) -> None:
        self.floor_map = floor_map
        self.settings = settings
        scene = scene or Scene()
        # Each part has a generator of its own, so a setting of one leaves the others as they were.
        generators = np.random.default_rng(seed).spawn(5)
        placing, walking, self.scanning, detecting, self.drifting = generators
        ground = self._ground = Ground(floor_map, scene.dark)
        if scene.start is None:
            self._reachable = ground.reachable(settings.robot_radius, None)
            at = draw_start(ground, self._reachable, placing)
            self.start = Pose(at, placing.uniform(-math.pi, math.pi))
        else:
            x, y, yaw = scene.start
            self.start = Pose(complex(x, y), yaw)
            self._reachable = ground.reachable(settings.robot_radius, self.start.at)
        places = scene.people
        if places is None:
            places = Standing(ground, self._reachable, settings).draw_people(self.start.at, placing)
        self._check_scene(places)
        self.reachable_m2 = float(self._reachable.sum()) * floor_map.resolution**2

        self._robot = self.start
        self._speed = 0.0
        self._periods = 0
        self._crowd = Crowd(places, walking)
        self._detector = Detector(ground, settings, detecting)
        self._seen = SeenFloor(ground, self._reachable, settings)

    def follow(self, robot: Pose, speed: float) -> None:
        """Lets one period pass, at whose end the robot has this pose, and this speed in m/s."""
        self._robot = robot
        self._speed = speed
        self._crowd.wander(self._ground, self._reachable, robot.at)
        self._periods += 1

    def look(self, camera: Pose) -> list[tuple[float, float, str]]:
        """What the detector shows from this pose, in that pose's own frame."""
        self._seen.look(camera)
        return self._detector.look(camera, self._crowd)

    def talk(self) -> bool:
        """Whether anyone heard. A standing robot is heard by the nearest person in sight and in
        range, whether or not they were met before."""
        if abs(self._speed) >= STANDING_M_PER_S:
            return False
        near = self._crowd.near(self.at, TALK_RANGE_M)
        hearers = [index for index in near if self._ground.in_sight(self.at, self.people[index].at)]
        if not hearers:
            return False
        nearest = min(hearers, key=lambda index: abs(self.people[index].at - self.at))
        self._crowd.meet(nearest, self.time)
        return True

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._periods * PERIOD_S

    @property
    def time_limit_s(self) -> float:
        return LEAST_S + S_PER_M2 * self.reachable_m2

    @property
    def at(self) -> complex:
        return self._robot.at

    @property
    def yaw(self) -> float:
        return math.remainder(self._robot.yaw, math.tau)

    @property
    def people(self) -> list[Person]:
        """Everyone, with those who have left."""
        return self._crowd.people

    @property
    def met(self) -> int:
        return sum(person.met_at is not None for person in self.people)

    @property
    def is_home(self) -> bool:
        return abs(self.at - self.start.at) <= HOME_RADIUS_M

    @property
    def floor_seen(self) -> float:
        """The share of the reachable floor that the detector has had in view."""
        return self._seen.share

    def _check_scene(self, places: Sequence[Place]) -> None:
        start = self.start.at
        radius_m = self.settings.robot_radius
        if not self._ground.fits(start, radius_m):
            raise InputError(f"the robot does not fit at ({start.real:g}, {start.imag:g})")
        for place in places:
            where = f"({place.at.real:g}, {place.at.imag:g})"
            if not self._ground.is_free(place.at):
                raise InputError(f"the person at {where} is not on the floor")
            if abs(place.at - start) <= radius_m + PERSON_RADIUS_M:
                raise InputError(f"the person at {where} stands where the robot starts")
