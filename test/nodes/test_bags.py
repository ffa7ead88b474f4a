import json

import pytest
from graphs import NODES, alone
from rosbags.highlevel import AnyReader
from typer.testing import CliRunner

from pbrms_ros import interfaces
from pbrms_ros.cli.main import app
from pbrms_ros.errors import InputError
from pbrms_ros.nodes.wire import topics


def record(graph, during=lambda: None, **parameters):
    bag = graph.folder / "my bag"
    graph.listen(topics.OUTCOME)
    graph.host(*NODES, wait_for="recorder", **parameters)
    graph.host("recorder", bag=str(bag))
    during()
    graph.says("world", "finished")
    graph.idle(0.3)
    graph.hosted["recorder"].stop()
    return bag


def replay(bag, *options):
    result = CliRunner().invoke(
        app, ["replay", str(bag), "--json", *options], catch_exceptions=False
    )
    return result.exit_code, json.loads(result.stdout)


def test_a_bag_replays_and_shows_where_another_agent_differs(graph):
    world = {"max_steps": 150}
    bag = record(graph, episodes=2, **world)
    with AnyReader([bag]) as reader:
        kinds = {it.topic.rpartition("/")[2]: it.msgtype for it in reader.connections}
        pictured = next(it for it in reader.connections if it.topic.endswith("belief_map"))
        assert pictured.ext.offered_qos_profiles[0].durability.name == "TRANSIENT_LOCAL"
        assert all(
            reader.deserialize(data, it.msgtype).header
            for it, _, data in reader.messages()
            if "Marker" not in it.msgtype
        )
        noted = next(it for it in reader.connections if it.topic.endswith("/observation"))
    described = interfaces.found_prefix() / "share/pbrms/msg/Observation.json"
    assert noted.digest == json.loads(described.read_bytes())["type_hashes"][0]["hash_string"]
    assert kinds["belief_map"] == "nav_msgs/msg/OccupancyGrid"
    same = {"same": True, "episodes": 2, "steps": 302, "skipped": 0, "difference": None}
    assert replay(bag) == replay(next(bag.glob("*.mcap")), "--policy", "greedy") == (0, same)

    pairs = zip(alone(0, **world), alone(0, "dqn", **world), strict=True)
    step = next(step for step, (one, other) in enumerate(pairs) if one != other) - 1
    status, result = replay(bag, "--policy", "dqn")
    assert (status, result["difference"]["episode"], result["difference"]["step"]) == (1, 0, step)

    with pytest.raises(InputError, match="never overwritten"):
        graph.host("recorder", bag=str(bag))


def test_the_world_is_held_until_the_recorder_has_heard_every_stage(graph):
    graph.host("world", "controller", "surface", wait_for="recorder", max_steps=5)
    graph.host("recorder", bag=str(graph.folder / "bag"))
    graph.says("recorder", "waiting for action")
    assert not graph.hosted["recorder"].count_subscribers(topics.OUTCOME.name)
    graph.host("policy")
    graph.says("world", "finished")


def test_a_replay_obeys_what_the_operator_did(graph):
    def steer():
        graph.reach(20)
        graph.set("controller", risk=0.5)
        graph.reach(60)
        graph.call("controller/abort")

    bag = record(graph, steer, rooms=2, lock=0.0, step_rate=200)
    status, result = replay(bag)
    assert status == 0 and result["steps"] < len(alone(0, rooms=2, lock=0.0))


def test_what_is_no_bag_is_refused(tmp_path):
    (tmp_path / "empty.mcap").touch()
    for path in (tmp_path / "missing", tmp_path, tmp_path / "empty.mcap"):
        with pytest.raises(InputError, match="not a readable bag"):
            replay(path)
