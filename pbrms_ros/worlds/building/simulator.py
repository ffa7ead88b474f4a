"""One episode in a building: what the robot senses and does, and the truth to score it by."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building.body import Body, Pose
from pbrms_ros.worlds.building.detector import Detector, SeenFloor
from pbrms_ros.worlds.building.drift import Localiser, Odometry
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.layout import FloorMap
from pbrms_ros.worlds.building.lidar import Lidar, Scan
from pbrms_ros.worlds.building.people import PERSON_RADIUS_M, Crowd, Person, Place
from pbrms_ros.worlds.building.settings import PERIOD_S, BuildingSettings
from pbrms_ros.worlds.building.standing import Standing, draw_start

TALK_RANGE_M = 1.0
STANDING_M_PER_S = 0.05
HOME_RADIUS_M = 1.0


@dataclass(frozen=True, eq=False)
class Scene:
    """What to fix instead of drawing it from the seed, in the floor map's frame."""

    # The robot's x, y and yaw.
    start: tuple[float, float, float] | None = None
    people: Sequence[Place] | None = None
    # Shaped like the floor. These pixels are solid, and a beam that hits one fails.
    dark: NDArray[np.bool_] | None = None


class Senses(TypedDict):
    odom: tuple[float, float, float]
    twist: tuple[float, float]
    pose: tuple[float, float, float] | None
    scan: Scan
    detections: list[tuple[float, float, str]]


@dataclass(frozen=True, eq=False)
class Plan:
    """As a map server gives it: row 0 of `data` is at the origin, 0 is free and 100 occupied."""

    resolution: float
    origin: tuple[float, float, float]
    data: NDArray[np.int8]


class Simulator:
    """The truth is in the floor map's frame, and `in_map` takes a point to the robot's."""

    def __init__(
        self, floor_map: FloorMap, settings: BuildingSettings, seed: int, scene: Scene | None = None
    ) -> None:
        self.floor_map = floor_map
        self.settings = settings
        scene = scene or Scene()
        # Each part has a generator of its own, so a setting of one leaves the others as they were.
        placing, walking, scanning, detecting, drifting = np.random.default_rng(seed).spawn(5)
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

        in_own_frame = floor_map.is_map_frame and settings.pose != "odom"
        self._map_frame = Pose(0j, 0.0) if in_own_frame else self.start
        self._periods = 0
        self._body = Body(self.start, settings)
        self._crowd = Crowd(places, walking)
        self._lidar = Lidar(ground, settings, scanning)
        self._detector = Detector(ground, settings, detecting)
        self._seen = SeenFloor(ground, self._reachable, settings)
        self._odometry = Odometry(drifting)
        self._localiser = Localiser(self._in_map(self.start), settings.pose == "slam", drifting)

    def sense(self) -> Senses:
        pose = self._body.pose
        self._seen.look(pose)
        return Senses(
            odom=self._odometry.pose.as_numbers(),
            twist=self._odometry.twist,
            pose=None if self.settings.pose == "odom" else self._localiser.pose.as_numbers(),
            scan=self._lidar.scan(pose, self._crowd),
            detections=self._detector.look(pose, self._crowd),
        )

    def move(self, linear: float, angular: float) -> None:
        """Lets one period pass, with this command in m/s and rad/s."""
        body = self._body
        body.command(linear, angular)
        body.drive(self._ground, self._crowd)
        self._odometry.follow(body.linear, body.angular)
        self._localiser.follow(body.linear, body.angular, self._in_map(body.pose))
        self._crowd.wander(self._ground, self._reachable, body.pose.at)
        self._periods += 1

    def talk(self) -> bool:
        """Whether anyone heard. A standing robot is heard by the nearest person in sight and in
        range, whether or not they were met before."""
        if abs(self._body.linear) >= STANDING_M_PER_S:
            return False
        near = self._crowd.near(self.at, TALK_RANGE_M)
        hearers = [index for index in near if self._ground.in_sight(self.at, self.people[index].at)]
        if not hearers:
            return False
        nearest = min(hearers, key=lambda index: abs(self.people[index].at - self.at))
        self._crowd.meet(nearest, self.time)
        return True

    def plan(self) -> Plan:
        """The floor map, in the robot's map frame. People and a scene's dark pixels on free floor
        are not on it."""
        x, y, yaw = self.floor_map.origin
        origin = self._in_map(Pose(complex(x, y), yaw)).as_numbers()
        data = np.where(self.floor_map.free, np.int8(0), np.int8(100))
        return Plan(self.floor_map.resolution, origin, data)

    def jump(self, offset: complex, yaw: float = 0.0) -> None:
        """Shifts the localiser's pose, and turns it on the spot. That lasts until a slam pose is
        next corrected, and for good if the pose is exact."""
        self._localiser.jump(offset, yaw)

    def in_map(self, at: complex) -> complex:
        return self._map_frame.local(at)

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._periods * PERIOD_S

    @property
    def at(self) -> complex:
        return self._body.pose.at

    @property
    def yaw(self) -> float:
        return math.remainder(self._body.pose.yaw, math.tau)

    @property
    def people(self) -> list[Person]:
        """Everyone, with those who have left."""
        return self._crowd.people

    @property
    def is_home(self) -> bool:
        return abs(self.at - self.start.at) <= HOME_RADIUS_M

    @property
    def collisions(self) -> int:
        return self._body.collisions

    @property
    def metres(self) -> float:
        return self._body.metres

    @property
    def floor_seen(self) -> float:
        """The share of the reachable floor that the detector has had in view."""
        return self._seen.share

    def _in_map(self, pose: Pose) -> Pose:
        return Pose(self.in_map(pose.at), pose.yaw - self._map_frame.yaw)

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
