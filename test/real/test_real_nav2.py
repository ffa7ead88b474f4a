"""Searches through search.launch.py, with the real Nav2 in its own loopback simulator.

They run in real time, for some minutes each. With `-s`, each prints its figures. PBRMS_NAV2_PARAMS
may name a parameter file in place of Nav2's own.
"""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

pytest.importorskip("nav2_loopback_sim", reason="Nav2 is not installed")
pytest.importorskip("launch_ros", reason="launch comes with ROS 2")

from action_msgs.msg import GoalStatus, GoalStatusArray
from ament_index_python.packages import get_package_prefix
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nodes.graphs import Graph
from PIL import Image
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from pbrms_ros.geometry import Pose
from pbrms_ros.nodes.stand_in import PEOPLE
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.layout import generate_building
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.site import HOME_RADIUS_M, Site

FIRST_SEED = int(os.environ.get("PBRMS_FIRST_SEED", 9100))
ROOMS = 7
LEAST_M2 = 150
RADIUS_M = 0.175  # A TurtleBot 4's.
LONGEST_S = 1800
GOALS = topics.Topic(GoalStatusArray, "navigate_to_pose/_action/status", topics.LATCHED)

results = []


class Loopback:
    """Its simulator names some topics absolutely, so the graph has no namespace."""

    def __init__(self, graph):
        self.graph = graph
        self.launch = None

    def begin(self, seed):
        graph = self.graph
        floor = generate_building(ROOMS, np.random.default_rng(seed))
        self.site = Site(floor, BuildingSettings(robot_radius=RADIUS_M, people=0), seed)
        self.ground = Ground(floor)
        self.start = Pose(self.site.start.at, self.site.start.yaw)
        self.path = []
        graph.probe.create_subscription(wire.ODOMETRY.type, "odom", self._on_odometry, 100)
        graph.listen(GOALS, topics.REPORT, PEOPLE._replace(name="stand_in/people"))
        self._serve_map(floor)
        self._simulate()
        given = ["profile:=turtlebot4", "nav2:=true", "stand_in:=true", "people:=6"]
        given += [f"seed:={seed}", "max_speed:=0.5", "detector_fov:=80"]
        if file := os.environ.get("PBRMS_NAV2_PARAMS"):
            given.append(f"nav2_params_file:={file}")
        self.launch = graph.run([shutil.which("ros2"), "launch", "pbrms", "search.launch.py", *given])
        graph.until(lambda: "Managed nodes are active" in self.launch.output())
        graph.says("world", "waiting for the start")
        assert not self.path, "it moved before the start"
        graph.until(lambda: graph.call("world/start").success)

    def _run(self, package, executable, **parameters):
        command = [Path(get_package_prefix(package), "lib", package, executable), "--ros-args"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={json.dumps(value)}"]
        return self.graph.run(command)

    def _serve_map(self, floor):
        folder = self.graph.folder
        Image.fromarray(np.where(floor.free[::-1], 254, 0).astype(np.uint8)).save(folder / "map.png")
        described = {"image": "map.png", "resolution": floor.resolution, "origin": floor.origin}
        described |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.25}
        (folder / "map.yaml").write_text(json.dumps(described))
        self._run("nav2_map_server", "map_server", yaml_filename=str(folder / "map.yaml"))
        assert self.graph.transit("map_server", "configure")
        assert self.graph.transit("map_server", "activate")

    def _simulate(self):
        probe = self.graph.probe
        mounts = [
            TransformStamped(header=wire.to_header(0, parent), child_frame_id=child)
            for parent, child in (("base_footprint", "base_link"), ("base_link", "base_scan"))
        ]
        static = probe.create_publisher(TFMessage, "tf_static", topics.LATCHED)
        static.publish(TFMessage(transforms=mounts))
        simulator = self._run(
            "nav2_loopback_sim",
            "loopback_simulator",
            enable_stamped_cmd_vel=True,
            publish_clock=False,
            update_duration=0.05,
            scan_publish_dur=0.2,
            scan_range_max=8.0,
        )
        self.graph.until(lambda: "Loopback simulator initialized" in simulator.output())
        placing = probe.create_publisher(PoseWithCovarianceStamped, "initialpose", topics.LATCHED)
        self.graph.until(placing.get_subscription_count)
        self.graph.idle(3)  # It looks its lidar's mount up only until it is placed.
        initial = PoseWithCovarianceStamped(header=wire.to_header(0, "map"))
        initial.pose.pose = wire.to_pose(self.start)
        placing.publish(initial)

    def _on_odometry(self, message):
        at = self.start.then(wire.from_odometry(message).pose).at
        if at != (self.path[-1] if self.path else self.start.at):
            self.path.append(at)

    def goals(self, *statuses):
        latest = self.graph.heard[GOALS.name][-1:]
        listed = [it for message in latest for it in message.status_list]
        return [bytes(it.goal_info.goal_id.uuid) for it in listed if it.status in statuses]

    def seconds_to_cancel(self, act):
        """From `act` until Nav2 says that the goal under way was cancelled."""
        self.graph.until(lambda: self.goals(GoalStatus.STATUS_EXECUTING))
        travelled = len(self.path)
        self.graph.until(lambda: len(self.path) > travelled + 10)
        self.graph.until(lambda: self.goals(GoalStatus.STATUS_EXECUTING))
        before = set(self.goals(GoalStatus.STATUS_CANCELED))
        began_s = time.monotonic()
        act()
        self.graph.until(lambda: set(self.goals(GoalStatus.STATUS_CANCELED)) - before)
        return round(time.monotonic() - began_s, 3)

    def close(self):
        if self.launch and self.launch.poll() is None:
            self.launch.send_signal(signal.SIGINT)
            self.launch.wait(60)
        self.graph.close()


@pytest.fixture
def sim(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    made = Loopback(Graph("", tmp_path))
    yield made
    made.close()


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + 5))
def test_a_search_ends_at_home_with_no_collision_and_no_false_all_clear(sim, seed):
    sim.begin(seed)
    began_s = time.monotonic()
    while sim.launch.poll() is None and time.monotonic() < began_s + LONGEST_S:
        sim.graph.idle(1)
    assert sim.launch.poll() == 0, sim.launch.output()

    report = sim.graph.heard["report"][-1]
    people = sim.graph.heard["stand_in/people"][-1]
    path = np.array(sim.path)
    result = {
        "seed": seed,
        "floor_m2": round(sim.site.reachable_m2),
        "minutes": round((time.monotonic() - began_s) / 60, 1),
        "people": len(people.points),
        "met": sum(colour != people.color for colour in people.colors),
        "listed": len(report.people),
        "risk": round(report.risk, 3),
        "from_home_m": round(abs(path[-1] - sim.start.at), 2),
        "touches": sum(not sim.ground.fits(at, RADIUS_M) for at in sim.path),
        "nearest_person_m": round(
            min(np.abs(path - complex(it.x, it.y)).min() for it in people.points), 2
        ),
        "nav2_failures": sim.launch.output().count("Nav2 did not reach"),
    }
    results.append(result)
    print(json.dumps(result))
    assert result["floor_m2"] >= LEAST_M2
    assert result["from_home_m"] < HOME_RADIUS_M
    assert result["touches"] == 0
    assert result["met"] == result["people"] or report.risk >= 0.05


def test_those_searches_met_97_percent_of_the_people():
    if not results:
        pytest.skip("none of them ran")
    assert sum(it["met"] for it in results) >= 0.97 * sum(it["people"] for it in results)


def test_a_pause_an_abort_and_a_killed_adapter_each_cancel_the_goal(sim):
    sim.begin(FIRST_SEED)
    graph = sim.graph
    services = {
        name: graph.probe.create_client(Trigger, name) for name in ("world/pause", "controller/abort")
    }
    graph.until(lambda: all(client.service_is_ready() for client in services.values()))

    def call(name):
        return lambda: services[name].call_async(Trigger.Request())

    seconds = {"pause": []}
    for _ in range(5):
        seconds["pause"].append(sim.seconds_to_cancel(call("world/pause")))
        graph.call("world/resume")
    graph.idle(20)  # So that the way home is long enough.
    seconds["abort"] = [sim.seconds_to_cancel(call("controller/abort"))]
    children = psutil.Process(sim.launch.pid).children()
    adapter = next(child for child in children if "robot" in child.cmdline())
    seconds["kill"] = [sim.seconds_to_cancel(adapter.kill)]
    print(json.dumps(seconds))
    assert max(max(each) for each in seconds.values()) <= 0.5
