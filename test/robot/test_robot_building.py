"""Gazebo's building, as far as it can be tested without Gazebo."""

from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from kinematic import Kinematic

from pbrms_ros.errors import InputError
from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.level_sdf import level_sdf
from pbrms_ros.gazebo.scene import Walls
from pbrms_ros.gazebo.settings import ROBOT, GazeboSettings
from pbrms_ros.geometry import Pose
from pbrms_ros.messages import Frame
from pbrms_ros.nodes.runtime.graph_values import for_graph, read_parameters
from pbrms_ros.robot.grid import centre, to_metres
from pbrms_ros.robot.pilot import Pilot
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.storage import share
from pbrms_ros.worlds.world import WorldOptions, make_world

CLINIC = share() / "config/maps/clinic.yaml"


@given(arrays(bool, (6, 7)))
def test_boxes_cover_the_solid_pixels_and_no_others(solid):
    frame = Frame(0.5, 1.0, 2.0, 0.6)
    rows, columns = np.indices(solid.shape)
    covered = np.zeros_like(solid)
    for at, length, width in Walls(solid, frame).boxes():
        local = Pose(at, frame.yaw).inward(to_metres(frame, rows + 1j * columns))
        covered |= (abs(local.real) < length / 2) & (abs(local.imag) < width / 2)
    assert (covered == solid).all()


def test_the_level_is_the_gridworlds_and_its_sdf_stands_alone():
    world, building = make_world(WorldOptions()), Kinematic(1).building
    world.reset(1)
    assert (building.env.grid == world.env.grid).all()
    document = fromstring(level_sdf(building, GazeboSettings()))
    solid = {it.get("name") for it in document.iter("model") if it.find(".//collision") is not None}
    assert {"walls", "robot", "locked_door_12_17", "cupboard_9_23"} <= solid
    assert not [name for name in solid if name.startswith(("key", "person", "exit"))]
    assert not [it for it in document.iter() if it.tag in ("uri", "include")]


def test_on_a_map_the_walls_and_the_cells_agree():
    building = Building(WorldOptions(map=CLINIC), 0.3)
    building.reset(0)
    rows, columns = np.nonzero(building.world.floor.free)
    centres = to_metres(building.frame, rows + 1j * columns)[:, None]
    rim = np.exp(1j * np.linspace(0, 6.2, 32))
    assert not building.walls.hold(centres + 0.29 * rim).any()
    assert building.walls.hold(centres + 0.5 * rim).any()


def test_people_walk_by_the_clock_and_not_by_skills():
    building = Kinematic(1).building
    before = [person.pos for person in building.env.people]
    assert not any(building.act("talk") for _ in range(6))
    building.follow(2.6, building.start.at)
    assert [person.pos for person in building.env.people] == before
    building.follow(2.7, building.start.at)
    moves = np.subtract([person.pos for person in building.env.people], before)
    assert abs(moves).sum(axis=1).tolist() == [1, 1, 1]


def test_leaving_with_people_inside_is_no_success():
    building = Kinematic(1).building
    building.follow(0, centre(building.frame, building.env.exit_pos))
    assert building.outcome.terminated
    assert not building.outcome.success


def test_detections_need_range_and_a_line_of_sight():
    robot = Kinematic(1)

    def seen_from(cell):
        pose = Pose(centre(robot.building.frame, cell), 1.0)
        points = [pose.then(Pose(it.at)).at for it in robot.sensors.detections(pose)]
        return {robot.building.frame.cell(it.real, it.imag) for it in points}

    assert seen_from((12, 16)) == {(12, 15), (12, 17)}  # Not the second door, behind the first.
    assert seen_from((12, 11)) == {(12, 15)}
    assert seen_from((18, 20)) == {(18, 21)}
    assert seen_from((17, 16)) == set()


def test_the_noise_is_as_large_as_was_asked():
    robot = Kinematic(1, missed_detections=0.2, false_detections=0.01)
    pose = Pose(centre(robot.building.frame, (11, 9)))
    assert not Kinematic(1).sensors.detections(pose)
    made_up = sum(len(robot.sensors.detections(pose)) for _ in range(500))
    assert 0.01 * 60 < made_up / 500 < 0.01 * 80  # 69 cells are in range.
    pose = Pose(centre(robot.building.frame, (6, 10)))
    keys = sum(any(it.at == 0 for it in robot.sensors.detections(pose)) for _ in range(500))
    assert 0.75 < keys / 500 < 0.85


def test_gazebo_fits_the_adapter_to_its_robot_unless_the_user_chose():
    values = for_graph({"world": "gazebo", "max_speed": "0.7"})
    assert (values["cell_size"], values["max_speed"], values["missed_detections"]) == (0.8, 0.7, 0)
    frame = make_world(WorldOptions(map=CLINIC, robot_radius=0.3)).floor.frame
    values = for_graph({"world": "gazebo", "map": str(CLINIC)})
    assert Frame(*(values[it] for it in ("cell_size", "grid_x", "grid_y", "grid_yaw"))) == frame


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"world": "gazebo", "slip": 0.1}, "no use for the option 'slip'"),
        ({"world": "gazebo", "cell_size": 0.4}, "needs doors of 0.6 m"),
        ({"world": "gazebo", "max_speed": 0}, "max_speed"),
        ({"world": "robot", "rooms": 4}, "no use for the parameter 'rooms'"),
        ({"lidar_noise": 0.1}, "no use for the parameter 'lidar_noise'"),
    ],
)
def test_a_parameter_that_cannot_work_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        for_graph(values)


@pytest.mark.parametrize(
    ("name", "value"),
    [("stamped", False), ("robot_radius", 0), ("max_acceleration", 9), ("sensor_timeout", 0.1)],
)
def test_gazebo_refuses_a_robot_that_it_cannot_build(name, value):
    GazeboSettings(**ROBOT).check()
    with pytest.raises(InputError, match=name):
        GazeboSettings(**{**ROBOT, name: value}).check()


def test_the_shipped_robot_file_chooses_the_adapter(rescue):
    file = share() / "config/robot.yaml"
    assert for_graph({}, file).items() >= {"mission": "rescue", "world": "robot"}.items()
    values = read_parameters(file)
    del values["world"]
    assert Pilot(RobotSettings(**values), rescue.vocabulary).gait.sight.reach == 3
