"""Real Gazebo, without ROS. Level 1 has a locked door at (12, 17)."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("gz.sim", reason="Gazebo is not installed; `make test-gazebo` runs these")

from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.level_episode import LevelEpisode
from pbrms_ros.gazebo.level_sdf import level_sdf
from pbrms_ros.gazebo.sdf import PICTURE
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.gazebo.simulation import Simulation
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.robot.grid import cell_of, centre
from pbrms_ros.robot.scan import Sweep
from pbrms_ros.storage import share
from pbrms_ros.worlds.world import WorldOptions

LEVEL = WorldOptions(cell_size=0.8)


@pytest.fixture
def start():
    simulation = Simulation()

    def started(options=LEVEL, cell=None, **settings):
        class Placed(Building):
            def reset(self, seed):
                super().reset(seed)
                if cell:
                    self.start = Pose(centre(self.frame, cell))

        settings = GazeboSettings(cell_size=options.cell_size, **settings)
        return LevelEpisode(simulation, Placed(options, 0.3), settings, seed=1)

    yield started
    simulation.close()


def drive(episode, twist, periods):
    return [episode.step(twist) for _ in range(periods)][-1]


@pytest.mark.parametrize("radius", [0.15, 0.2])
def test_the_robot_moves_as_it_is_told(start, radius):
    episode = start(cell=(4, 4), robot_radius=radius)
    _, odometry, _ = drive(episode, Twist(0.5), 20)
    assert odometry.pose.at - episode.building.start.at == pytest.approx(2, abs=0.1)
    _, odometry, _ = drive(episode, Twist(0, -1.0), 10)
    assert odometry.pose.yaw == pytest.approx(-2, abs=0.1)
    assert episode.simulation.collisions == 0


def test_a_locked_door_blocks_and_an_unlocked_one_does_not(start):
    episode = start(cell=(12, 16))
    building = episode.building
    scan, odometry, _ = drive(episode, Twist(0.3), 20)
    assert cell_of(building.frame, odometry.pose.at) == (12, 16)
    assert scan.ranges[90] == pytest.approx(0.2, abs=0.05)
    assert episode.simulation.collisions == 1
    assert not episode.act("unlock_door")

    building.env.obtain_all_chain_keys_keycards()
    drive(episode, Twist(), 1)
    assert episode.act("unlock_door")
    _, odometry, _ = drive(episode, Twist(0.3), 20)
    assert cell_of(building.frame, odometry.pose.at) == (12, 18)


def test_the_lidar_finds_a_maps_walls_where_its_pixels_are(start):
    episode = start(WorldOptions(map=share() / "config/maps/clinic.yaml"))
    scan, odometry, _ = drive(episode, Twist(0, 1.0), 4)
    hits = Sweep(scan, odometry.pose).hits
    around = hits[:, None] + 0.06 * 1j ** np.arange(0, 4, 0.5)
    solid = episode.building.walls.hold(around)
    assert len(hits) > 100
    assert np.mean(solid.any(axis=1) & ~solid.all(axis=1)) > 0.95


def test_the_overhead_picture_shows_the_exit_where_it_is(start, tmp_path):
    episode = start(picture=tmp_path / "overhead.png")
    episode.save_picture()
    building = episode.building
    middle, side = building.walls.view()
    at = (centre(building.frame, building.env.exit_pos) - middle.at) / side * PICTURE
    with Image.open(tmp_path / "overhead.png") as picture:
        colour = picture.getpixel((int(PICTURE / 2 + at.real), int(PICTURE / 2 - at.imag)))
    assert colour == pytest.approx((0xA8, 0x55, 0xF7), abs=20)


CLOSING = """
import os
os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
from pbrms_ros.gazebo.simulation import Simulation, Twist
simulation, sdf = Simulation(), open(0).read()
for _ in range(3):
    simulation.load({"world.sdf": sdf})
    simulation.step(Twist())
    simulation.close()
"""


def test_it_closes_while_a_scan_is_still_being_published():
    """On one core, the thread that gets a scan runs before the one that sent it has finished."""
    building = Building(LEVEL, 0.3)
    building.reset(1)
    sdf = level_sdf(building, GazeboSettings()).encode()
    assert subprocess.run([sys.executable, "-c", CLOSING], input=sdf, timeout=180).returncode == 0
