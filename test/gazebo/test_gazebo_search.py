"""The search in real Gazebo: its robot, its people and its judge."""

import cmath
import json
import subprocess

import numpy as np
import pytest

pytest.importorskip("gz.sim", reason="Gazebo is not installed; `make test-gazebo` runs these")

from nodes.graphs import PBRMS

from pbrms_ros.gazebo.missions import Mission
from pbrms_ros.gazebo.settings import SEARCH_ROBOT, GazeboSettings
from pbrms_ros.gazebo.simulation import Simulation
from pbrms_ros.geometry import Pose, Twist, wrap
from pbrms_ros.robot.scan import Sweep
from pbrms_ros.worlds.world import WorldOptions


@pytest.fixture
def start():
    simulation = Simulation()

    def started(**settings):
        robot = GazeboSettings(**{**SEARCH_ROBOT, "lidar_noise": 0, **settings})
        return Mission("search", WorldOptions(rooms=3), robot).begin(simulation, seed=1)

    yield started
    simulation.close()


def true_pose(episode):
    return Pose(episode.site.at, episode.site.yaw)


def drive(episode, twist, periods):
    return [episode.step(twist) for _ in range(periods)][-1]


def face(episode, point):
    for _ in range(25):
        bearing = cmath.phase(true_pose(episode).inward(point))
        sensed = episode.step(Twist(0, float(np.clip(2 * bearing, -1.2, 1.2))))
    return sensed


def test_the_odometry_is_the_wheels_and_drifts(start):
    episode = start()
    reckoned = drive(episode, Twist(0, 1.0), 63).odometry.pose
    true = Pose(*episode.site.start).inverse().then(true_pose(episode))
    assert reckoned.yaw == pytest.approx(0, abs=0.1)  # Two turns.
    assert 0.05 < abs(wrap(reckoned.yaw - true.yaw)) < 0.4


def test_the_mounted_lidar_finds_the_walls_and_the_people(start):
    episode = start(walkers=1)
    scan = drive(episode, Twist(), 30).scan
    hits = Sweep(scan, true_pose(episode).then(episode.settings.lidar_mount)).hits
    people = np.array([person.at for person in episode.site.people])
    on_a_person = np.abs(hits[:, None] - people).min(axis=1) < 0.3
    around = (np.arange(-0.15, 0.16, 0.03) + 1j * np.arange(-0.15, 0.16, 0.03)[:, None]).ravel()
    solid = episode.site.walls.hold(hits[:, None] + around)
    assert on_a_person.sum() > 5
    assert (on_a_person | (solid.any(axis=1) & ~solid.all(axis=1))).all()


def test_a_wall_stops_the_robot_and_counts_as_a_collision(start):
    episode = start()
    sweep = Sweep(episode.step(Twist()).scan, true_pose(episode).then(episode.settings.lidar_mount))
    face(episode, min(sweep.hits, key=lambda hit: abs(hit - episode.site.at)))
    drive(episode, Twist(0.3), 30)
    assert episode.simulation.collisions >= 1
    assert not episode.site.walls.hold(np.array(episode.path)).any()


def test_a_person_is_detected_only_ahead_and_is_solid_and_the_judge_counts_them(start):
    episode = start(walkers=0, missed_detections=0, false_detections=0)
    site = episode.site
    person = min((it.at for it in site.people), key=lambda at: abs(at - site.at))
    assert not face(episode, 2 * site.at - person).detections
    shown = [true_pose(episode).outward(it.at) for it in face(episode, person).detections]
    assert min(abs(at - person) for at in shown) < 0.4
    assert not episode.act("talk")

    while not episode.simulation.collisions:
        episode.step(Twist(0.3, cmath.phase(true_pose(episode).inward(person))))
    drive(episode, Twist(), 2)
    assert abs(site.at - person) == pytest.approx(0.38, abs=0.04)
    assert episode.act("talk")
    assert (episode.outcome.rescued, episode.outcome.success) == (1, False)
    counts = episode.counts(risk=0.01)
    assert (counts["home"], counts["false_all_clears"]) == (0, 1)
    assert episode.counts(risk=0.3)["false_all_clears"] == 0


def test_a_short_search_meets_everyone_and_comes_home(tmp_path):
    command = [PBRMS, "gazebo", "--mission", "search", "--rooms", "2", "--people", "2", "--json"]
    command += ["--seed", "2", "--report", "report.json", "--picture", "map.png", "walkers:=0"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=380)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout.splitlines()[-1])
    assert (result["success"], result["home"], result["collisions"]) == (True, 1, 0)
    assert json.loads((tmp_path / "report.json").read_text())["helped"] == 2
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
