"""One episode in a building: what a robot in the plane senses and does."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.worlds.building.body import Body, Pose
from pbrms_ros.worlds.building.drift import Localiser, Odometry
from pbrms_ros.worlds.building.layout import FloorMap
from pbrms_ros.worlds.building.lidar import Lidar, Scan
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.site import Scene, Site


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


class Simulator(Site):
    """The truth is in the floor map's frame, and `in_map` takes a point to the robot's."""

    def __init__(
        self, floor_map: FloorMap, settings: BuildingSettings, seed: int, scene: Scene | None = None
    ) -> None:
        super().__init__(floor_map, settings, seed, scene)
        in_own_frame = floor_map.is_map_frame and settings.pose != "odom"
        self._map_frame = Pose(0j, 0.0) if in_own_frame else self.start
        self._body = Body(self.start, settings)
        self._lidar = Lidar(self._ground, settings, self.scanning)
        self._odometry = Odometry(self.drifting)
        self._localiser = Localiser(
            self._in_map(self.start), settings.pose == "slam", self.drifting
        )

    def sense(self) -> Senses:
        pose = self._body.pose
        return Senses(
            odom=self._odometry.pose.as_numbers(),
            twist=self._odometry.twist,
            pose=None if self.settings.pose == "odom" else self._localiser.pose.as_numbers(),
            scan=self._lidar.scan(pose, self._crowd),
            detections=self.look(pose),
        )

    def move(self, linear: float, angular: float) -> None:
        """Lets one period pass, with this command in m/s and rad/s."""
        body = self._body
        body.command(linear, angular)
        body.drive(self._ground, self._crowd)
        self._odometry.follow(body.linear, body.angular)
        self._localiser.follow(body.linear, body.angular, self._in_map(body.pose))
        self.follow(body.pose, body.linear)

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
    def collisions(self) -> int:
        return self._body.collisions

    @property
    def metres(self) -> float:
        return self._body.metres

    def _in_map(self, pose: Pose) -> Pose:
        return Pose(self.in_map(pose.at), pose.yaw - self._map_frame.yaw)
