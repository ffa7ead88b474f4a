"""Whole searches in Gazebo, located by the real slam_toolbox or AMCL, through tf2.

Each takes a minute or two. With `-s`, each prints its figures. See docs/gazebo.md.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("gz.sim", reason="Gazebo is not installed")
pytest.importorskip("tf2_ros", reason="tf2 comes with ROS 2")

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from geometry_msgs.msg import PoseWithCovarianceStamped
from nodes.graphs import PBRMS
from rclpy.qos import QoSProfile
from ruamel.yaml import YAML

from pbrms_ros.gazebo.search_site import SearchSite
from pbrms_ros.gazebo.settings import SEARCH_ROBOT, GazeboSettings
from pbrms_ros.nodes.wire.topics import Topic
from pbrms_ros.worlds.world import WorldOptions

ROOMS = 7
PEOPLE = 6
LEAST_M2 = 150
FIRST_SEED = int(os.environ.get("PBRMS_FIRST_SEED", 9000))
SEARCHES = [("slam_toolbox", FIRST_SEED + n) for n in range(10)]
SEARCHES += [("amcl", FIRST_SEED + n) for n in range(10, 15)]
# These programs name some topics absolutely, and the graph keeps to a namespace of its own.
RELATIVE = ("tf", "tf_static", "clock", "map", "map_metadata")

results = {"slam_toolbox": [], "amcl": []}


def prefix_of(package):
    try:
        return Path(get_package_prefix(package))
    except (PackageNotFoundError, OSError):
        pytest.skip(f"{package} is not installed")


def start(graph, package, executable, name, parameters):
    """Starts another package's lifecycle node, and makes it active."""
    file = graph.folder / f"{name}.yaml"
    file.write_text(json.dumps({"/**": {"ros__parameters": parameters | {"use_sim_time": True}}}))
    command = [prefix_of(package) / "lib" / package / executable, "--ros-args"]
    command += ["--params-file", file, "-r", f"__ns:={graph.namespace}", "-r", f"__node:={name}"]
    for topic in RELATIVE:
        command += ["-r", f"/{topic}:={topic}"]
    process = graph.run(command)
    assert graph.transit(name, "configure") and graph.transit(name, "activate"), process.output()


def start_slam_toolbox(graph, search):
    """With its own parameter file. Returns the topic of its poses."""
    file = prefix_of("slam_toolbox") / "share/slam_toolbox/config/mapper_params_online_async.yaml"
    own = YAML(typ="safe").load(file)["slam_toolbox"]["ros__parameters"]
    names = {"base_frame": "base_link", "scan_topic": "scan"}
    start(graph, "slam_toolbox", "async_slam_toolbox_node", "slam_toolbox", own | names)
    return "pose"


def start_amcl(graph, search):
    """With its default parameters, on the exported map, whose origin is the robot's start."""
    prefix_of("nav2_amcl")
    subprocess.run([*search, "--export", graph.folder], check=True, capture_output=True)
    served = {"yaml_filename": str(graph.folder / "map.yaml")}
    start(graph, "nav2_map_server", "map_server", "map_server", served)
    start(
        graph, "nav2_amcl", "amcl", "amcl", {"base_frame_id": "base_link", "set_initial_pose": True}
    )
    return "amcl_pose"


def worst_place_m(report, seed):
    """The farthest that someone who does not walk is from the nearest person in the report."""
    site = SearchSite(
        WorldOptions(rooms=ROOMS, people=PEOPLE), GazeboSettings(**SEARCH_ROBOT), seed
    )
    listed = [complex(it["place"]["x"], it["place"]["y"]) for it in report["people"]]
    still = [site.start.local(person.at) for person in site.people if not person.walks]
    return max((min(abs(at - it) for it in listed) for at in still), default=0.0)


@pytest.mark.parametrize(("localiser", "seed"), SEARCHES)
def test_a_search_ends_at_home_with_no_collision_and_no_false_all_clear(graph, localiser, seed):
    search = [PBRMS, "gazebo", "--mission", "search", "--rooms", str(ROOMS), "--seed", str(seed)]
    search += ["--people", str(PEOPLE)]
    poses = {"slam_toolbox": start_slam_toolbox, "amcl": start_amcl}[localiser](graph, search)
    graph.listen(Topic(PoseWithCovarianceStamped, poses, QoSProfile(depth=10_000)))
    files = ["--report", graph.folder / "report.json", "--picture", graph.folder / "report.png"]
    parameters = ["use_tf:=true", f"use_map:={localiser == 'amcl'}"]
    process = graph.run([*search, "--json", "--namespace", graph.namespace, *files, *parameters])
    assert process.wait(3600) == 0, process.output()

    graph.idle(2)
    (result,) = (json.loads(it) for it in process.output().splitlines() if it.startswith("{"))
    report = json.loads((graph.folder / "report.json").read_text())
    result |= {"localiser": localiser, "poses": len(graph.heard[poses]), "risk": report["risk"]}
    result |= {"listed": report["found"], "worst_place_m": round(worst_place_m(report, seed), 2)}
    results[localiser].append(result)
    print(json.dumps(result))
    assert result["floor_m2"] >= LEAST_M2
    assert report["floor"]["localised"] and result["poses"] > 10 * result["minutes"]
    assert (result["exited"], result["home"]) == (True, 1)
    assert (result["collisions"], result["false_all_clears"]) == (0, 0)


@pytest.mark.parametrize("localiser", results)
def test_those_searches_met_97_percent_of_the_people(localiser):
    if not (searches := results[localiser]):
        pytest.skip("none of them ran")
    assert sum(it["rescued"] for it in searches) >= 0.97 * sum(it["people"] for it in searches)
