"""Two ways to learn the robot's pose and its sensors' mounts: from tf2, or without it."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Points, Pose, Twist
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.placement import NoTransform, Placement
from pbrms_ros.nodes.runtime.parameters import FrameParameters
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan

TWIST_WINDOW_S = 0.1  # Without a fresh `odom`, the twist is the motion in this time.
FRESH_TWIST_S = 0.3

TakeOdometry = Callable[[Odometry], None]
TakeLocation = Callable[[float, Pose], None]


class Locating(Protocol):
    faults: dict[str, str]  # Why `odom` or `localised_pose` cannot be had, if that is known.

    @property
    def pose_frame(self) -> str:
        """The localiser's frame, or the odometry's if there is no localiser."""

    def poll(self) -> None:
        """Hands on the newest poses."""

    def mounted(self, scan: Scan, frame: str) -> tuple[Scan, Pose | None]:
        """The scan and the lidar's mount, if that is not a parameter. May raise NoTransform."""

    def in_robot_frame(self, points: NDArray[np.float64], frame: str, stamp: float) -> Points:
        """`points` has rows of x, y and z. May raise NoTransform."""


class ByTransforms:
    def __init__(
        self, link: Link, frames: FrameParameters, odometry: TakeOdometry, location: TakeLocation
    ) -> None:
        try:
            from pbrms_ros.nodes.adapter.transforms import Transforms
        except ModuleNotFoundError as error:
            raise InputError(
                f"use_tf: {error.name} is not installed; source a ROS 2 that has tf2, or set "
                "use_tf:=false to use the pose topics and the lidar_ parameters"
            ) from None
        self._frames = frames
        self._take_odometry = odometry
        self._take_location = location
        self._transforms = Transforms(link, frames.transform_tolerance)
        self._reported: Odometry | None = None  # On the `odom` topic.
        self.faults: dict[str, str] = {}
        link.listen(wire.ODOMETRY, self._on_odometry)

    @property
    def pose_frame(self) -> str:
        return self._frames.global_frame

    def poll(self) -> None:
        frames = self._frames
        if reckoned := self._robot_in(frames.odom_frame, "odom"):
            self._take_odometry(Odometry(reckoned.stamp, reckoned.pose, self._twist(reckoned)))
        if frames.has_localiser and (found := self._robot_in(self.pose_frame, "localised_pose")):
            self._take_location(found.stamp, found.pose)

    def mounted(self, scan: Scan, frame: str) -> tuple[Scan, Pose | None]:
        mount = self._on_robot(frame, scan.stamp)
        return mount.upright(scan), mount.pose

    def in_robot_frame(self, points: NDArray[np.float64], frame: str, stamp: float) -> Points:
        if not len(points):  # A detector may leave the frame out when it has nothing to place.
            return np.empty(0, complex)
        return self._on_robot(frame, stamp).on_floor(points)

    def _on_robot(self, frame: str, stamp: float) -> Placement:
        if not frame:
            raise NoTransform("its frame_id is empty")
        return self._transforms.at(self._frames.robot_base_frame, frame, stamp)

    def _robot_in(self, frame: str, name: str) -> Placement | None:
        try:
            found = self._transforms.latest(frame, self._frames.robot_base_frame)
        except NoTransform as error:
            self.faults[name] = str(error)
            return None
        self.faults.pop(name, None)
        return found

    def _twist(self, reckoned: Placement) -> Twist:
        """Some simulators publish `odom` only while they are commanded."""
        if self._reported and abs(reckoned.stamp - self._reported.stamp) < FRESH_TWIST_S:
            return self._reported.twist
        frames = self._frames
        try:
            before = self._transforms.at(
                frames.odom_frame, frames.robot_base_frame, reckoned.stamp - TWIST_WINDOW_S
            )
        except NoTransform:
            return Twist()
        step = before.pose.inverse().then(reckoned.pose)
        return Twist(step.at.real / TWIST_WINDOW_S, step.yaw / TWIST_WINDOW_S)

    def _on_odometry(self, message: Any) -> None:
        self._reported = wire.from_odometry(message)


class ByTopics:
    def __init__(
        self, link: Link, frames: FrameParameters, odometry: TakeOdometry, location: TakeLocation
    ) -> None:
        self._base_frames = {"", frames.robot_base_frame}
        self._take_odometry = odometry
        self._take_location = location
        self._odometry_frame = frames.odom_frame
        self._global_frame = frames.global_frame
        self._location: tuple[float, Pose] | None = None
        self.faults: dict[str, str] = {}
        link.listen(wire.ODOMETRY, self._on_odometry)
        if frames.localiser_timeout:
            # AMCL latches its pose and is silent until the robot moves. Others do not latch.
            for qos in (topics.LATCHED, topics.PROMPT):
                link.listen(wire.LOCATION, self._on_location, qos)

    @property
    def pose_frame(self) -> str:
        return self._global_frame if self._location else self._odometry_frame

    def poll(self) -> None:
        """A localiser that spoke once must serve each later episode too."""
        if self._location:
            self._take_location(*self._location)

    def mounted(self, scan: Scan, frame: str) -> tuple[Scan, Pose | None]:
        return scan, None

    def in_robot_frame(self, points: NDArray[np.float64], frame: str, stamp: float) -> Points:
        if len(points) and frame not in self._base_frames:
            raise NoTransform(f"they are in the frame {frame}, which takes use_tf:=true")
        return points[:, 0] + 1j * points[:, 1]

    def _on_odometry(self, message: Any) -> None:
        self._take_odometry(wire.from_odometry(message))
        self._odometry_frame = message.header.frame_id or self._odometry_frame
        self._base_frames.add(message.child_frame_id)

    def _on_location(self, message: Any) -> None:
        self._location = wire.seconds(message.header.stamp), wire.from_pose(message.pose.pose)
        self._global_frame = message.header.frame_id or self._global_frame
        self.poll()


def locate(
    link: Link, frames: FrameParameters, odometry: TakeOdometry, location: TakeLocation
) -> Locating:
    kind = ByTransforms if frames.use_tf else ByTopics
    return kind(link, frames, odometry, location)
