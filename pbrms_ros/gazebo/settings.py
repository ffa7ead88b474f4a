"""The simulated robot, and the parameters of the `gazebo` node."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose
from pbrms_ros.robot.settings import RobotSettings

PERIOD = 0.2  # Simulated seconds from one scan, pose and command to the next.
BEAMS = 180
SEARCH_BEAMS = 360
LIDAR_RANGE = 0.1, 8.0
ODOM_FRAME = "odom"
LIDAR_FRAME = "laser"
LIDAR_HEIGHT_M = 0.5
# The detector of a search looks straight ahead, from here.
CAMERA_FRAME = "camera_optical_frame"
CAMERA_AHEAD_M = 0.06
CAMERA_HEIGHT_M = 0.7
BRAKING = 8.0  # m/s², the most that the base can do.
# What `world:=gazebo` gives the parameters that the user leaves out.
ROBOT: Mapping[str, Any] = {
    "max_speed": 1.2,
    "max_acceleration": 4.0,
    "max_turn_rate": 4.5,
    "max_turn_acceleration": 30.0,
    "detector_range": 3.6,
    "missed_detections": 0.0,
    "false_detections": 0.0,
    "stamped": True,
    "judged": True,
}
# The same for a search. The lidar is mounted as a TurtleBot 4's is.
SEARCH_ROBOT: Mapping[str, Any] = {
    "robot_radius": 0.18,
    "max_speed": 0.3,
    "max_acceleration": 0.8,
    "max_turn_rate": 1.2,
    "max_turn_acceleration": 4.0,
    "lidar_x": -0.04,
    "lidar_yaw": math.pi / 2,
    "lidar_noise": 0.01,
    "detector_range": 4.0,
    "detector_fov": 80.0,
    "missed_detections": 0.2,
    "false_detections": 0.0002,
    "stamped": True,
    "judged": True,
}
LEVEL_CELL_SIZE = 0.8  # A level's doors are one cell wide.


class GazeboSettings(RobotSettings):
    """Gazebo builds the robot that the adapter is told of, noise and all."""

    lidar_noise: float = Field(
        0.0, ge=0, le=1, description="Gazebo's error in each range, in metres (1 σ)."
    )
    people_speed: float = Field(
        0.3, gt=0, le=2, description="How fast a gridworld's people walk in Gazebo, in m/s."
    )
    walkers: float = Field(
        0.25, ge=0, le=1, description="In Gazebo's search, the share of people who wander."
    )
    wheel_error: float = Field(
        0.01,
        ge=0,
        le=0.1,
        description="In Gazebo's search, the share by which odometry misjudges each distance and "
        "each turn. The two wheels differ in size by a fifth of it.",
    )
    real_time_factor: float | None = Field(
        None, gt=0, description="Slow Gazebo down to this multiple of real time."
    )
    own_bridge: bool = Field(
        True, description="Set it false if ros_gz_bridge carries clock, scan and odom."
    )
    picture: Path | None = Field(
        None, description="A PNG file for an overhead picture from Gazebo, with the robot's path."
    )

    @property
    def lidar_mount(self) -> Pose:
        return Pose(complex(self.lidar_x, self.lidar_y), self.lidar_yaw)

    def check(self) -> None:
        """Refuses what a real robot may have, but this one cannot."""
        for holds, cause in (
            (self.stamped, "stamped: Gazebo pairs each command with its scan by the stamp"),
            (self.judged, "judged: the adapter must wait for Gazebo to load each level"),
            (0.1 <= self.robot_radius <= 1, "robot_radius: Gazebo's robot has 0.1 to 1 m"),
            (self.max_acceleration <= BRAKING / 2, f"max_acceleration: at most {BRAKING / 2:g}"),
            (self.sensor_timeout > PERIOD, f"sensor_timeout: Gazebo scans every {PERIOD:g} s"),
            (self.detector_range <= LIDAR_RANGE[1], "detector_range: the lidar sees only 8 m"),
            (abs(self.lidar_mount.at) < self.robot_radius, "lidar_x, lidar_y: not on the robot"),
        ):
            if not holds:
                raise InputError(cause)
