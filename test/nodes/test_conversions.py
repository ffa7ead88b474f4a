import math
from dataclasses import fields, replace

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from scenes import sight
from sensor_msgs.msg import JointState, PointCloud2
from std_msgs.msg import Header

from pbrms_ros.control.controller import Controller
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Frame, Observation, Outcome
from pbrms_ros.nodes.wire import conversions as wire
from pbrms_ros.nodes.wire.conversions import Action, Codec, Malformed
from pbrms_ros.nodes.wire.serialised import ValuesLayout
from pbrms_ros.nodes.wire.turns import Turn, judge
from pbrms_ros.surface.surface import Surface

ROOM = "#####  #k.P#  #.@.#  ##D##"
EPISODE = 1_800_000_000_123


def sent(cloud):
    """As rclpy gives it to another node."""
    return deserialize_message(cloud, PointCloud2)


def same(one, other):
    return all(np.array_equal(getattr(one, f.name), getattr(other, f.name)) for f in fields(one))


@given(
    corner=st.tuples(st.integers(-(10**6), 10**6), st.integers(-(10**6), 10**6)),
    heading=st.none() | st.integers(0, 3),
    action=st.none() | st.integers(0, 20),
    frame=st.builds(Frame, st.floats(0.01, 9), *[st.floats(-99, 99)] * 3),
    final=st.booleans(),
)
def test_an_observation_arrives_unchanged(corner, heading, action, frame, final):
    seen = sight(ROOM, 7, {"k": 3}, corner, 0.7)
    seen = replace(seen, episode=EPISODE, heading=heading, last_action=action, frame=frame)
    ours = wire.to_observation(seen, final, 0)
    renamed = sent(ours)
    renamed.header.frame_id = "elsewhere"
    for cloud in (ours, sent(ours), serialize_message(renamed)):
        received, was_final = wire.from_observation(cloud)
        assert same(seen, received)
        assert was_final == final


def test_an_observation_of_nothing_arrives():
    seen = Observation(0, 0, (1, 2), None, np.empty((0, 4), np.int32), np.empty(0, np.float32))
    assert same(seen, wire.from_observation(sent(wire.to_observation(seen, False, 0)))[0])


def test_another_node_can_read_a_cloud_by_its_field_names():
    seen = replace(sight(ROOM), frame=Frame(0.5, 10, 20))
    header = Header(stamp=Time(sec=5, nanosec=6), frame_id="map")
    cloud = sent(wire.to_observation(seen, False, 5_000_000_006))
    assert (cloud.header, cloud.height, cloud.width, cloud.is_dense) == (header, 1, 21, True)
    assert cloud.row_step == cloud.point_step * cloud.width == len(cloud.data)
    kinds = {5: "<i4", 7: "<f4", 8: "<f8"}
    layout = {field.name: (kinds[field.datatype], field.offset) for field in cloud.fields}
    points = np.frombuffer(cloud.data, np.dtype(layout))
    assert points[["x", "y"]][0].item() == (11, 19)
    assert points[points["tile"] == 60][["x", "y"]].item() == (10.5, 19.5)


def test_context_and_policy_input_arrive_unchanged(rescue):
    codec, controller, surface = Codec(rescue), Controller(rescue), Surface(rescue)
    for step, room in enumerate([ROOM, ROOM.replace(".@", "@."), ROOM.replace(".@", "@.")]):
        context = controller.step(replace(sight(room, step, {"k": 1}), episode=EPISODE))
        assert same(context, codec.from_context(sent(codec.to_context(context, 0))))
        made = surface.step(context)
        assert same(made, codec.from_policy_input(sent(codec.to_policy_input(made, 0))))
    assert made.reward != 0


def test_an_outcome_arrives_unchanged():
    turn, outcome = Turn(EPISODE, 5), Outcome(-0.1, True, False, True, 2, 3)
    ours = wire.to_values(turn, outcome, 0)
    reordered = deserialize_message(ours, JointState)
    reordered.name.reverse()
    reordered.position.reverse()
    for message in (ours, reordered, serialize_message(reordered)):
        assert wire.from_values(message, Outcome) == (turn, outcome)


@given(st.lists(st.tuples(st.text("abc", min_size=1), st.floats(allow_nan=False)), min_size=1))
def test_rclpy_reads_our_values_whatever_the_padding(pairs):
    names, numbers = map(list, zip(*pairs, strict=True))
    message = deserialize_message(ValuesLayout(names).pack(numbers, 10**9 + 2), JointState)
    header = Header(stamp=Time(sec=1, nanosec=2), frame_id="map")
    assert message == JointState(header=header, name=names, position=numbers)


@pytest.mark.parametrize("row", [(0, 0, 256, 1), (0, 0, 1, -1), (-(2**31), 0, 1, 1)])
def test_a_malformed_context_is_refused(rescue, row):
    context = replace(Controller(rescue).step(sight(ROOM)), changes=np.int32([row]))
    with pytest.raises(Malformed):
        Codec(rescue).from_context(Codec(rescue).to_context(context, 0))


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_a_malformed_policy_input_is_refused(rescue, value):
    made = Surface(rescue).step(Controller(rescue).step(sight(ROOM)))
    made.crop[1, 2, 3] = value
    with pytest.raises(Malformed, match="not finite"):
        Codec(rescue).from_policy_input(Codec(rescue).to_policy_input(made, 0))


def test_a_context_of_another_mission_is_refused(rescue):
    cloud = Codec(rescue).to_context(Controller(rescue).step(sight(ROOM)), 0)
    with pytest.raises(Malformed, match="another mission"):
        Codec(load_mission("casualty")).from_context(cloud)


@pytest.mark.parametrize(
    "numbers",
    [[], [1, 2], [1, 2, 0.5], [1, 2, math.nan], [1, 2, math.inf], [-1, 2, 0], [1, 2.5, 0]],
)
def test_a_malformed_action_is_refused(numbers):
    message = JointState(name=["episode", "step", "action"], position=numbers)
    for form in (message, serialize_message(message)):
        with pytest.raises(Malformed):
            wire.from_values(form, Action)


@pytest.mark.parametrize(
    "change",
    [
        {"heading": 4},
        {"step": -1},
        {"position": (2**30, 0)},
        {"position": (5000, 0)},
        {"frame": Frame(0.0)},
        {"confidence": np.float32([math.nan] * 20)},
    ],
)
def test_a_malformed_observation_is_refused(change):
    with pytest.raises(Malformed):
        wire.from_observation(wire.to_observation(replace(sight(ROOM), **change), False, 0))


def test_a_foreign_or_cut_cloud_is_refused():
    whole = wire.to_observation(sight(ROOM), False, 0)
    for cloud in (PointCloud2(), *(whole[:end] for end in range(5, len(whole) - 1, 37))):
        with pytest.raises(Malformed):
            wire.from_observation(cloud)


@pytest.mark.parametrize(
    ("turn", "last", "world", "verdict"),
    [
        ((5, 0), None, None, "next"),
        ((5, 4), (5, 3), None, "next"),
        ((6, 0), (5, 3), (5, 3), "next"),
        ((5, 3), (5, 3), (5, 3), "repeated"),
        ((5, 2), (5, 3), (5, 2), "stale"),
        ((4, 0), (5, 3), (5, 3), "stale"),
        ((5, 9), (5, 3), (5, 3), "early"),
        ((5, 9), None, None, "early"),
        ((4, 0), None, (5, 3), "early"),
        ((5, 9), None, (5, 9), "rejoin"),
        ((2, 0), (5, 3), (2, 0), "rejoin"),  # A restarted world whose clock was set back.
    ],
)
def test_turns(turn, last, world, verdict):
    assert judge(Turn(*turn), last and Turn(*last), world and Turn(*world)) == verdict
