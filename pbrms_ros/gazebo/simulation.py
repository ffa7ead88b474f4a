"""Gazebo's server, run inside this process and stepped one period at a time.

A separate server spins while it is paused, and its services time out now and then for a Python
process that also subscribes. Here each step is a plain call, and no server is ever left behind.
"""

import math
import os
import signal
import tempfile
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from gz import sim, transport
from gz.msgs.boolean_pb2 import Boolean
from gz.msgs.contacts_pb2 import Contacts
from gz.msgs.entity_pb2 import Entity
from gz.msgs.image_pb2 import Image
from gz.msgs.laserscan_pb2 import LaserScan
from gz.msgs.odometry_pb2 import Odometry as GzOdometry
from gz.msgs.pose_v_pb2 import Pose_V
from gz.msgs.twist_pb2 import Twist as GzTwist
from numpy.typing import NDArray

from pbrms_ros.gazebo.sdf import STEP, WORLD, WORLD_FILE
from pbrms_ros.gazebo.settings import PERIOD
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.robot.pose import Odometry, yaw_of
from pbrms_ros.robot.scan import Scan

PATIENCE = 120  # Seconds. The first scan waits for shaders to compile.
_TOPICS = {
    "/scan": LaserScan,
    "/odom": GzOdometry,
    "/truth": GzOdometry,
    "/bumper": Contacts,
    "/overhead": Image,
}


class Interrupted(Exception):
    """The server took a SIGINT or SIGTERM that came while it was loading, and has stopped."""


class Simulation:
    """Time runs on from one loaded world to the next."""

    def __init__(self) -> None:
        os.environ.setdefault("GZ_IP", "127.0.0.1")
        os.environ.setdefault("GZ_PARTITION", f"pbrms-{uuid.uuid4()}")
        os.environ.setdefault("LP_NUM_THREADS", "0")  # Threads only slow so small a rendering.
        self._node = transport.Node()
        self._commands = self._node.advertise("/cmd_vel", GzTwist)
        self._shutter = self._node.advertise("/overhead/trigger", Boolean)
        self._server: Any = None
        self._periods = self._loaded_at = 0

    @property
    def now(self) -> float:
        return self._periods * PERIOD

    def load(self, files: Mapping[str, str]) -> None:
        """Takes the text of WORLD_FILE, and of those that it refers to, by their names."""
        self.close()
        self._inbox: dict[str, SimpleQueue[Any]] = {topic: SimpleQueue() for topic in _TOPICS}
        for topic, kind in _TOPICS.items():
            self._node.subscribe(kind, topic, self._inbox[topic].put)
        self._poses = dict.fromkeys(("/odom", "/truth"), Pose())
        self._loaded_at = self._periods
        self._touched = -1.0
        self.collisions = 0
        # Gazebo knows a mesh by its path for good, so each world needs a folder of its own.
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text)
            config = sim.ServerConfig()
            config.set_sdf_file(str(Path(folder, WORLD_FILE)))
            self._keeping_signals(lambda: setattr(self, "_server", sim.Server(config)))
            self.step(Twist())  # The first twist counts the jump to the start.

    def close(self) -> None:
        if self._server:
            # In the other order, the server's rendering thread can be left to free a callback.
            # That needs the GIL, which is held here while the server waits for that thread.
            self._keeping_signals(lambda: setattr(self, "_server", None))
            for topic in _TOPICS:
                self._node.unsubscribe(topic)

    def step(self, twist: Twist) -> tuple[Scan, Odometry]:
        """Drives for one period. Returns the true scan, and what /odom says, at its end."""
        command = GzTwist()
        command.linear.x, command.angular.z = twist
        self._commands.publish(command)
        if not self._server.run(True, round(PERIOD / STEP), False):
            raise Interrupted
        self._periods += 1
        scan = self._current("/scan")
        while not self._inbox["/bumper"].empty():
            last, self._touched = self._touched, _seconds(self._inbox["/bumper"].get())
            self.collisions += self._touched > last + PERIOD
        limits = scan.angle_min, scan.angle_step, scan.range_min, scan.range_max
        return Scan(self.now, *limits, np.array(scan.ranges)), self._odometry("/odom")

    def truth(self) -> Odometry:
        """For a robot whose /odom is its wheels'. Call it once after each step."""
        return self._odometry("/truth")

    def remove(self, model: str) -> None:
        self._request("remove", Entity(name=model, type=Entity.MODEL))

    def place(self, models: Mapping[str, complex]) -> None:
        poses = Pose_V()
        for name, at in models.items():
            pose = poses.pose.add(name=name)
            pose.position.x, pose.position.y, pose.orientation.w = at.real, at.imag, 1
        self._request("set_pose_vector", poses)

    def photograph(self) -> NDArray[np.uint8]:
        """Needs the camera in the SDF. The robot stands still meanwhile."""
        self._shutter.publish(Boolean(data=True))
        while self._inbox["/overhead"].empty():
            self.step(Twist())
        image = self._inbox["/overhead"].get()
        return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)

    def _odometry(self, topic: str) -> Odometry:
        given = self._current(topic).pose
        pose = Pose(complex(given.position.x, given.position.y), yaw_of(given.orientation))
        # Gazebo's own twist is a mean over more than two periods.
        moved = self._poses[topic].inverse().then(pose)
        self._poses[topic] = pose
        speed = math.copysign(abs(moved.at), moved.at.real) / PERIOD
        return Odometry(self.now, pose, Twist(speed, moved.yaw / PERIOD))

    def _current(self, topic: str) -> Any:
        due = (self._periods - self._loaded_at) * PERIOD - STEP / 2
        try:
            while _seconds(message := self._inbox[topic].get(timeout=PATIENCE)) < due:
                pass
        except Empty:
            raise RuntimeError(f"Gazebo publishes nothing on {topic}") from None
        return message

    def _request(self, service: str, request: Any) -> None:
        """Gazebo carries it out at the next step."""
        name = f"/world/{WORLD}/{service}"
        answered, reply = self._node.request(name, request, type(request), Boolean, 1000 * PATIENCE)
        if not (answered and reply.data):
            raise RuntimeError(f"Gazebo refused {name}")

    @staticmethod
    def _keeping_signals(change_server: Callable[[], None]) -> None:
        """A server takes over SIGINT and SIGTERM."""
        handlers = {it: signal.getsignal(it) for it in (signal.SIGINT, signal.SIGTERM)}
        change_server()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _seconds(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nsec / 1e9
