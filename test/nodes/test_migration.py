"""The messages of release 0.1.0, as they come out of its stored bag and journal."""

import math
from pathlib import Path

import pytest
from pbrms import msg
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState, PointCloud2

from pbrms_ros.nodes.recordings.bags import Bag
from pbrms_ros.nodes.recordings.migration import migrate
from pbrms_ros.nodes.runtime.journal import Entry, read_journal
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.checks import Malformed

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"


def recorded(topic):
    return {it.step: it for it in Bag(STORED / "bag").read(topic, lambda it: it)}


def old_values(**numbers):
    return serialize_message(JointState(name=list(numbers), position=list(numbers.values())))


def test_the_bag_and_the_journal_give_the_same_typed_observations():
    seen = recorded(topics.OBSERVATION)
    version, records = read_journal(STORED / "controller.journal")
    journalled = [migrate(it, msg.Observation) for kind, it in records if kind == Entry.OBSERVATION]
    assert version == 1 and journalled == list(seen.values())
    assert [it.final for it in journalled] == [False] * 6 + [True]
    actions = [it.action for it in recorded(topics.ACTION).values()]
    assert [it.last_action for it in journalled] == [msg.Observation.NONE, *actions[:-1]]
    first = seen[0]
    assert (first.header.frame_id, first.cell_size, first.heading) == ("map", 1, first.NONE)
    assert len(first.rows) == len(first.confidence) == 49
    assert (first.row, first.column) == (first.rows[24], first.columns[24])


def test_values_are_taken_by_name_and_get_their_types():
    data = old_values(step_budget=90, risk=0.25, aborted=1, step=7, episode=1_800_000_000_123)
    wanted = msg.Orders(episode=1_800_000_000_123, step=7, aborted=True, risk=0.25, step_budget=90)
    assert migrate(data, msg.Orders) == wanted


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (old_values(episode=1, step=2), msg.Action),
        (old_values(episode=1, step=2, action=0.5), msg.Action),
        (old_values(episode=1, step=2, action=math.nan), msg.Action),
        (old_values(episode=-1, step=2, action=0), msg.Action),
        (serialize_message(PointCloud2()), msg.Observation),
        (b"\0\1\0\0", msg.Observation),
    ],
    ids=["missing", "fraction", "nan", "negative", "empty", "cut"],
)
def test_what_that_release_could_not_have_sent_is_refused(data, kind):
    with pytest.raises(Malformed):
        migrate(data, kind)
