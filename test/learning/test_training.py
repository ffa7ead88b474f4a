import csv
import resource
import signal

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny import last_json, pbrms, spawn, tiny_job, wait_for, write_curriculum

from pbrms_ros.errors import InputError
from pbrms_ros.learning.evaluation import FIRST_EVALUATION_SEED, Course
from pbrms_ros.learning.job import plan_or_resume
from pbrms_ros.learning.run_folder import CHECKPOINT, CURVES, LOGS
from pbrms_ros.learning.runs import open_run
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.tensor_files import read_tensors
from pbrms_ros.policies.weights import WEIGHTS
from pbrms_ros.worlds.world import WorldOptions

LONGER = [{"steps": 1200, "evaluate_every": 200}, {"anneal": True, "epsilon": 0.9}]


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def finish(out, job=None, **flags):
    with open_run(out, job, "test", **flags) as trainer:
        list(trainer.run())
    return trainer


def assert_same_run(one, other):
    """Networks, optimisers, replay and the best weights, bit for bit."""
    np.testing.assert_equal(*(read_tensors(out / CHECKPOINT)[0] for out in (one, other)))
    assert (one / WEIGHTS).read_bytes() == (other / WEIGHTS).read_bytes()
    logs = [rows(out / LOGS / "evaluation.csv") for out in (one, other)]
    assert [row["steps"] for row in logs[0]] == [row["steps"] for row in logs[1]]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    finish(folder, tiny_job(folder, stages=LONGER))
    return folder


def test_success_rises_and_everything_is_written(tmp_path, rescue):
    stage = {"steps": 6000, "evaluate_every": 100, "episodes": 1}
    stages = [
        stage | {"steps": 1, "episodes": 10},
        stage | {"evaluate_every": 3000, "episodes": 10},
    ]
    dqn = {"learning_rate": 0.006, "target_update": 24, "update_every": 16, "buffer_size": 9000}
    file, out = write_curriculum(tmp_path, dqn, stages), tmp_path / "run"
    result = last_json(pbrms("train", "--out", out, "--curriculum", file, "--seed", 3, "--json"))

    success = [float(row["success"]) for row in rows(out / LOGS / "evaluation.csv")]
    assert success[0] <= 0.1
    assert result["success"] == max(success[1:]) >= 0.6
    assert "talk" in result["untrained"] and "collect_key" not in result["untrained"]
    assert DqnPolicy.load(out, rescue).manifest.seed == 3
    assert Image.open(out / CURVES).width > 400
    table = rows(out / LOGS / "primitives" / "collect_key.csv")
    events = EventAccumulator(str(out / LOGS / "primitives" / "collect_key")).Reload()
    assert events.Scalars("loss")[-1].value == pytest.approx(float(table[-1]["loss"]))
    assert [event.step for event in events.Scalars("updates")] == [int(r["steps"]) for r in table]


def test_the_best_weights_are_kept_and_a_passed_stage_stops_early(tmp_path, rescue):
    stage = {"steps": 10**6, "stop_after": 2, "pass_mark": 0.5, "episodes": 4}
    job = tiny_job(tmp_path, stages=[stage], dqn={"learning_rate": 1e-5, "weight_decay": 0})
    trainer = finish(tmp_path / "run", job, policies=rescue.policies)
    assert len(trainer.progress.reports) == 2
    policy = DqnPolicy.load(tmp_path / "run", rescue)
    course = Course(job.curriculum.stages[0], rescue, job.world)
    assert course.score(policy.act) == trainer.progress.best


def test_worse_weights_do_not_replace_the_best(tmp_path, rescue):
    job = tiny_job(tmp_path, stages=[{"episodes": 4}], dqn={"learning_rate": 1e-5})
    with open_run(tmp_path / "run", job, "test", policies=rescue.policies) as trainer:
        reports = filter(None, trainer.run())
        first = next(reports)
        kept = trainer.best
        trainer.learner.adopt({name: 0 * array for name, array in trainer.best.items()})
        assert all(later.score.success < first.score.success for later in reports)
    np.testing.assert_equal(read_tensors(tmp_path / "run" / WEIGHTS)[0], kept)


def test_training_and_evaluation_share_no_level(tmp_path, monkeypatch):
    play, seeds = Course.play, {True: set(), False: set()}

    def spy(self, turn, seed, act, learn=None):
        seeds[learn is not None].add(seed)
        return play(self, turn, seed, act, learn)

    monkeypatch.setattr(Course, "play", spy)
    finish(tmp_path / "run", tiny_job(tmp_path))
    assert 10**9 <= min(seeds[True]) < max(seeds[True]) < min(seeds[False]) == FIRST_EVALUATION_SEED


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_to_the_same_bits(tmp_path, unbroken, number):
    out = tmp_path / "run"
    process = spawn("train", "--out", out, "--curriculum", unbroken / "tiny.yaml")
    wait_for((out / WEIGHTS).exists, process)
    process.send_signal(number)
    _, said = process.communicate()
    assert "Traceback" not in said
    assert number == signal.SIGKILL or (process.returncode, "--resume" in said) == (130, True)
    assert not (out / CURVES).exists()
    pbrms("train", "--out", out, "--resume")
    assert_same_run(out, unbroken)


def test_a_failed_write_keeps_the_last_checkpoint(tmp_path, unbroken):
    out, limits = tmp_path / "run", resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_run(out, tiny_job(tmp_path, stages=LONGER), "test") as trainer:
        reports = filter(None, trainer.run())
        next(reports)
        before = (out / CHECKPOINT).read_bytes()
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
        try:
            with pytest.raises(InputError, match=f"{CHECKPOINT}: cannot write"):
                next(reports)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (out / CHECKPOINT).read_bytes() == before
    finish(out, resume=True)
    assert_same_run(out, unbroken)


def test_an_option_at_its_default_still_has_to_match_a_resumed_run():
    assert plan_or_resume(WorldOptions(), None, None, None, resume=True) is None
    assert plan_or_resume(WorldOptions(rooms=3), None, None, None, resume=True).world.rooms == 3


def test_a_run_is_never_overwritten_unasked(tmp_path):
    out, job, other = tmp_path / "run", tiny_job(tmp_path), tiny_job(tmp_path, seed=1)
    with open_run(out, job, "test"), pytest.raises(InputError, match="another training run"):
        finish(out, job, overwrite=True)
    finish(out, job, resume=True)
    (out / "notes.txt").write_text("mine")
    before = (out / WEIGHTS).read_bytes()
    for flags, message in [
        ({}, "--resume, replace it with --overwrite"),
        ({"resume": True}, "started with another seed"),
        ({"resume": True, "overwrite": True}, "choose one"),
        ({"overwrite": True, "device": "tpu"}, "no 'tpu'"),
    ]:
        with pytest.raises(InputError, match=message):
            finish(out, other, **flags)
        assert (out / WEIGHTS).read_bytes() == before
    for world, message in [
        ({"map": "absent.yaml"}, "absent.yaml: cannot read"),
        ({"world": "casualty", "people": 200}, "shows tile code 71"),
    ]:
        with pytest.raises(InputError, match=message):
            finish(out, tiny_job(tmp_path, stages=[{}, {"worlds": [world]}]), overwrite=True)
        assert (out / WEIGHTS).read_bytes() == before
    finish(out, other, overwrite=True)
    assert (out / WEIGHTS).read_bytes() != before
    assert (out / "notes.txt").read_text() == "mine"


def test_a_missing_or_damaged_checkpoint(tmp_path, unbroken):
    with pytest.raises(InputError, match="no run to resume"):
        finish(tmp_path / "misspelt", resume=True)
    assert not (tmp_path / "misspelt").exists()
    with pytest.raises(InputError, match=f"{CHECKPOINT}: no such file"):
        finish(tmp_path, resume=True)
    (tmp_path / CHECKPOINT).write_bytes((unbroken / CHECKPOINT).read_bytes()[:-1] + b"?")
    with pytest.raises(InputError, match=f"{CHECKPOINT}: corrupt"):
        finish(tmp_path, resume=True)
    (tmp_path / CHECKPOINT).write_bytes((unbroken / WEIGHTS).read_bytes())
    with pytest.raises(InputError, match="not a checkpoint"):
        finish(tmp_path, resume=True)
