import json

import pytest

from pbrms_ros.agent import Agent
from pbrms_ros.episodes import play
from pbrms_ros.machines.mission import Limits
from pbrms_ros.nodes.recordings.aftermath import from_journal
from pbrms_ros.nodes.runtime import durable
from pbrms_ros.nodes.runtime.durable import DurableController
from pbrms_ros.nodes.wire.conversions import to_observation
from pbrms_ros.worlds.world import WorldOptions, make_world


@pytest.fixture(scope="module")
def sights():
    seen, world = [], make_world(WorldOptions(max_steps=120))
    play(Agent.load(mission="rescue", policy="greedy"), world, 1, [lambda it, _: seen.append(it)])
    return seen


@pytest.fixture
def process(rescue, tmp_path):
    def start(path=tmp_path / "journal"):
        troubles = []
        made = DurableController(rescue, path, troubles.append)
        made.troubles = troubles
        made.recover(0)
        return made

    return start


def state(process):
    saved = json.loads(process.controller.save())["state"]
    saved["progress"]["walked"].sort()
    return saved


def feed(controller, sights):
    for seen in sights:
        controller.step(seen, to_observation(seen, False, 0))


@pytest.mark.parametrize("period", [7, 5000])
def test_each_new_process_takes_over_the_same_state(process, sights, monkeypatch, period):
    monkeypatch.setattr(durable, "SNAPSHOT_EVERY", period)
    first = process()
    feed(first, sights[:30])
    first.order(limits=Limits(risk=0.3))
    feed(first, sights[30:60])
    first.order(aborted=True)
    second = process()
    assert state(second) == state(first)
    assert second.orders.aborted and second.orders.risk == 0.3
    feed(second, sights[60:])
    assert state(process()) == state(second)
    assert not first.troubles + second.troubles


def test_a_record_that_was_cut_short_is_done_again(process, sights):
    first = process()
    feed(first, sights[:30])
    path = first.journal.path
    path.write_bytes(path.read_bytes()[:-9])
    second = process()
    assert second.context.step == 28
    feed(second, sights[29:30])
    assert state(process()) == state(first)


def test_zeros_that_a_power_cut_left_at_the_end_are_dropped(process, sights):
    first = process()
    feed(first, sights[:30])
    first.journal.path.write_bytes(first.journal.path.read_bytes() + bytes(4096))
    assert state(process()) == state(first)


def test_a_controller_that_joined_late_says_so_in_its_report(process, sights):
    late = process()
    feed(late, sights[30:40])
    assert "knowing nothing of 30 steps" in str(from_journal(late.journal.path, None).report())


def test_the_journal_of_another_episode_is_not_used(process, sights, rescue):
    first = process()
    feed(first, sights[:30])
    second = DurableController(rescue, first.journal.path, pytest.fail)
    second.recover(1)
    assert second.context is None


def test_a_damaged_journal_is_named_and_left_out(process, sights):
    first = process()
    feed(first, sights[:30])
    path = first.journal.path
    # The length of each observation's frame_id.
    path.write_bytes(path.read_bytes().replace(b"\4\0\0\0map", b"\4\0\0\7map"))
    second = process()
    assert str(path) in second.troubles[0]
    assert second.context is None and second.controller.episode is None


def test_the_episode_goes_on_without_a_journal(process, sights, tmp_path):
    (tmp_path / "file").touch()
    controller = process(tmp_path / "file" / "journal")
    feed(controller, sights)
    assert controller.context.step == sights[-1].step
    assert len(controller.troubles) == 1
