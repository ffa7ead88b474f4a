"""The robot in SDF: a round base on two wheels and a caster, with a bumper and a lidar."""

import math
from typing import NamedTuple

import numpy as np

from pbrms_ros.gazebo import sdf
from pbrms_ros.gazebo.settings import (
    BEAMS,
    BRAKING,
    LIDAR_FRAME,
    LIDAR_HEIGHT_M,
    LIDAR_RANGE,
    PERIOD,
    GazeboSettings,
)
from pbrms_ros.geometry import Pose

# Unless it starts in contact, the robot falls through the first step and stays 2 cm in the floor.
_SUNK = -0.0002


class Wheels(NamedTuple):
    """The true sizes, as shares of those that the robot's odometry reckons with."""

    left: float = 1.0
    right: float = 1.0
    track: float = 1.0

    @classmethod
    def drawn(cls, error: float, rng: np.random.Generator) -> "Wheels":
        """Only the signs are drawn, so that no seed gets a nearly perfect robot."""
        distance, veer, turn = (error * rng.choice([-1, 1], 3)).tolist()
        size = 1 + distance
        return cls(size - veer / 10, size + veer / 10, size * (1 + turn))


def robot_model(
    start: Pose,
    settings: GazeboSettings,
    wheels: Wheels | None = None,
    beams: int = BEAMS,
    standalone: bool = False,
) -> str:
    """With `wheels`, /odom and /tf are their odometry, and /truth is the true pose.
    Without, /odom and /tf are the true pose. See `sdf.world` for `standalone`."""
    radius = settings.robot_radius
    wheel = radius / 3
    track = 1.4 * radius
    true = wheels or Wheels()
    body = sdf.cylinder(radius, radius)
    raised = sdf.pose(Pose(), wheel + radius / 2)
    # One caster, with the weight low and just behind the axle. On four points, large steps of
    # physics can leave the wheels without load, and they spin.
    caster = f"""<collision name="caster">{sdf.pose(Pose(-0.8 * radius), wheel / 2)}
      {sdf.sphere(wheel / 2)}{_friction(0)}</collision>"""
    drive = f"""<left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
      <wheel_separation>{track}</wheel_separation><wheel_radius>{wheel}</wheel_radius>
      <min_linear_acceleration>{-BRAKING}</min_linear_acceleration>
      <max_linear_acceleration>{BRAKING}</max_linear_acceleration>
      <topic>/cmd_vel</topic><frame_id>odom</frame_id><child_frame_id>base_link</child_frame_id>"""
    truth = "<robot_base_frame>base_link</robot_base_frame>"
    truth += f"<odom_publish_frequency>{1 / PERIOD}</odom_publish_frequency>"
    outputs = "<odom_topic>/odom</odom_topic><tf_topic>/tf</tf_topic>"
    if wheels:
        # At each step of physics, since its own period would be out of phase with the lidar's.
        drive += f"{outputs}<odom_publish_frequency>{1 / sdf.STEP}</odom_publish_frequency>"
        truth += "<odom_topic>/truth</odom_topic><odom_frame>world</odom_frame>"
    else:
        drive += "<odom_publish_frequency>0</odom_publish_frequency>"
        truth += f"{outputs}<odom_frame>odom</odom_frame>"
    return f"""<model name="robot">{sdf.pose(start, _SUNK)}
      <link name="base_link">{sdf.inertial(20, radius, -0.2 * radius)}{caster}
        <collision name="body">{raised}{body}</collision>
        {sdf.visual("body", body, raised, "#e6007e")}
        <sensor name="bumper" type="contact">
          <contact><collision>body</collision><topic>/bumper</topic></contact></sensor>
        {_lidar(settings, beams, standalone)}
      </link>
      {_wheel("left", true.track * track / 2, true.left * wheel)}
      {_wheel("right", -true.track * track / 2, true.right * wheel)}
      {sdf.system("DiffDrive", "diff-drive", drive)}
      {sdf.system("OdometryPublisher", "odometry-publisher", truth)}
    </model>"""


def _wheel(name: str, left_m: float, radius: float) -> str:
    return f"""<link name="{name}"><pose>0 {left_m} {radius} 0 0 0</pose>
        {sdf.inertial(0.5, radius, 0)}
        <collision name="tyre">{sdf.sphere(radius)}{_friction(2)}</collision></link>
      <joint name="{name}_axle" type="revolute">
        <parent>base_link</parent><child>{name}</child><axis><xyz>0 1 0</xyz></axis></joint>"""


def _friction(mu: float) -> str:
    return f"<surface><friction><ode><mu>{mu}</mu><mu2>{mu}</mu2></ode></friction></surface>"


def _lidar(settings: GazeboSettings, beams: int, standalone: bool) -> str:
    near, far = LIDAR_RANGE
    # Gazebo renders a cube. A beam right on one of its edges gets the range of another bearing.
    first = -math.pi + 0.001
    frame = "gz_frame_id" if standalone else "frame_id"  # Harmonic knows only the first.
    noise_m = settings.lidar_noise if standalone else 0  # The gazebo node adds it from the seed.
    noise = f"<noise><type>gaussian</type><mean>0</mean><stddev>{noise_m}</stddev></noise>"
    return f"""<sensor name="lidar" type="gpu_lidar">
      {sdf.pose(settings.lidar_mount, LIDAR_HEIGHT_M)}
      <topic>/scan</topic><{frame}>{LIDAR_FRAME}</{frame}>
      <update_rate>{1 / PERIOD}</update_rate>
      <lidar>
        <scan><horizontal><samples>{beams}</samples><min_angle>{first:.6f}</min_angle>
          <max_angle>{first + math.tau * (1 - 1 / beams):.6f}</max_angle></horizontal></scan>
        <range><min>{near}</min><max>{far}</max></range>{noise if noise_m else ""}
        <visibility_mask>{sdf.SOLID}</visibility_mask>
      </lidar>
    </sensor>"""
