"""What the adapter must know about a robot. Each field is a parameter of its node."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pbrms_ros.geometry import Points
from pbrms_ros.messages import Frame
from pbrms_ros.readings import Body
from pbrms_ros.specs.documents import Strict


class RobotSettings(Strict):
    cell_size: float = Field(0.5, ge=0.01, le=100, description="A cell's side, in metres.")
    robot_radius: float = Field(0.2, ge=0, le=100, description="The robot's radius, in metres.")
    grid_x: float = Field(0.0, description="x of the centre of cell (0, 0), in the pose's frame.")
    grid_y: float = Field(0.0, description="y of the centre of cell (0, 0).")
    grid_yaw: float = Field(0.0, description="The way that the grid's columns run, in radians.")

    drive: Literal["cmd_vel", "nav2", "goal_pose"] = Field(
        "cmd_vel",
        description="Drive by cmd_vel, or hand each target to Nav2's NavigateToPose action (nav2) "
        "or to its goal_pose topic.",
    )
    skills: Literal["servers", "none"] = Field(
        "servers", description="Call a server for each skill, or only mark each person (none)."
    )
    stamped: bool = Field(False, description="Send cmd_vel as TwistStamped, not as Twist.")
    judged: bool = Field(False, description="Wait for a simulator's `verdict` at each start.")
    max_speed: float = Field(0.5, gt=0, le=10, description="The robot's top speed, in m/s.")
    max_acceleration: float = Field(1.0, gt=0, description="Its acceleration and braking, in m/s².")
    max_turn_rate: float = Field(1.5, gt=0, description="Its top turn rate, in rad/s.")
    max_turn_acceleration: float = Field(6.0, gt=0, description="The same for turns, in rad/s².")
    sensor_timeout: float = Field(
        0.3, gt=0, le=10, description="The age in seconds at which a scan or a pose is stale."
    )
    detection_timeout: float = Field(1.0, gt=0, description="The same for detections.")
    localiser_timeout: float | None = Field(
        None, gt=0, description="The same for a localiser. Set it to correct odometry by one."
    )
    time_budget: float | None = Field(
        None, gt=0, description="Seconds of battery, within which a search is to be home."
    )
    battery_life: float | None = Field(
        None, gt=0, description="Seconds for which a full battery lasts. Its drain is measured too."
    )
    battery_reserve: float = Field(
        0.1, ge=0, lt=1, description="The share of the charge that a search leaves unused."
    )
    skill_timeout: float = Field(10.0, gt=0, description="Seconds after which a skill has failed.")

    lidar_x: float = Field(0.0, description="Metres from the robot's centre forward to the lidar.")
    lidar_y: float = Field(0.0, description="Metres from the robot's centre left to the lidar.")
    lidar_yaw: float = Field(0.0, description="The lidar's turn from straight ahead, in radians.")
    detector_range: float = Field(3.0, gt=0, le=50, description="How far it detects, in metres.")
    detector_fov: float = Field(360.0, gt=0, le=360, description="Its field of view, in degrees.")
    missed_detections: float = Field(
        0.1, ge=0, le=0.8, description="The chance that one message misses a thing in view."
    )
    false_detections: float = Field(
        0.002, ge=0, le=0.1, description="The chance that it makes one up, per cell in view."
    )
    pose_noise: float = Field(0.0, ge=0, le=1, description="The pose's jitter, in metres (1 σ).")
    heading_noise: float = Field(0.0, ge=0, le=30, description="The same in yaw, in degrees.")

    @property
    def frame(self) -> Frame:
        return Frame(self.cell_size, self.grid_x, self.grid_y, self.grid_yaw)

    @property
    def body(self) -> Body:
        return Body(
            radius=self.robot_radius,
            max_speed=self.max_speed,
            max_turn_rate=self.max_turn_rate,
            detector_range=self.detector_range,
            detector_fov=math.radians(self.detector_fov),
            missed_detections=self.missed_detections,
            false_detections=self.false_detections / self.cell_size**2,
            has_skills=self.skills != "none",
        )

    def detects(self, points: Points) -> NDArray[np.bool_]:
        """Whether the detector covers points in the robot's frame. It must cover the next cells."""
        ahead = np.abs(np.angle(points, deg=True)) <= self.detector_fov / 2
        beside = np.abs(points) < 1.5 * self.cell_size
        return (np.abs(points) <= self.detector_range) & (ahead | beside)
