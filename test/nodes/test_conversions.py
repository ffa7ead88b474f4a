import math
from dataclasses import fields, replace

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from hypothesis import given
from hypothesis import strategies as st
from pbrms import msg
from rclpy.serialization import deserialize_message, serialize_message
from scenes import sight
from std_msgs.msg import Header

from pbrms_ros.control.controller import Controller
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Frame, Observation, Outcome
from pbrms_ros.nodes.wire import conversions as wire
from pbrms_ros.nodes.wire.conversions import Action, Codec, Malformed
from pbrms_ros.nodes.wire.turns import Turn, judge
from pbrms_ros.surface.surface import Surface

ROOM = "#####  #k.P#  #.@.#  ##D##"
EPISODE = 1_800_000_000_123


def sent(message):
    """As rclpy gives it to another node."""
    return deserialize_message(serialize_message(message), type(message))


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
    received, was_final = wire.from_observation(sent(wire.to_observation(seen, final, 0)))
    assert same(seen, received)
    assert was_final == final


def test_an_observation_of_nothing_arrives():
    seen = Observation(0, 0, (1, 2), None, np.empty((0, 4), np.int32), np.empty(0, np.float32))
    assert same(seen, wire.from_observation(sent(wire.to_observation(seen, False, 0)))[0])


def test_an_observation_reads_plainly():
    message = sent(wire.to_observation(sight(ROOM, ids={"k": 3}), False, 5_000_000_006, "floor"))
    assert message.header == Header(stamp=Time(sec=5, nanosec=6), frame_id="floor")
    assert (message.row, message.column, message.heading) == (2, 2, message.NONE)
    assert (1, 1, 60, 3) in zip(
        message.rows, message.columns, message.tiles, message.ids, strict=True
    )


def test_a_world_need_set_only_the_fields_that_it_has():
    message = msg.Observation(episode=1, rows=[0], columns=[1], tiles=[2], ids=[-1], confidence=[1])
    seen, _ = wire.from_observation(sent(message))
    assert (seen.heading, seen.last_action, seen.frame) == (None, None, Frame())
    assert seen.cells.tolist() == [[0, 1, 2, -1]]


def test_context_and_policy_input_arrive_unchanged(rescue):
    codec, controller, surface = Codec(rescue), Controller(rescue), Surface(rescue)
    for step, room in enumerate([ROOM, ROOM.replace(".@", "@."), ROOM.replace(".@", "@.")]):
        context = controller.step(replace(sight(room, step, {"k": 1}), episode=EPISODE))
        assert same(context, codec.from_context(sent(codec.to_context(context, 0))))
        made = surface.step(context)
        assert same(made, codec.from_policy_input(sent(codec.to_policy_input(made, 0))))
    assert made.reward != 0


@pytest.mark.parametrize(
    "record",
    [
        Action(np.int64(3)),
        Frame(1, 2, 3, 0.5),
        Outcome(-1, np.True_, False, True, 2, 3),
        wire.Heartbeat(paused=True, finished=False),
        wire.Orders(aborted=True, risk=0.1, step_budget=7),
        wire.Resync(),
        wire.Start(seed=2**31),
        wire.Verdict(0.5, rescued=1, step_limit=9),
    ],
    ids=lambda record: type(record).__name__,
)
def test_a_record_of_numbers_arrives_unchanged_whatever_their_types(record):
    turn = Turn(EPISODE, 5)
    message = sent(wire.to_values(turn, record, 0))
    assert wire.from_values(message, type(record)) == (turn, record)
    names = {"header", *Turn._fields, *(field.name for field in fields(record))}
    assert message.get_fields_and_field_types().keys() == names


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
    message = Codec(rescue).to_context(Controller(rescue).step(sight(ROOM)), 0)
    with pytest.raises(Malformed, match="another mission"):
        Codec(load_mission("casualty")).from_context(message)


@pytest.mark.parametrize("change", [{"episode": 2**60}, {"step": 2**31}, {"reward": math.nan}])
def test_a_malformed_outcome_is_refused(change):
    with pytest.raises(Malformed):
        wire.from_values(msg.Outcome(**change), Outcome)


@pytest.mark.parametrize(
    "change",
    [
        {"heading": 4},
        {"cells": np.int32([[-(2**31), 0, 1, 1]] * 20)},
        {"confidence": np.float32([1])},
        {"position": (2**30, 0)},
        {"position": (5000, 0)},
        {"frame": Frame(0.0)},
        {"confidence": np.float32([math.nan] * 20)},
    ],
)
def test_a_malformed_observation_is_refused(change):
    with pytest.raises(Malformed):
        wire.from_observation(wire.to_observation(replace(sight(ROOM), **change), False, 0))


def test_arrays_of_the_wrong_length_and_unknown_names_are_refused(rescue):
    codec = Codec(rescue)
    context = Controller(rescue).step(sight(ROOM))
    given = Surface(rescue).step(context)
    for message, field, value, read in (
        (wire.to_observation(sight(ROOM), False, 0), "ids", [1], wire.from_observation),
        (codec.to_context(context, 0), "costs", [], codec.from_context),
        (codec.to_context(context, 0), "state", "none", codec.from_context),
        (codec.to_policy_input(given, 0), "bootstrap", [0.0], codec.from_policy_input),
        (codec.to_policy_input(given, 0), "primitive", "none", codec.from_policy_input),
    ):
        setattr(message, field, value)
        with pytest.raises(Malformed):
            read(sent(message))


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
