import shutil

import pytest
from graphs import NODES, STAGES, alone, values
from lifecycle_msgs.srv import GetState
from rcl_interfaces.srv import DescribeParameters

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.graph_values import for_graph
from pbrms_ros.nodes.runtime.health import ERROR
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Action, from_values
from pbrms_ros.storage import share


def test_pause_step_resume_and_reset(graph):
    graph.follow()
    graph.host(*NODES, max_steps=60, step_rate=50)
    graph.reach(3)
    assert not graph.call("world/step").success
    assert graph.call("world/pause").success
    graph.idle(0.3)
    held = graph.latest()[0].step
    for _ in range(3):
        assert graph.call("world/step").success
    graph.reach(held + 3)
    graph.idle(0.3)
    assert graph.latest()[0].step == held + 3
    assert graph.call("world/reset").success
    graph.until(lambda: graph.latest()[0].step == 0)
    assert graph.call("world/resume").success
    assert graph.episodes() == [alone(0, max_steps=60)]
    graph.says("world", "finished")
    assert graph.call("world/reset").success
    assert graph.episodes(2) == [alone(0, max_steps=60)] * 2


def test_abort_leads_to_the_exit(graph):
    graph.follow()
    graph.listen(topics.REPORT, topics.STATUS)
    graph.host(*NODES, rooms=2, lock=0.0, step_rate=200)
    controller = graph.hosted["controller"].controller
    exit_code = controller.mission.vocabulary.tiles["exit"].code
    graph.until(lambda: controller.belief.grid.counts[exit_code])
    assert graph.call("controller/abort").success
    assert len(graph.episodes()[0]) < len(alone(0, rooms=2, lock=0.0))
    assert graph.until(lambda: graph.latest()[1].terminated)
    assert graph.reported("").headline.startswith("aborted")
    status = graph.heard["status"][-1]
    assert (status.task, status.aborted) == ("explore.RETREAT", True)


def test_risk_and_step_rate_change_while_it_runs(graph):
    graph.follow()
    graph.host(*NODES, step_rate=0.001)
    graph.idle(1)
    assert graph.reach(0).step <= 1
    assert graph.set("controller", risk=50).successful
    assert graph.hosted["controller"].controller.limits.risk == 50.0
    assert "greater than 0" in graph.set("controller", risk=0.0).reason
    assert "unconfigured" in graph.set("world", rooms=5).reason
    assert graph.set("world", step_rate=0).successful
    assert len(graph.episodes()[0]) < len(alone(0))


def test_an_inactive_graph_commands_nothing(graph):
    graph.follow()
    graph.listen(topics.ACTION)
    graph.host(*NODES, autostart=False, max_steps=40, step_rate=50)
    assert not graph.transit("world", "activate")
    assert not graph.call("world/resume").success
    assert graph.set("world", seed=3).successful and graph.set("world", rooms=2).successful
    assert all(graph.transit(name, "configure") for name in NODES)
    assert all(graph.transit(name, "activate") for name in NODES[:3])
    graph.says("world", "waiting for the agent")
    assert not graph.heard["action"]
    assert graph.transit("policy", "activate")
    for step, name in enumerate(NODES, 1):
        graph.reach(5 * step)
        assert graph.transit(name, "deactivate")
        graph.idle(0.2)
        commands = len(graph.heard["action"])
        graph.idle(0.3)
        assert len(graph.heard["action"]) == commands
        if name != "world":
            assert graph.transit(name, "cleanup") and graph.transit(name, "configure")
        assert graph.transit(name, "activate")
    assert graph.episodes() == [alone(3, rooms=2, max_steps=40)]


def test_a_failed_configuration_says_why(graph):
    graph.host("controller", autostart=False, mission="rescu")
    assert not graph.transit("controller", "configure")
    assert graph.says("controller", "did you mean 'rescue'").level == ERROR
    assert graph.set("controller", mission="rescue").successful
    assert graph.transit("controller", "configure")


@pytest.mark.parametrize("hook", ["deactivate", "cleanup"])
def test_a_node_that_fails_to_stop_is_unconfigured_and_can_start_again(graph, hook):
    graph.host("policy")

    def fail():
        raise OSError("stuck")

    setattr(graph.hosted["policy"], hook, fail)
    assert graph.transit("policy", "deactivate") == (hook == "cleanup")
    assert not graph.transit("policy", "cleanup")
    assert graph.call("policy/get_state", GetState).current_state.label == "unconfigured"
    assert graph.says("policy", "stuck").level == ERROR
    delattr(graph.hosted["policy"], hook)
    assert graph.transit("policy", "configure") and graph.transit("policy", "activate")


def test_every_parameter_has_a_description_and_a_range(graph):
    graph.host(*NODES, paused=True)
    for name, node in graph.hosted.items():
        fields = type(node.settings).model_fields
        answer = graph.call(f"{name}/describe_parameters", DescribeParameters, names=list(fields))
        assert len(answer.descriptors) == len(fields)
        for field, it in zip(fields.values(), answer.descriptors, strict=True):
            assert it.description
            if field.annotation in (int, float, int | None, float | None):
                assert it.integer_range or it.floating_point_range


def test_diagnostics_give_rate_and_latency(graph):
    graph.host(*NODES, episodes=0, step_rate=100)
    for name in NODES:
        graph.until(lambda name=name: (it := graph.health(name)) and values(it)["rate_hz"] != "0.0")
        assert float(values(graph.health(name))["latency_ms"]) > 0


def test_new_weights_are_taken_up_between_episodes_unless_bad(graph, tmp_path):
    folder, world = tmp_path / "weights", {"max_steps": 150}
    shutil.copytree(share() / "weights" / "rescue", folder)
    weights = folder / "weights.safetensors"
    good, dqn = weights.read_bytes(), alone(0, "dqn", **world)
    assert dqn != alone(0, **world)
    graph.follow()
    graph.host(*NODES, policies=str(folder), step_rate=300, **world)
    graph.reach(5)
    assert graph.set("policy", policy="dqn").successful
    assert graph.episodes() == [alone(0, **world)]
    graph.call("world/reset")
    assert graph.episodes(2)[1] == dqn
    weights.write_bytes(good[:1000])
    graph.call("world/reset")
    assert graph.episodes(3)[2] == dqn
    graph.says("policy", "keeping the old weights")
    old = graph.hosted["policy"].policy
    weights.write_bytes(good)
    graph.call("world/reset")
    graph.until(lambda: graph.hosted["policy"].policy is not old)


def test_epsilon_explores(graph):
    graph.listen(topics.ACTION, topics.OUTCOME)
    graph.host(*NODES, epsilon=1.0)
    graph.reach(30)
    taken = dict(from_values(message, Action) for message in graph.heard["action"])
    assert [it.action for it in taken.values()][:25] != [action for _, action in alone(0)[1:26]]


@pytest.mark.parametrize(
    ("node", "given", "words"),
    [
        ("world", {"rooms": 1}, "parameter rooms: should be greater than or equal to 2"),
        ("world", {"window": 4}, "parameter window: should be odd"),
        ("world", {"romos": 4}, "did you mean 'rooms'"),
        ("controller", {"risk": "high"}, "parameter risk"),
        ("policy", {"policy": "dqn", "policies": "nowhere"}, "nowhere"),
    ],
)
def test_a_bad_parameter_is_named(graph, node, given, words):
    with pytest.raises(InputError, match=words):
        graph.host(node, **given)


def test_a_bad_parameter_ends_the_process_without_a_traceback(graph):
    world = graph.spawn("world", rooms=1)
    assert graph.exited(world) == 2
    assert world.output().count("\n") == 1 and "rooms" in world.output()


def test_a_renamed_node_reads_the_parameter_file(graph, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("/**:\n  ros__parameters: {step_rate: 500, max_steps: 9, slip: 3e-5}\n")
    graph.host(*STAGES)
    names = ["-r", "__node:=sim", "-r", f"__ns:={graph.namespace}"]
    world = graph.run([share() / "scripts" / "world", "--ros-args", *names, "--params-file", file])
    assert graph.exited(world) == 0
    assert "in 9 steps" in world.output()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("/**:\n  ros__parameters:\n    rooms: 1", "3: .*rooms: should be greater"),
        ("/**:\n  ros__parameters:\n    romos: 3", "3: .*did you mean 'rooms'"),
        ("rooms: 3", "1: rooms: parameters belong under"),
    ],
)
def test_a_bad_parameter_file_is_named_with_its_line(tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=f"bad.yaml:{words}"):
        for_graph({}, tmp_path / "bad.yaml")


def test_launch_arguments_get_their_types_and_imply_the_mission():
    given = for_graph({"world": "casualty", "step_rate": "50", "step_budget": "300"})
    assert given["mission"] == "casualty" and given["max_steps"] == 300
    assert isinstance(given["step_rate"], float)
