import json
import re
import subprocess
import sys
from itertools import permutations

import pytest
from graphs import FULL, NODES, PBRMS, STAGES, Graph, alone
from rclpy.serialization import serialize_message

from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.runtime.parameters import RunParameters
from pbrms_ros.nodes.runtime.process import RANGE, discovery_range
from pbrms_ros.nodes.runtime.world_host import WorldHost
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import from_values
from pbrms_ros.storage import share
from pbrms_ros.worlds.release import has_fire
from pbrms_ros.worlds.world import WorldOptions, make_world

ORDERS = list(permutations(NODES)) if FULL else [NODES]
NEEDS_FIRE = pytest.mark.skipif(not has_fire(), reason="needs rescue-gridworld 2")


def test_four_processes_take_the_same_actions_as_one(graph):
    graph.follow()
    stages = [graph.spawn(name, policy="dqn") for name in STAGES]
    world = graph.spawn("world", seed=11, episodes=2, slip=0.05, wait_for="probe", keep_alive=True)
    assert graph.episodes(2) == [alone(seed, "dqn", slip=0.05) for seed in (11, 12)]
    graph.until(lambda: world.output().count("success") == 2)
    assert len(re.findall(r"Mission report: \d", stages[0].output())) == 2
    outcomes = [from_values(message, Outcome)[1] for message in graph.heard["outcome"]]
    assert any(outcome.reward > 0 for outcome in outcomes)


@pytest.mark.parametrize("order", ORDERS, ids="-".join)
def test_any_start_order_gives_the_same_episode(graph, order):
    graph.follow()
    for name in order:
        graph.spawn(name, rooms=2, wait_for="probe", keep_alive=True)
        graph.until(lambda name=name: graph.health(name))
    assert graph.episodes() == [alone(0, rooms=2)]


@pytest.mark.parametrize("late", NODES)
def test_a_late_node_gives_the_same_episode(graph, late):
    graph.follow()
    graph.host(*(name for name in NODES if name != late), rooms=2, max_steps=80)
    graph.idle(0.4)
    graph.host(late, rooms=2, max_steps=80)
    assert graph.episodes() == [alone(0, rooms=2, max_steps=80)]


def test_two_namespaces_share_a_domain_without_crosstalk(graph):
    other = Graph(graph.namespace + "_b", graph.folder)
    try:
        for seed, each in enumerate((graph, other)):
            each.follow()
            each.host(*NODES, seed=seed, max_steps=150)
        for step in range(0, 150, 10):
            graph.reach(step)
            other.reach(step)
        for seed, each in enumerate((graph, other)):
            assert each.episodes() == [alone(seed, max_steps=150)]
            assert not any(node.health.dropped["stale"] for node in each.hosted.values())
        assert len(list(graph.folder.rglob("*.journal"))) == 2
    finally:
        other.close()


@pytest.mark.parametrize(
    "options",
    [
        ["--seed", "4", "--episodes", "2"],
        ["--world", "casualty", "--step-budget", "200"],
        ["--world", "building", "--rooms", "2", "--people", "1", "--seed", "4"],
        ["--level", "MiniGrid-DoorKey-8x8-v0"],
        ["--task", "office-coffee"],
        pytest.param(["--rooms", "4", "--fire"], marks=[pytest.mark.release, NEEDS_FIRE]),
    ],
    ids=["gridworld", "casualty", "building", "minigrid", "office", "fire"],
)
def test_bringup_prints_the_line_that_run_prints(graph, options):
    options = [*options, "--json"]
    if "casualty" in options:
        options += ["--map", str(share() / "config" / "maps" / "clinic.yaml")]
    lines = [
        subprocess.run([PBRMS, *command, *options], capture_output=True, check=True).stdout
        for command in (["run"], ["bringup", "--namespace", graph.namespace])
    ]
    assert lines[0] == lines[1]
    assert {"success", "rescued", "people", "steps"} <= set(json.loads(lines[1]))


class SlowWorld(WorldHost):
    """Answers from a timer, several repeats later, as a robot would."""

    def __init__(self, **options):
        super().__init__("world", RunParameters, **options)
        self.world, self.actions = make_world(WorldOptions(max_steps=5)), range(9)
        self.waiting = []
        self.every(0.25, lambda: self.waiting and self.show(*self.waiting.pop()))

    def begin(self, seed):
        self.waiting = [self.world.reset(seed)]

    def perform(self, action):
        assert not self.waiting
        self.waiting.append(self.world.step(action))


def test_a_world_may_answer_late(graph):
    graph.follow()
    graph.host(SlowWorld, *STAGES)
    assert graph.episodes() == [alone(0, max_steps=5)]


def test_bytes_per_step_do_not_grow_with_the_map(graph):
    loop = topics.OBSERVATION, topics.CONTEXT, topics.POLICY_INPUT, topics.ACTION
    graph.listen(*loop, topics.OUTCOME)
    graph.host(*NODES, rooms=12, max_steps=800)
    graph.episodes()
    for topic in loop:
        sizes = [len(serialize_message(message)) for message in graph.heard[topic.name]]
        assert sum(sizes[-200:]) < 1.3 * sum(sizes[:200])
        assert max(sizes) < 5000


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, "LOCALHOST"),
        ({RANGE: "SUBNET"}, "SUBNET"),
        ({RANGE: "SUBNET", "ROS_DISTRO": "jazzy"}, "LOCALHOST"),
        ({RANGE: "OFF", "ROS_DISTRO": "jazzy"}, "OFF"),
        ({"PBRMS_DISCOVERY_RANGE": "SUBNET", "ROS_DISTRO": "jazzy"}, "SUBNET"),
    ],
)
def test_discovery_is_local_unless_the_user_chose(environment, expected):
    assert discovery_range(environment) == expected


def test_the_gridworlds_graph_does_not_wait_for_a_robots_kernels():
    code = "import sys, pbrms_ros.nodes.graphs.together; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in loaded if ".metric" in name]
