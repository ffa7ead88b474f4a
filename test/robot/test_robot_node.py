"""The adapter's node on real rclpy, with the kinematic robot behind its topics."""

import signal

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from kinematic import Kinematic
from nodes.graphs import STAGES
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from std_srvs.srv import Trigger

from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import (
    Action,
    Malformed,
    from_observation,
    from_values,
    to_values,
)
from pbrms_ros.robot.grid import centre
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection

CLOCK = topics.Topic(Clock, "/clock", topics.RELIABLE)
RIGHT, COLLECT_KEY = 3, 4


class Base:
    """Publishes what a robot would. Its clock moves only when the test says so."""

    def __init__(self, graph):
        self.graph, self.robot, self.now = graph, Kinematic(1), 1.0
        self.robot.pose = Pose(centre(self.robot.building.frame, (6, 10)))
        outputs = CLOCK, wire.ODOMETRY, wire.DETECTIONS, wire.SCAN, topics.ACTION
        self.out = {it.name: graph.probe.create_publisher(*it) for it in outputs}
        self.parameters = {"use_sim_time": True, "cell_size": 0.8, "missed_detections": 0.0}
        self.silent = set()
        graph.listen(wire.velocity_topic(stamped=False), wire.GOAL, topics.OUTCOME)

    def sense(self):
        robot, now = self.robot, self.now
        robot.now = now
        for name, message in {
            "/clock": Clock(clock=wire.to_header(now).stamp),
            "odom": wire.to_odometry(Odometry(now, robot.pose, Twist()), "odom"),
            "detections": wire.to_detections(now, robot.sensors.detections(robot.pose)),
            "scan": wire.to_scan(robot.scan()),
        }.items():
            if name not in self.silent:
                self.out[name].publish(message)

    def until(self, condition, tick=0.01):
        def sensed():
            self.now += tick
            self.sense()
            self.graph.idle(0.03)
            return condition()

        return self.graph.until(sensed)

    def act(self, action):
        turn = self.until(lambda: self.graph.latest()[0])
        self.out["action"].publish(to_values(turn, Action(action), round(self.now * 1e9)))

    @property
    def speed(self):
        commands = self.graph.heard["cmd_vel"]
        return commands[-1].linear.x if commands else 0


@pytest.fixture
def base(graph):
    return Base(graph)


def test_it_stops_when_paused_stale_or_inactive(base):
    graph = base.graph
    graph.host("robot", **base.parameters)
    base.act(RIGHT)
    base.until(lambda: base.speed > 0)
    assert graph.call("world/pause").success
    graph.until(lambda: base.speed == 0)
    assert graph.call("world/resume").success
    base.until(lambda: base.speed > 0)

    base.silent, base.now = {"scan"}, base.now + 0.4
    base.until(lambda: base.speed == 0, tick=0)
    graph.says("world", "nothing fresh on scan")
    base.silent = set()
    base.until(lambda: base.speed > 0)
    assert graph.transit("world", "deactivate")
    graph.until(lambda: base.speed == 0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP], ids=["INT", "HUP"])
def test_its_last_command_on_a_signal_is_a_stop(base, number):
    heard, topic = [], wire.velocity_topic(stamped=False)
    base.graph.probe.create_subscription(topic.type, topic.name, heard.append, topics.PROMPT)
    process = base.graph.spawn("robot", **base.parameters)
    base.act(RIGHT)
    base.until(lambda: base.speed > 0 and heard and heard[-1].linear.x > 0, tick=0.002)
    process.send_signal(number)
    assert base.graph.exited(process) == 0
    base.graph.until(lambda: base.speed == 0)
    base.graph.until(lambda: not any(command.linear.x for command in heard[-3:]))


def test_a_skill_is_a_service_that_may_be_missing_or_late(base):
    graph = base.graph
    graph.host("robot", skill_timeout=1, **base.parameters)
    base.act(COLLECT_KEY)
    base.until(lambda: graph.latest()[0].step == 1)
    graph.says("world", f"nobody offers {graph.namespace}/skills/collect_key")

    # No executor serves this node, so its service never answers.
    idle = type(graph.probe)("idle", namespace=graph.namespace, context=graph.context)
    idle.create_service(Trigger, "skills/collect_key", lambda _, response: response)
    graph.until(lambda: "collect_key" not in graph.hosted["world"].skills.missing())
    base.act(COLLECT_KEY)
    base.until(lambda: graph.latest()[0].step == 2, tick=0.1)
    graph.says("world", "collect_key passed its time limit")
    idle.destroy_node()


def test_the_target_goes_to_nav2_and_a_pause_takes_it_back(base):
    graph = base.graph
    base.robot.pose = Pose(centre(base.robot.building.frame, (6, 8)))
    graph.host("robot", *STAGES, drive="goal_pose", **base.parameters)

    def goal():
        goals: list[PoseStamped] = graph.heard["goal_pose"]
        return goals and wire.from_pose(goals[-1].pose).at

    base.until(lambda: goal() == pytest.approx(8 - 4.8j))  # The key.
    graph.call("world/pause")
    graph.until(lambda: goal() == pytest.approx(base.robot.pose.at))
    assert not graph.heard["cmd_vel"]
    assert {goal.header.frame_id for goal in graph.heard["goal_pose"]} == {"odom"}


@pytest.mark.parametrize("latched", [True, False])
def test_a_localiser_that_speaks_once_serves_every_episode(base, latched):
    graph, (kind, name, qos) = base.graph, wire.LOCATION
    graph.listen(topics.OBSERVATION)
    localiser = graph.probe.create_publisher(kind, name, topics.LATCHED if latched else qos)
    location = PoseWithCovarianceStamped(header=wire.to_header(base.now, "map"))
    location.pose.pose = wire.to_pose(Pose(8 - 8j))
    localiser.publish(location)
    graph.host("robot", localiser_timeout=1000, **base.parameters)

    def starts():
        if not latched and not graph.heard["observation"]:
            localiser.publish(location)
        seen = [from_observation(it)[0] for it in graph.heard["observation"]]
        return list({it.episode: it.position for it in seen}.values())

    base.until(starts)
    assert graph.call("world/reset").success
    base.until(lambda: len(starts()) == 2)
    assert starts() == [(10, 10)] * 2


def test_it_runs_out_of_steps(base):
    base.graph.host("robot", max_steps=1, **base.parameters)
    base.act(COLLECT_KEY)
    base.until(lambda: base.graph.latest()[0].step == 1)
    assert from_values(base.graph.heard["outcome"][-1], Outcome)[1].truncated


def test_detections_may_have_any_layout():
    points = np.array([(7, 70, 2.0, 0.9, 1.0)], ">i2,>u1,>f8,>f4,>f4")
    kinds = PointField.INT16, PointField.UINT8, PointField.FLOAT64, *[PointField.FLOAT32] * 2
    fields = [
        PointField(name=name, offset=offset, datatype=kind, count=1)
        for name, offset, kind in zip(
            ("id", "tile", "y", "score", "x"), (0, 2, 3, 11, 15), kinds, strict=True
        )
    ]
    cloud = PointCloud2(
        height=1, width=1, fields=fields, is_bigendian=True, point_step=19, data=points.tobytes()
    )
    assert wire.from_detections(cloud) == [Detection(1 + 2j, 70, 7)]
    assert wire.from_detections(PointCloud2()) == []
    cloud.fields = fields[1:]
    with pytest.raises(Malformed, match="x, y, tile and id"):
        wire.from_detections(cloud)


def test_an_organised_cloud_may_pad_its_rows_and_hold_invalid_points():
    things = [Detection(1 + 0j, 70), Detection(complex("nan"), 0), Detection(2j, 60, 3)]
    cloud = wire.to_detections(0, things)
    rows = np.frombuffer(cloud.data, np.uint8).reshape(3, -1)
    cloud.data = np.pad(rows, ((0, 0), (0, 12))).tobytes()
    cloud.height, cloud.width, cloud.row_step, cloud.is_dense = 3, 1, cloud.point_step + 12, False
    assert wire.from_detections(cloud) == things[::2]
    for data in (cloud.data[:-13], b""):
        cloud.data = data
        with pytest.raises(Malformed):
            wire.from_detections(cloud)


def test_impossible_sensor_messages_are_malformed():
    for read, message in (
        (wire.from_scan, LaserScan()),
        (wire.from_scan, wire.to_scan(Scan(0, 0.0, 0.1, 0.1, 5.0, np.ones(60), 0.5))),
        (wire.from_odometry, wire.to_odometry(Odometry(0, Pose(complex("nan")), Twist()), "odom")),
        (wire.from_detections, wire.to_detections(0, [Detection(complex("inf"), 70)])),
    ):
        with pytest.raises(Malformed):
            read(message)
