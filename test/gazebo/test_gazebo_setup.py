"""What needs no Gazebo: the parameters of a search, its export, and the wrong release."""

import os
import subprocess
import sys
from xml.etree.ElementTree import parse

import numpy as np
import pytest

from pbrms_ros.errors import InputError
from pbrms_ros.gazebo.search_site import SearchSite
from pbrms_ros.gazebo.settings import SEARCH_ROBOT, GazeboSettings
from pbrms_ros.geometry import Pose
from pbrms_ros.nodes.runtime.graph_values import for_graph
from pbrms_ros.worlds.nav2_map import load_map
from pbrms_ros.worlds.world import WorldOptions

SEARCH = {"world": "gazebo", "mission": "search"}


def pbrms_gazebo(*arguments, **options):
    command = [sys.executable, "-m", "pbrms_ros", "gazebo", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (SEARCH | {"lock": 0.5}, "no use for the option 'lock'"),
        (SEARCH | {"pose_noise": 0.1}, "no use for the parameter 'pose_noise'"),
        ({"world": "gazebo", "walkers": 0.5}, "no use for the parameter 'walkers'"),
    ],
)
def test_a_parameter_of_the_other_mission_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        for_graph(values)


def test_the_exported_map_shows_the_exported_world_from_the_robots_start(tmp_path):
    arguments = "--mission", "search", "--seed", 5, "--export", tmp_path
    assert pbrms_gazebo(*arguments).returncode == 0
    world = parse(tmp_path / "world.sdf")
    assert (tmp_path / world.findtext(".//uri")).is_file()
    x, y, *_, yaw = map(float, world.findtext(".//model[@name='robot']/pose").split())

    site = SearchSite(WorldOptions(), GazeboSettings(**SEARCH_ROBOT), seed=5)
    occupancy = load_map(tmp_path / "map.yaml")
    rows, columns = np.indices(occupancy.free.shape)
    pixels = columns + 0.5 + 1j * (len(rows) - rows - 0.5)
    points = complex(*occupancy.spec.origin[:2]) + pixels * occupancy.spec.resolution
    solid = site.walls.hold(Pose(complex(x, y), yaw).outward(points))
    assert np.mean(solid == occupancy.free) < 0.002
    assert occupancy.free.sum() == pytest.approx(site.floor_map.free.sum(), rel=0.01)
    assert "exists already" in pbrms_gazebo(*arguments).stderr


def test_a_release_that_cannot_be_used_gets_one_line(tmp_path):
    """These are the names of Harmonic's modules. An `__init__.py` hides any Jetty."""
    pytest.importorskip("rclpy")
    (tmp_path / "gz").mkdir()
    for name in ("__init__", "sim8", "transport13", "msgs10"):
        (tmp_path / "gz" / f"{name}.py").touch()
    path = os.pathsep.join([str(tmp_path), *sys.path])
    done = pbrms_gazebo(env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert "Gazebo Harmonic" in line and "needs Jetty" in line
