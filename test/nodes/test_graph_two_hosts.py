import sys

import pytest
from cable import ADDRESSES, Cable
from graphs import FULL, STAGES, alone
from pbrms.msg import Observation
from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import Reader

from pbrms_ros.nodes.wire.conversions import from_observation


@pytest.fixture
def cable():
    made = Cable()
    if not made.works:
        made.close()
        pytest.skip("this user cannot make network namespaces with a TUN device")
    yield made
    made.close()


def test_loss_and_a_cut_between_two_hosts_give_the_same_episode(cable, graph):
    world, bag = {} if FULL else {"max_steps": 80}, graph.folder / "bag"
    cable.loss = 0.1
    robot = {"prefix": cable.on(0), "env": {"ROS_STATIC_PEERS": ADDRESSES[1]}}
    laptop = {"prefix": cable.on(1), "env": {"ROS_STATIC_PEERS": ADDRESSES[0]}}
    stages = [graph.spawn(name, **laptop) for name in STAGES]
    recorder = graph.spawn("recorder", bag=str(bag), **robot)
    simulator = graph.spawn("world", wait_for="recorder", step_rate=100, **world, **robot)
    graph.until(lambda: any(it.stat().st_size > 50_000 for it in graph.folder.rglob("*.journal")))
    cable.loss = 1
    graph.idle(5)
    assert simulator.poll() is None
    cable.loss = 0.1
    assert graph.exited(simulator) == 0
    assert "the world is silent" in stages[0].output()
    recorder.terminate()
    assert graph.exited(recorder) == 0
    with Reader(bag) as reader:
        wanted = [it for it in reader.connections if it.topic.endswith("/observation")]
        messages = [deserialize_message(data, Observation) for *_, data in reader.messages(wanted)]
    steps = {it.step: (it.position, it.last_action) for it, _ in map(from_observation, messages)}
    assert list(steps.values()) == alone(0, **world)


def test_by_default_nothing_is_sent_to_another_host(cable, graph):
    as_ros_sets_it = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_DISTRO": "jazzy"}
    command = [*cable.on(0), "pbrms", "bringup", "--policy", "greedy", "--max-steps", "20"]
    assert graph.exited(graph.run(command, as_ros_sets_it)) == 0
    assert cable.packets == 0
    assert graph.exited(graph.run(command, {"PBRMS_DISCOVERY_RANGE": "SUBNET"})) == 0
    assert cable.packets > 0


def test_a_second_world_on_another_host_names_the_first_and_ends(cable, graph):
    here = {"prefix": cable.on(0), "env": {"ROS_STATIC_PEERS": ADDRESSES[1]}}
    there = {"prefix": cable.on(1), "env": {"ROS_STATIC_PEERS": ADDRESSES[0]}}
    options = ["--policy", "greedy", "--rate", "20", "--namespace", graph.namespace]
    first = graph.run([*here["prefix"], "pbrms", "bringup", *options], here["env"])
    graph.until(lambda: list(graph.folder.rglob("*.journal")))
    second = graph.spawn("world", seed=5, **there)
    assert graph.exited(second) == 2
    assert f"has a world already: {graph.namespace}/world (process {first.pid}" in second.output()
    first.terminate()
    assert graph.exited(first) == 0
    assert "started again" not in first.output()


BASE = """
import rclpy, geometry_msgs.msg
rclpy.init()
node = rclpy.create_node("base", namespace="{}")
node.create_subscription(geometry_msgs.msg.TwistStamped, "cmd_vel", print, 1)
rclpy.spin(node)
"""


def test_a_real_robot_on_another_host_is_heard_as_ros_would_have_it(cable, graph):
    as_ros_sets_it = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_DISTRO": "jazzy"}
    graph.run([*cable.on(1), sys.executable, "-c", BASE.format(graph.namespace)], as_ros_sets_it)
    adapter = graph.spawn("robot", prefix=cable.on(0), env=as_ros_sets_it)
    graph.until(lambda: "base takes geometry_msgs/msg/TwistStamped" in adapter.output())
