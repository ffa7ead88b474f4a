"""The pictures of a robot's search, in a localiser's frame that is turned against the belief's."""

import cmath
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import Header

from pbrms_ros import Agent
from pbrms_ros.geometry import Pose, wrap
from pbrms_ros.nodes.display import markers, search_markers
from pbrms_ros.report import make_report
from pbrms_ros.worlds.world import WorldOptions, make_world

TURNED = Pose(40 - 25j, 2.2)


@pytest.fixture(scope="module")
def midway():
    """The controller and its last reading, once someone has been helped."""
    agent = Agent.load(mission="search")
    world = make_world(WorldOptions(world="building", rooms=4))
    seen, outcome = world.reset(0)
    while True:
        reading = replace(seen.reading, located=TURNED.then(seen.reading.located))
        action = agent.step(replace(seen, reading=reading))
        if any(it.succeeded for it in agent.controller.belief.instances.all.values()):
            return agent.controller, reading
        assert not outcome.ended
        seen, outcome = world.step(action)


def places(message, group):
    return [complex(at.x, at.y) for it in message.markers if it.ns == group for at in it.points]


def test_the_robot_and_the_people_stand_where_the_localiser_and_the_report_say(midway):
    controller, reading = midway
    drawn = search_markers.things(controller, Header())
    assert abs(places(drawn, "robot")[0] - reading.located.at) < 0.3
    arrow = next(
        it for it in drawn.markers if (it.ns, it.type) == ("robot", it.ARROW)
    ).pose.orientation
    assert abs(wrap(2 * np.arctan2(arrow.z, arrow.w) - reading.located.yaw)) < 0.05
    assert abs(places(drawn, "home")[0] - TURNED.at) < 0.1
    people = make_report(controller).people
    assert places(drawn, "people") == pytest.approx([it.x + 1j * it.y for it in people], abs=0.1)
    words = " | ".join(it.text for it in drawn.markers)
    assert controller.state.key in words and "1 helped" in words


def test_the_stripes_cover_the_floor_and_end_at_the_walls_that_the_lidar_sees(midway):
    controller, reading = midway
    drawn = search_markers.ground(controller, Header())
    ends = {group: np.array(places(drawn, group)) for group in ("searched", "unsearched")}
    area_m2 = sum(np.abs(it[1::2] - it[::2]).sum() * 0.1 for it in ends.values())
    grid = controller.belief.grid
    assert area_m2 == pytest.approx((grid.tiles == grid.floor).sum() * 0.01)
    hits = reading.located.outward(reading.lidar.hits)
    gaps = np.abs(hits[:, None] - np.concatenate(list(ends.values()))).min(axis=1)
    assert np.median(gaps) < 0.25


def test_a_large_map_is_drawn_with_no_more_stripes(midway, monkeypatch):
    monkeypatch.setattr(search_markers, "MAX_STRIPES", 20)
    assert 0 < len(places(search_markers.ground(midway[0], Header()), "searched")) <= 40


def test_words_and_their_plates_are_upright_and_the_machines_are_beside_the_map(midway):
    controller, _ = midway
    plates = np.array(places(search_markers.things(controller, Header()), "labels"))
    assert [cmath.phase(it) for it in plates[1::2] - plates[::2]] == pytest.approx(
        [0] * (len(plates) // 2), abs=1e-6
    )
    drawn = markers.machines(controller, Header()).markers
    states = [it.points[0].x for it in drawn if it.type == it.SPHERE_LIST]
    floor = places(search_markers.ground(controller, Header()), "searched")
    assert np.ptp(states) < 1e-6 and states[0] < min(it.real for it in floor)
