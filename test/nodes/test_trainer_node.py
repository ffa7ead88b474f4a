import json
import signal

import pytest

pytest.importorskip("rclpy")

from graphs import NODES, values

from pbrms_ros.errors import InputError
from pbrms_ros.learning.job import plan
from pbrms_ros.learning.runs import open_run
from pbrms_ros.nodes.trainer import EVALUATIONS, PROGRESS
from pbrms_ros.policies.weights import WEIGHTS
from pbrms_ros.worlds.world import WorldOptions


def curriculum(folder, steps):
    stage = {"name": "Tiny", "worlds": [{"rooms": 2, "max_steps": 50}], "episodes": 1}
    stage |= {"steps": steps, "evaluate_every": 200, "stop_after": None}
    path = folder / "tiny.yaml"
    path.write_text(json.dumps({"dqn": {"learning_starts": 20}, "stages": [stage]}))
    return str(path)


def progress(graph):
    heard = graph.heard[PROGRESS.name]
    return {"state": heard[-1].status[0].message} | values(heard[-1].status[0]) if heard else {}


def test_services_steer_the_same_training_as_the_command(graph, tmp_path):
    file, out = curriculum(tmp_path, 2000), tmp_path / "node"
    graph.listen(PROGRESS, EVALUATIONS)
    graph.host("trainer", out=str(out), curriculum=file, paused=True)
    graph.until(lambda: progress(graph).get("state") == "stopped")
    assert progress(graph)["steps"] == "0"
    assert not graph.call("trainer/stop").success

    assert graph.call("trainer/start").success
    assert graph.call("trainer/start").message == "already training"
    assert graph.call("trainer/save").success
    assert graph.call("trainer/stop").message.startswith("saved")
    graph.until(lambda: progress(graph)["state"] == "stopped" and progress(graph)["steps"] != "0")
    assert graph.call("trainer/start").success
    graph.until(lambda: progress(graph)["state"] == "finished")
    graph.until(lambda: len(graph.heard[EVALUATIONS.name]) == 10)
    assert values(graph.heard[EVALUATIONS.name][-1].status[0])["steps"] == "2000"
    assert not graph.call("trainer/start").success

    with open_run(tmp_path / "plain", plan(WorldOptions(), None, file, 0), "test") as trainer:
        list(trainer.run())
    assert (out / WEIGHTS).read_bytes() == (tmp_path / "plain" / WEIGHTS).read_bytes()


def test_it_learns_from_each_step_of_a_live_graph(graph, tmp_path):
    file, out = curriculum(tmp_path, 1), tmp_path / "live"
    graph.listen(PROGRESS)
    graph.host("trainer", out=str(out), curriculum=file, source="graph")
    first = (out / WEIGHTS).read_bytes()
    acting = {"policy": "dqn", "policies": str(out), "epsilon": 0.5}
    graph.host(*NODES, **acting, rooms=2, max_steps=70, episodes=2, wait_for="trainer")
    graph.until(lambda: progress(graph).get("episodes") == "2")
    graph.until(lambda: progress(graph)["steps"] == "140")
    assert (out / WEIGHTS).read_bytes() != first
    assert sum(int(values(it)["updates"]) for it in graph.heard[PROGRESS.name][-1].status[1:])


def test_the_executable_saves_on_a_signal_and_resumes(graph, tmp_path):
    out = tmp_path / "run"
    graph.listen(EVALUATIONS)
    node = graph.spawn("trainer", out=str(out), curriculum=curriculum(tmp_path, 10**6))
    graph.until(lambda: graph.heard[EVALUATIONS.name])
    node.send_signal(signal.SIGINT)
    assert graph.exited(node) == 0
    assert "Traceback" not in node.output()
    with pytest.raises(InputError, match="already holds a run"):
        graph.host("trainer", out=str(out))
    with open_run(out, None, "test", resume=True) as trainer:
        assert trainer.learner.steps >= 200


def test_a_fault_ends_the_executable_with_one_message(graph, tmp_path):
    (tmp_path / "run" / f".{WEIGHTS}.partial").mkdir(parents=True)  # So that it cannot be written.
    node = graph.spawn("trainer", out=str(tmp_path / "run"), curriculum=curriculum(tmp_path, 400))
    assert graph.exited(node) == 2
    assert f"{WEIGHTS}: cannot write" in node.output()
    assert "Traceback" not in node.output()
