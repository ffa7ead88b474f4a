"""Brings a robot's topics into its senses, in the robot's own frame."""

import math
from typing import Any

import numpy as np

from pbrms_ros.geometry import Pose
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.locating import locate
from pbrms_ros.nodes.adapter.placement import NoTransform
from pbrms_ros.nodes.runtime.parameters import RobotParameters
from pbrms_ros.nodes.wire import detections, topics
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.senses import Detection, Senses
from pbrms_ros.specs.vocabulary import Vocabulary

# A detection this far outside the stated field of view shows that the statement is wrong.
ASTRAY_RAD = math.radians(20)
ASTRAY_BEYOND_M = 1.5


class Inputs:
    def __init__(self, link: Link, settings: RobotParameters, vocabulary: Vocabulary) -> None:
        self._link = link
        self._settings = settings
        self._reader = detections.Reader(vocabulary, settings.person_classes, settings.min_score)
        self._map: Any = None
        self._located_s: float | None = None
        self._detections: Any = None  # The subscription, once the topic's type is known.
        self.senses = Senses(settings.for_senses())
        self.scan_frame = ""
        self.faults: dict[str, str] = {}  # By input: why its last message could not be used.
        self.locating = locate(link, settings, self._take_odometry, self._take_location)
        link.listen(wire.BATTERY, self._on_battery)
        if settings.use_map and vocabulary.drives:
            link.listen(wire.MAP, self._on_map, topics.LATCHED)

    def forget(self) -> None:
        """Nothing counts any more until `senses.since` is set."""
        self.senses = Senses(self._settings.for_senses(), since=math.inf)
        self._located_s = None

    def poll(self) -> None:
        self.locating.poll()
        if self._map and self.senses.track.localised:
            self._take_map()

    def find_detector(self) -> None:
        """Subscribes to `detections` with whichever of our types is published there."""
        node = self._link.node
        offered = node.get_publishers_info_by_topic(self._link.full_name(detections.NAME))
        for info in offered:
            topic = detections.topic_for(info.topic_type)
            if topic and not (self._detections and self._detections.msg_type is topic.type):
                if self._detections:
                    node.destroy_subscription(self._detections)
                self._detections = self._link.listen(topic, self._on_detections)
            if topic:
                return

    def take_scan(self, message: Any) -> None:
        scan = wire.from_scan(message)
        self.scan_frame = message.header.frame_id
        self.poll()
        try:
            scan, mount = self.locating.mounted(scan, self.scan_frame)
        except NoTransform as error:
            self.faults["scan"] = str(error)
            return
        self.faults.pop("scan", None)
        self.senses.take_scan(self._link.now(), scan, mount)

    def _take_odometry(self, odometry: Odometry) -> None:
        self.senses.take_odometry(self._link.now(), odometry)

    def _take_location(self, stamp: float, pose: Pose) -> None:
        """Each is taken once, since the odometry of an old stamp is soon forgotten."""
        if stamp != self._located_s:
            self.senses.take_location(self._link.now(), stamp, pose)
            self._located_s = stamp if self.senses.track.localised else None

    def _on_detections(self, message: Any) -> None:
        look = self._reader.read(message)
        stamp = wire.seconds(message.header.stamp)
        # Without TF, a cloud is in the robot's frame whatever it says.
        frame = "" if detections.is_cloud(message) and not self._settings.use_tf else look.frame
        try:
            points = self.locating.in_robot_frame(look.points, frame, stamp)
        except NoTransform as error:
            self.faults["detections"] = str(error)
            return
        self.faults.pop("detections", None)
        self._check_view(points)
        if look.doubt:
            self._link.node.complain(look.doubt)
        found = [Detection(at, *it) for at, it in zip(points.tolist(), look.labels, strict=True)]
        self.senses.take_detections(self._link.now(), stamp, found)

    def _check_view(self, points: Any) -> None:
        half_view_rad = math.radians(self._settings.detector_fov) / 2
        far = points[np.abs(points) > ASTRAY_BEYOND_M]
        if (np.abs(np.angle(far)) > half_view_rad + ASTRAY_RAD).any():
            self._link.node.complain(
                "a detection lies outside detector_fov; the detector must look straight ahead"
            )

    def _on_battery(self, message: Any) -> None:
        self.senses.battery.take(self._link.now(), wire.from_battery(message))

    def _on_map(self, message: Any) -> None:
        self._map = wire.from_map(message), message.header.frame_id

    def _take_map(self) -> None:
        given, frame = self._map
        if frame in ("", self.locating.pose_frame):
            self.senses.given_map = given
        else:
            self._map = None
            self._link.node.complain(
                f"ignoring the map, which is in the frame {frame}, "
                f"while the robot's pose is in {self.locating.pose_frame}"
            )
