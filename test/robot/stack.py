"""The planar simulator behind the topics of a robot's own stack. Its clock moves on request."""

import math

import numpy as np
from geometry_msgs.msg import PoseArray, PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation

from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.detections import to_pose_array
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.worlds.building.layout import FloorMap
from pbrms_ros.worlds.building.people import Place
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.simulator import Scene, Simulator
from pbrms_ros.worlds.building.world import TOLD

CLOCK = topics.Topic(Clock, "/clock", topics.RELIABLE)
COMMANDS = wire.velocity_topic(stamped=False)
SETTINGS = BuildingSettings(walkers=0, pose="exact", false_detections=0)
ROOM = FloorMap(np.ones((60, 70), bool), 0.05, is_map_frame=True)  # 3.5 x 3 m.
START = (0.7, 1.5, 0.0)
PERSON = 2.8 + 1.5j
PARAMETERS = SETTINGS.model_dump(include=set(TOLD)) | {
    "mission": "search",
    "use_sim_time": True,
    "localiser_timeout": 5.0,
}


def pose(numbers):
    return Pose(complex(*numbers[:2]), numbers[2])


class Stack:
    def __init__(self, graph, people=(PERSON,), listens=True):
        self.graph = graph
        self.sim = Simulator(ROOM, SETTINGS, 0, Scene(START, [Place(at) for at in people]))
        self.silent = set()
        self.skew_s = 0.0  # Of the scans.
        self.has_power = True
        self._publishers = {}
        graph.listen(topics.OUTCOME, *[COMMANDS] * listens)

    @property
    def now(self):
        return 100 + self.sim.time

    @property
    def commands(self):
        return [wire.from_twist(message) for message in self.graph.heard["cmd_vel"]]

    @property
    def is_over(self):
        outcome = self.graph.latest()[1]
        return bool(outcome and outcome.terminated)

    def publish(self, name, message, qos=topics.RELIABLE):
        if name in self.silent:
            return
        if name not in self._publishers:
            self._publishers[name] = self.graph.probe.create_publisher(type(message), name, qos)
        self._publishers[name].publish(message)

    def publish_map(self):
        free = np.pad(ROOM.free, 1)
        plan = OccupancyGrid(header=wire.to_header(0, "map"))
        plan.data = np.where(free, 0, 100).ravel().tolist()
        plan.info.resolution = ROOM.resolution
        plan.info.height, plan.info.width = free.shape
        plan.info.origin = wire.to_pose(Pose(-ROOM.resolution * (1 + 1j)))
        self.publish("map", plan, topics.LATCHED)

    def step(self):
        self.publish("/clock", Clock(clock=wire.to_header(self.now).stamp))
        self.graph.idle(0.005)
        senses = self.sim.sense()
        given = senses["scan"]
        limits = given.angle_min, given.angle_increment, given.range_min, given.range_max
        self.send_pose(senses)
        self.send_people([complex(x, y) for x, y, _ in senses["detections"]])
        self.send_scan(Scan(self.now + self.skew_s, *limits, given.ranges))
        self.graph.idle(0.025)
        # Like a TurtleBot 3, it keeps its last command for ever.
        last = self.graph.heard["cmd_vel"][-1:] if self.has_power else []
        self.sim.move(*(wire.from_twist(last[0]) if last else Twist()))

    def until(self, condition):
        def stepped():
            self.step()
            return condition()

        return self.graph.until(stepped)

    def says(self, words, node="world"):
        return self.until(lambda: (it := self.graph.health(node)) and words in it.message and it)

    def send_pose(self, senses):
        odometry = Odometry(self.now, pose(senses["odom"]), Twist(*senses["twist"]))
        location = PoseWithCovarianceStamped(header=wire.to_header(self.now, "map"))
        location.pose.pose = wire.to_pose(pose(senses["pose"]))
        self.publish("odom", wire.to_odometry(odometry, "odom"))
        self.publish("localised_pose", location)

    def send_people(self, points):
        message: PoseArray = to_pose_array(wire.to_header(self.now), points)
        self.publish("detections", message)

    def send_scan(self, scan):
        self.publish("scan", wire.to_scan(scan))


class TfStack(Stack):
    """Its lidar hangs upside down and turned, and its camera has an optical frame."""

    LIDAR = Rotation.from_euler("xyz", [math.pi, 0, math.pi / 2])
    CAMERA = Rotation.from_euler("xyz", [-math.pi / 2, 0, -math.pi / 2])
    CAMERA_AT = np.array([0.1, 0, 0.6])

    def transform(self, parent, child, at, rotation):
        message = TransformStamped(header=wire.to_header(self.now, parent), child_frame_id=child)
        shift, turn = message.transform.translation, message.transform.rotation
        shift.x, shift.y, shift.z = map(float, at)
        turn.x, turn.y, turn.z, turn.w = map(float, rotation.as_quat())
        return message

    def planar(self, parent, child, where):
        at = where.at.real, where.at.imag, 0
        return self.transform(parent, child, at, Rotation.from_euler("z", where.yaw))

    def send_pose(self, senses):
        from tf2_msgs.msg import TFMessage

        odometry = pose(senses["odom"])
        moving = [self.planar("odom", "base_link", odometry)]
        if "map" not in self.silent:
            moving.append(self.planar("map", "odom", pose(senses["pose"]).then(odometry.inverse())))
        mounts = [
            self.transform("base_link", "laser", (0, 0, 0.2), self.LIDAR),
            self.transform("base_link", "camera_optical", self.CAMERA_AT, self.CAMERA),
        ]
        if "tf_static" not in self._publishers:
            self.publish("tf_static", TFMessage(transforms=mounts), topics.LATCHED)
        self.publish("tf", TFMessage(transforms=moving), QoSProfile(depth=100))

    def send_people(self, points):
        from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

        message = Detection3DArray(header=wire.to_header(self.now, "camera_optical"))
        things = [(at, "Person", 0.9) for at in points] + [
            (1.2, "chair", 0.9),
            (1.4, "person", 0.2),
        ]
        for at, name, score in things:
            result = ObjectHypothesisWithPose()
            result.hypothesis.class_id, result.hypothesis.score = name, score
            detection = Detection3D(results=[result])
            centre = detection.bbox.center.position
            local = self.CAMERA.inv().apply([at.real, at.imag, 1] - self.CAMERA_AT)
            centre.x, centre.y, centre.z = map(float, local)
            message.detections.append(detection)
        self.publish("detections", message)

    def send_scan(self, scan):
        message = wire.to_scan(scan)
        message.header.frame_id = "laser"
        message.angle_min = math.pi / 2 - scan.angle_min
        message.angle_increment = -scan.angle_increment
        self.publish("scan", message)
