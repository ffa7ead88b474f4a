"""The search on real rclpy: as four nodes, and on a robot behind the adapter's topics."""

import os
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from nodes.graphs import NODES, STAGES, Graph, alone
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger
from trials import PIXEL, Trial, paint

from pbrms_ros import Agent
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.runtime.graph_values import for_graph, read_parameters
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import robot_wire, topics
from pbrms_ros.nodes.wire.conversions import (
    Codec,
    Malformed,
    from_observation,
    from_values,
    to_observation,
)
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection
from pbrms_ros.storage import share
from pbrms_ros.testing import _plain
from pbrms_ros.worlds.world import WorldOptions, make_world

CLOCK = topics.Topic(Clock, "/clock", topics.RELIABLE)
WORLD = {"world": "building", "rooms": 2, "max_steps": 150}
PERSON = 70


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    made = Graph(f"/search{os.getpid()}", tmp_path)
    yield made
    made.close()


def test_four_nodes_take_the_same_actions_as_one_process_and_draw_them(graph):
    graph.follow()
    graph.listen(*topics.PICTURES, topics.REPORT)
    graph.host(*NODES, mission="search", policy="dqn", **WORLD)
    assert graph.episodes() == [alone(0, "dqn", **WORLD)]
    graph.until(lambda: all(graph.heard[it.name] for it in (*topics.PICTURES, topics.REPORT)))
    assert graph.heard["belief_map"][-1].info.resolution == pytest.approx(0.1)


def test_a_controller_that_is_killed_goes_on_with_the_same_search(graph):
    graph.follow()
    graph.host("surface", "policy", "world", mission="search", policy="dqn", **WORLD)
    controller = graph.spawn("controller", mission="search")
    graph.reach(40)
    controller.kill()
    graph.spawn("controller", mission="search")
    assert graph.episodes() == [alone(0, "dqn", **WORLD)]


def test_the_robot_node_runs_a_whole_search_from_the_shipped_file(graph):
    room = paint((1, 1, 4.5, 4))
    sim = Trial(room, (1.7, 2.5, 0), [3.8 + 2.5j]).sim
    file = share() / "config/search.yaml"
    outputs = CLOCK, wire.ODOMETRY, wire.LOCATION, wire.DETECTIONS, wire.SCAN, wire.GIVEN_MAP
    out = {topic.name: graph.probe.create_publisher(*topic) for topic in outputs}
    graph.listen(wire.velocity_topic(stamped=True), topics.OUTCOME, topics.ACTION)

    def talk(_, response):
        response.success = sim.talk()
        return response

    graph.probe.create_service(Trigger, "skills/talk", talk)
    plan = OccupancyGrid(data=np.where(room, 0, 100).astype(np.int8).ravel().tolist())
    plan.info.resolution, (plan.info.height, plan.info.width) = PIXEL, room.shape
    x, y, yaw = sim.plan().origin
    plan.info.origin = wire.to_pose(Pose(complex(x, y), yaw))
    out["given_map"].publish(plan)
    values = read_parameters(file) | for_graph({}, file)
    graph.host("robot", *STAGES, use_sim_time=True, **values | {"policy": "dqn"})
    node = graph.hosted["world"]
    graph.until(lambda: node._skills["talk"].service_is_ready() and node._given_map)

    def pose(numbers):
        return Pose(complex(*numbers[:2]), numbers[2])

    def advance():
        now, senses = 1 + sim.time, sim.sense()
        header, scan = wire.to_header(now, "map"), senses["scan"]
        out["/clock"].publish(Clock(clock=header.stamp))
        graph.until(lambda: node._now() > now - 0.01)
        location = PoseWithCovarianceStamped(header=header)
        location.pose.pose = wire.to_pose(pose(senses["pose"]))
        odometry = Odometry(now, pose(senses["odom"]), Twist(*senses["twist"]))
        found = [Detection(complex(x, y), PERSON) for x, y, _ in senses["detections"]]
        limits = scan.angle_min, scan.angle_increment, scan.range_min, scan.range_max
        out["odom"].publish(wire.to_odometry(odometry, "odom"))
        out["localised_pose"].publish(location)
        out["detections"].publish(wire.to_detections(now, found))
        out["scan"].publish(wire.to_scan(Scan(now, *limits, scan.ranges)))
        graph.idle(0.03)
        commands = graph.heard["cmd_vel"]
        sim.move(*(wire.from_twist(commands[-1].twist) if commands else Twist()))

    def outcomes():
        return [from_values(message, Outcome)[1] for message in graph.heard["outcome"][-1:]]

    while sim.time < 120 and not any(outcome.terminated for outcome in outcomes()):
        advance()
    assert (outcomes()[0].terminated, outcomes()[0].rescued) == (True, 1)
    assert sim.people[0].met_at is not None
    assert sim.is_home
    assert sim.collisions == 0


def first_messages():
    agent = Agent.load(mission="search")
    seen, _ = make_world(WorldOptions(world="building", rooms=2)).reset(0)
    return seen, agent.controller.step(seen), Codec(agent.mission)


def test_a_robots_messages_come_back_as_they_went():
    seen, context, codec = first_messages()
    assert _plain(from_observation(to_observation(seen, False, 0))[0]) == _plain(seen)
    assert _plain(codec.from_context(codec.to_context(context, 0))) == _plain(context)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda arrays: arrays.pop("ranges"),
        lambda arrays: arrays.update(hits=arrays["hits"] * 100),
        lambda arrays: arrays.update(odometry=np.full(3, np.nan)),
        lambda arrays: arrays.update(body=np.zeros(7)),
        lambda arrays: arrays.update(twist=np.zeros(5)),
    ],
)
def test_an_impossible_reading_is_malformed(spoil):
    seen = replace(first_messages()[0], episode=1)
    arrays = robot_wire.unpack(to_observation(seen, False, 0))
    del arrays["padding"]
    spoil(arrays)
    with pytest.raises(Malformed):
        from_observation(robot_wire.pack(arrays, 0))
