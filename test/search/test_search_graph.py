"""The search on real rclpy: as four nodes, and on a robot behind the adapter's topics."""

from dataclasses import fields, replace
from functools import partial

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from nodes.graphs import NODES, STAGES, alone
from pbrms import msg
from rclpy.serialization import deserialize_message, serialize_message
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger
from trials import PIXEL, Trial, paint

from pbrms_ros import Agent
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.runtime.graph_values import for_graph, read_parameters
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import (
    Codec,
    Malformed,
    from_observation,
    from_values,
    to_observation,
)
from pbrms_ros.readings import Body, GivenMap, Lidar, Look, Reading, Steering
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection
from pbrms_ros.storage import share
from pbrms_ros.testing import _plain
from pbrms_ros.worlds.world import WorldOptions, make_world

CLOCK = topics.Topic(Clock, "/clock", topics.RELIABLE)
WORLD = {"world": "building", "rooms": 2, "max_steps": 150}
PERSON = 70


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
    outputs = CLOCK, wire.ODOMETRY, wire.LOCATION, wire.DETECTIONS, wire.SCAN, wire.MAP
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
    out["map"].publish(plan)
    values = read_parameters(file) | for_graph({}, file)
    graph.host("robot", *STAGES, use_sim_time=True, **values | {"policy": "dqn"})
    node = graph.hosted["world"]
    graph.until(lambda: not node.skills.missing() and node.inputs._map)

    def pose(numbers):
        return Pose(complex(*numbers[:2]), numbers[2])

    def advance():
        now, senses = 1 + sim.time, sim.sense()
        header, scan = wire.to_header(now, "map"), senses["scan"]
        out["/clock"].publish(Clock(clock=header.stamp))
        graph.until(lambda: node.stamp() / 1e9 > now - 0.01)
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


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("kind", [Body, GivenMap, Lidar, Look, Reading, Steering])
def test_no_field_of_a_robots_dataclasses_is_missing_from_its_message(kind):
    sent_as = {"twist": "turn_rate", "points": "x"}
    names = getattr(msg, kind.__name__).get_fields_and_field_types().keys()
    for field in fields(kind):
        assert names & {field.name, f"{field.name}_x", sent_as.get(field.name)}


def test_a_robots_messages_come_back_as_they_went():
    seen, context, codec = first_messages()
    full = replace(
        seen.reading,
        located=Pose(1 + 2j, 0.3),
        look=Look(Pose(0.1j, 0.2), np.array([1 + 1j, 2 - 1j]), np.int32([PERSON, PERSON])),
        skill_result=False,
        seconds_left=60.5,
        body=replace(seen.reading.body, has_skills=False),
        skill_running=True,
        navigating=True,
        navigation_failed=True,
        given_map=GivenMap(0.05, Pose(-1j, 0.1), np.int8([[0, 100, -1], [5, 6, 7]])),
    )
    bare = replace(seen.reading, located=None, look=None, given_map=None)
    for reading in (full, bare, replace(bare, skill_result=True)):
        seen = replace(seen, reading=reading)
        assert _plain(from_observation(sent(to_observation(seen, False, 0)))[0]) == _plain(seen)
    for facing, subject in ((None, None), (0.5, 0j), (0.0, 1 - 2j)):
        steering = replace(context.steering, facing=facing, subject=subject)
        context = replace(context, steering=steering)
        assert _plain(codec.from_context(sent(codec.to_context(context, 0)))) == _plain(context)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda reading: reading.lidar.hits_x.pop(),
        lambda reading: reading.lidar.hits_x.__setitem__(0, 100),
        lambda reading: reading.lidar.ranges.fill(np.nan),
        lambda reading: setattr(reading.lidar, "origin_x", np.nan),
        lambda reading: setattr(reading.odometry, "yaw", np.inf),
        lambda reading: setattr(reading, "body", msg.Body()),
        lambda reading: setattr(reading, "skill_result", 9),
        lambda reading: setattr(reading, "look", [msg.Look(tiles=[PERSON])]),
        lambda reading: setattr(reading, "given_map", [msg.GivenMap(width=2, height=2)]),
    ],
)
def test_an_impossible_reading_is_malformed(spoil, reading_message):
    message = sent(reading_message)
    spoil(message.reading[0])
    with pytest.raises(Malformed):
        from_observation(sent(message))


@pytest.fixture(scope="module")
def reading_message():
    return to_observation(first_messages()[0], False, 0)


def test_pictures_and_report_are_in_the_frame_that_the_belief_is_in(graph):
    """On odometry at first, then located, and then with a localiser that has gone silent."""
    graph.listen(topics.FRAME, topics.REPORT, topics.STATUS, *topics.PICTURES)
    graph.host(*STAGES, mission="search", picture_rate=10)
    publisher = graph.probe.create_publisher(*topics.OBSERVATION)
    first = first_messages()[0]
    odometry = Pose(3 - 1j, 0.4)
    located = Pose(-20 + 7j, 2.0)
    for step, (told, sent_as, shown_in, where) in enumerate(
        [
            (None, "odom", "odom", odometry),
            (located, "floor_2", "floor_2", located),
            (None, "odom", "floor_2", located),
        ]
    ):
        reading = replace(first.reading, odometry=odometry, located=told, time=0.2 * step)
        message = to_observation(replace(first, step=step, reading=reading), False, 0, sent_as)
        timer = graph.probe.create_timer(0.1, partial(publisher.publish, message))
        graph.until(lambda step=step: graph.hosted["policy"].turn == (0, step))
        timer.cancel()
        graph.idle(1)
        for topic in (topics.FRAME, topics.REPORT, topics.STATUS, *topics.PICTURES):

            def frames(name=topic.name):
                last = graph.heard[name][-1:]
                return {it.header.frame_id for one in last for it in getattr(one, "markers", [one])}

            graph.until(lambda frames=frames, shown_in=shown_in: frames() == {shown_in})
        at = graph.heard["agent_pose"][-1].pose.position
        assert abs(complex(at.x, at.y) - where.at) < 0.1
