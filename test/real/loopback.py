"""Nav2's loopback simulator in a generated building, with search.launch.py beside it."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import numpy as np
from ament_index_python.packages import get_package_prefix
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from PIL import Image
from tf2_msgs.msg import TFMessage

from pbrms_ros.geometry import Pose
from pbrms_ros.nodes.stand_in import PEOPLE
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.layout import generate_building
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.site import Site

RADIUS_M = 0.175  # A TurtleBot 4's.
LONGEST_S = 1800


class Loopback:
    """The simulator names some topics absolutely, so the graph must have no namespace."""

    def __init__(self, graph):
        self.graph = graph
        self.launched = None
        self.path = []  # The robot's true places, on the map.
        graph.probe.create_subscription(wire.ODOMETRY.type, "odom", self._on_odometry, 100)
        graph.listen(topics.REPORT, PEOPLE._replace(name="stand_in/people"))

    def build(self, rooms, seed):
        """Returns the map's file."""
        floor = generate_building(rooms, np.random.default_rng(seed))
        self.site = Site(floor, BuildingSettings(robot_radius=RADIUS_M, people=0), seed)
        self.ground = Ground(floor)
        self.start = Pose(*self.site.start)
        folder = self.graph.folder
        shades = np.where(floor.free[::-1], 254, 0).astype(np.uint8)
        Image.fromarray(shades).save(folder / "map.png")
        described = {"image": "map.png", "resolution": floor.resolution, "origin": floor.origin}
        described |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.25}
        (folder / "map.yaml").write_text(json.dumps(described))
        return folder / "map.yaml"

    def serve_map(self, file, topic="map"):
        self._run("nav2_map_server", "map_server", yaml_filename=str(file), topic_name=topic)
        assert self.graph.transit("map_server", "configure")
        assert self.graph.transit("map_server", "activate")

    def simulate(self, localises=True):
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
            publish_map_odom_tf=localises,
            update_duration=0.05,
            scan_publish_dur=0.2,
            scan_range_max=8.0,
            scan_angle_increment=0.02617,  # With its default, slam_toolbox counts one beam more.
        )
        self.graph.until(lambda: "Loopback simulator initialized" in simulator.output())
        placing = probe.create_publisher(PoseWithCovarianceStamped, "initialpose", topics.LATCHED)
        self.graph.idle(3)  # It looks its lidar's mount up only until it is placed.
        initial = PoseWithCovarianceStamped(header=wire.to_header(time.time(), "map"))
        initial.pose.pose = wire.to_pose(self.start)
        placing.publish(initial)

    def launch(self, **arguments):
        arguments = {"profile": "turtlebot4", "stand_in": "true"} | arguments
        if "nav2" in arguments and (file := os.environ.get("PBRMS_NAV2_PARAMS")):
            arguments["nav2_params_file"] = file
        given = [f"{name}:={value}" for name, value in arguments.items()]
        command = [shutil.which("ros2"), "launch", "pbrms", "search.launch.py", *given]
        self.launched = self.graph.run(command)

    def logs(self, words):
        self.graph.until(lambda: words in self.launched.output())

    def begin(self):
        self.logs("ready; to begin")
        assert not self.path, "it moved before the start"
        self.graph.until(lambda: self.graph.call("world/start").success)

    def finish(self):
        """Waits for the search's end, and returns its figures."""
        began_s = time.monotonic()
        while self.launched.poll() is None and time.monotonic() < began_s + LONGEST_S:
            self.graph.idle(1)
        assert self.launched.poll() == 0, self.launched.output()
        report = self.graph.heard["report"][-1]
        people = self.graph.heard["stand_in/people"][-1]
        result = {
            "floor_m2": round(self.site.reachable_m2),
            "minutes": round((time.monotonic() - began_s) / 60, 1),
            "people": len(people.points),
            "met": sum(colour != people.color for colour in people.colors),
            "listed": len(report.people),
            "risk": round(report.risk, 3),
            "from_home_m": round(abs(self.path[-1] - self.start.at), 2),
            "touches": sum(not self.ground.fits(at, RADIUS_M) for at in self.path),
            "nearest_person_m": round(
                min(abs(at - complex(it.x, it.y)) for it in people.points for at in self.path), 2
            ),
            "nav2_failures": self.launched.output().count("Nav2 did not reach"),
        }
        print(json.dumps(result))
        return result

    def close(self):
        if self.launched and self.launched.poll() is None:
            self.launched.send_signal(signal.SIGINT)
            self.launched.wait(60)
        self.graph.close()

    def _run(self, package, executable, **parameters):
        command = [Path(get_package_prefix(package), "lib", package, executable), "--ros-args"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={json.dumps(value)}"]
        return self.graph.run(command)

    def _on_odometry(self, message):
        at = self.start.then(wire.from_odometry(message).pose).at
        if abs(at - (self.path[-1] if self.path else self.start.at)) > 1e-6:
            self.path.append(at)
