"""The report so far is always to be had, and so is what a recorder had written."""

import json
import resource
import signal
from pathlib import Path

import pytest
from graphs import NODES, STAGES
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.errors import InputError
from pbrms_ros.nodes.wire import topics

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
STORED_HEADLINE = "Mission report: 6 steps: 1 found, 1 helped, 1 still locked"


def pbrms(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def report_from(*source):
    return json.loads(pbrms("report", *source, "--json").stdout)


def test_a_dead_world_leaves_the_report_on_the_topic_in_the_log_and_in_the_journal(graph, capfd):
    graph.listen(topics.OUTCOME, topics.REPORT)
    graph.host(*STAGES)
    world = graph.spawn("world", rooms=2, seed=1, step_rate=50)
    graph.reach(10)
    assert graph.reported("under way").headline.startswith("under way, ")
    world.kill()
    graph.exited(world)
    graph.heard["report"].clear()
    told = graph.reported("the world is silent")
    assert f"Mission report: the world is silent, {told.step} steps" in capfd.readouterr().err
    found = report_from()
    assert found["unfinished"] == "cut off" and found["helped"] >= 1
    assert (found["steps"], found["helped"], found["risk"]) == (told.step, told.helped, told.risk)
    assert [
        (it["name"], it["place"]["x"], it["place"]["y"], it["helped_step"] or -1)
        for it in found["people"]
    ] == [(it.name, it.position.x, it.position.y, it.helped_step) for it in told.people]
    assert [it["tile"] for it in found["locked"]] == [it.tile for it in told.locked]

    graph.host("world", max_steps=3)
    graph.reported("")
    assert report_from(*graph.folder.rglob("*.journal.previous")) == found


def test_a_reset_and_a_stop_each_log_the_report_so_far(graph, capfd):
    graph.listen(topics.OUTCOME, topics.REPORT)
    graph.host(*NODES, step_rate=50)
    first = graph.reach(5)
    assert graph.call("world/reset").success
    graph.until(lambda: graph.latest()[0].episode != first.episode and graph.latest()[0].step)
    graph.hosted["controller"].stop()
    log = capfd.readouterr().err
    assert "Mission report: the world started again, " in log
    assert "Mission report: interrupted, " in log


def test_ctrl_c_leaves_the_report_of_bringup_in_its_files(graph):
    graph.listen(topics.OUTCOME)
    files = ["--report", graph.folder / "a.json", "--picture", graph.folder / "a.png"]
    options = ["--policy", "greedy", "--rate", "20", "--namespace", graph.namespace]
    process = graph.run(["pbrms", "bringup", *options, *files])
    graph.reach(5)
    process.send_signal(signal.SIGINT)
    assert graph.exited(process) == 0
    report = json.loads((graph.folder / "a.json").read_bytes())
    assert report["unfinished"] == "interrupted" and report["steps"] >= 4
    assert f"Mission report: interrupted, {report['steps']} steps" in process.output()
    assert (graph.folder / "a.png").read_bytes()[1:4] == b"PNG"


def test_a_killed_recorder_loses_less_than_a_second(graph):
    bag = graph.folder / "bag"
    graph.listen(topics.OUTCOME)
    graph.host(*NODES, wait_for="recorder", step_rate=50)
    recorder = graph.spawn("recorder", bag=str(bag))
    graph.reach(10)
    assert graph.call("world/pause").success
    graph.idle(1)
    recorder.kill()
    graph.exited(recorder)
    step = graph.latest()[0].step
    result = pbrms("replay", bag)
    assert f"The same action at all {step + 1} steps" in result.stdout
    assert result.stderr.endswith(f"cut off after step {step} of episode 0\n")
    assert report_from(bag) == report_from()


def test_a_recorder_that_cannot_write_on_says_so_and_its_bag_replays(graph):
    bag = graph.folder / "bag"
    graph.host(*NODES, wait_for="recorder", step_rate=100)
    recorder = graph.spawn("recorder", bag=str(bag))
    graph.says("recorder", "recording to")
    limit = next(bag.glob("*.mcap")).stat().st_size + 300_000
    resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (limit, limit))
    graph.says("recorder", "stopped recording")
    recorder.terminate()
    assert graph.exited(recorder) == 2 and "Traceback" not in recorder.output()
    result = pbrms("replay", bag)
    assert result.exit_code == 0 and "cut off after step" in result.stderr


def test_a_cut_bag_of_the_first_release_goes_as_far_as_it_was_written(tmp_path):
    whole = (STORED / "bag" / "bag.mcap").read_bytes()
    reached = []
    for length in range(100, len(whole), 4999):
        (tmp_path / "bag.mcap").write_bytes(whole[:length])
        try:
            reached.append(report_from(tmp_path, "--mission", "rescue")["steps"])
        except InputError as error:
            assert "no episode is recorded" in str(error) and not reached
    assert reached == sorted(reached) and len(set(reached)) > 3 and reached[-1] == 6
    result = pbrms("replay", tmp_path, "--policy", "greedy")
    assert "all 7 steps" in result.stdout and "cut off after step 6" in result.stderr


@pytest.mark.parametrize("name", ["bag", "controller.journal"])
def test_the_first_releases_bag_and_journal_give_their_report(name, tmp_path):
    assert STORED_HEADLINE in pbrms("report", STORED / name, "--picture", tmp_path / "a.svg").stdout
    assert "rescue 0" in (tmp_path / "a.svg").read_text()
