"""What the robot is told: detections by line of sight, and seeded noise on every input."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.gazebo.building import Building
from pbrms_ros.geometry import Points, Pose, Twist, wrap
from pbrms_ros.messages import NO_ID, UNKNOWN
from pbrms_ros.robot.grid import cell_of, to_cells, to_metres
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection
from pbrms_ros.robot.settings import RobotSettings

# A solid thing shows if any of these points on its sides does. They lie just outside its cell.
_SIDES = ((0.52 + 1j * np.linspace(-0.4, 0.4, 5)) * 1j ** np.arange(4)[:, None]).ravel()


class Sensors:
    """The robot's settings give the noise, so the adapter assumes as much as there is."""

    def __init__(
        self, building: Building, robot: RobotSettings, lidar_noise: float, seed: int
    ) -> None:
        self.building, self.robot, self.lidar_noise = building, robot, lidar_noise
        self._rng = np.random.default_rng(seed)
        self._tiles = building.vocabulary.tiles
        self._labels = [
            tile
            for name, tile in self._tiles.items()
            if name not in ("floor", "wall") and tile.code != UNKNOWN
        ]
        reach = math.ceil(robot.detector_range / robot.cell_size)
        span = np.arange(-reach, reach + 1)
        self._around = (span[:, None] + 1j * span).ravel()
        self._blocking = building.vocabulary.table(
            {name: not tile.cost and name != "wall" for name, tile in self._tiles.items()}
        )

    def scan(self, true: Scan) -> Scan:
        errors = self._rng.normal(0, self.lidar_noise, len(true.ranges))
        return replace(true, ranges=true.ranges + errors)

    def odometry(self, true: Odometry) -> Odometry:
        """The twist gets the pose's noise, per second."""
        x, y, speed = self._rng.normal(0, self.robot.pose_noise, 3).tolist()
        yaw, turn = self._rng.normal(0, math.radians(self.robot.heading_noise), 2).tolist()
        pose = Pose(true.pose.at + complex(x, y), wrap(true.pose.yaw + yaw))
        return Odometry(true.stamp, pose, Twist(true.twist.speed + speed, true.twist.turn + turn))

    def detections(self, true: Pose) -> list[Detection]:
        rng, robot, things = self._rng, self.robot, self.building.things
        places = np.array([complex(*thing.cell) for thing in things])
        found = []
        for index in np.flatnonzero(self._covered(true, places)):
            thing, place = things[index], places[index : index + 1]
            tile = self._tiles[thing.tile]
            visible = self._in_sight(true, place if tile.cost else place + _SIDES).any()
            if visible and rng.random() >= robot.missed_detections:
                found.append(Detection(self._local(true, place).item(), tile.code, thing.id))
        places = complex(*cell_of(self.building.frame, true.at)) + self._around
        places = places[rng.random(len(places)) < robot.false_detections]
        for place in places[self._covered(true, places)]:
            if self._in_sight(true, place + _SIDES).any():
                tile = self._labels[rng.integers(len(self._labels))]
                label = (
                    NO_ID if tile.moves_every or tile.ends else rng.choice([t.id for t in things])
                )
                found.append(Detection(self._local(true, place).item(), tile.code, int(label)))
        return found

    def solid(self, points: Points) -> NDArray[np.bool_]:
        """Whether each point lies in a wall, a locked door or a cupboard."""
        building = self.building
        at, grid = to_cells(building.frame, points).round(), building.env.grid
        rows, columns = at.real.clip(0, len(grid) - 1), at.imag.clip(0, grid.shape[1] - 1)
        things = self._blocking[grid[rows.astype(int), columns.astype(int)]]
        return building.walls.hold(points) | (things > 0)

    def _local(self, true: Pose, places: Points) -> Points:
        return true.inward(to_metres(self.building.frame, places))

    def _covered(self, true: Pose, places: Points) -> NDArray[np.bool_]:
        return self.robot.detects(self._local(true, places))

    def _in_sight(self, true: Pose, places: Points) -> NDArray[np.bool_]:
        ends = to_metres(self.building.frame, places) - true.at
        spacing = min(self.building.walls.frame.cell_size / 2, 0.05)
        shares = np.linspace(0, 1, 2 + int(np.abs(ends).max() / spacing))
        return np.logical_not(self.solid(true.at + ends[:, None] * shares).any(axis=1))
