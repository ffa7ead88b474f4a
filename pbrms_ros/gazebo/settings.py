"""The simulated robot, and the parameters of the `gazebo` node."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from pbrms_ros.robot.settings import RobotSettings

PERIOD = 0.2  # Simulated seconds from one scan, pose and command to the next.
BEAMS = 180
LIDAR_RANGE = 0.1, 8.0
# What `world:=gazebo` gives the parameters that the user leaves out.
ROBOT: Mapping[str, Any] = {
    "max_speed": 1.0,
    "max_acceleration": 2.5,
    "max_turn_rate": 3.0,
    "max_turn_acceleration": 15.0,
    "detector_range": 3.6,
    "missed_detections": 0.0,
    "false_detections": 0.0,
    "stamped": True,
    "judged": True,
}
LEVEL_CELL_SIZE = 0.8  # A level's doors are one cell wide.


class GazeboSettings(RobotSettings):
    """Gazebo builds the robot that the adapter is told of, noise and all."""

    lidar_noise: float = Field(
        0.0, ge=0, le=1, description="Gazebo's error in each range, in metres (1 σ)."
    )
    people_speed: float = Field(0.3, gt=0, le=2, description="How fast people walk, in m/s.")
    real_time_factor: float | None = Field(
        None, gt=0, description="Slow Gazebo down to this multiple of real time."
    )
    own_bridge: bool = Field(
        True, description="Set it false if ros_gz_bridge carries clock, scan and odom."
    )
    picture: Path | None = Field(
        None, description="A PNG file for an overhead picture from Gazebo, with the robot's path."
    )
