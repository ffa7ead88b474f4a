import json
import socket
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from scipy.stats import mannwhitneyu
from tiny import last_json, pbrms, spawn, tiny_job, wait_for, write_curriculum

from pbrms_ros.cli.sweep import EXPERIMENTS
from pbrms_ros.errors import InputError
from pbrms_ros.learning.experiments.tables import table
from pbrms_ros.learning.experiments.trials import (
    RESULT,
    Result,
    Trial,
    finished,
    keep,
    plan_trials,
    run_trial,
)
from pbrms_ros.learning.experiments.variants import NAMES, least_steps
from pbrms_ros.policies.weights import WEIGHTS
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.world import WorldOptions

SHORT = WorldOptions(max_steps=30)


def trial_of(variant, curriculum=None, scale=1.0):
    return plan_trials(SHORT, None, curriculum, [variant], [2], 1, 2, scale)[0]


@pytest.mark.parametrize("variant", NAMES)
def test_every_variant_runs(tmp_path, monkeypatch, variant):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    if variant == "recurrent-ppo":
        pytest.importorskip("sb3_contrib")
    file = write_curriculum(tmp_path, stages=[{"steps": 70}])
    trial = trial_of(variant, file, 1e-5 if variant == "paper" else 1)
    result, files = run_trial(trial, tmp_path, "test")
    assert result.test["episodes"] == 2
    assert (result.steps > 0) == (variant != "greedy")
    assert (WEIGHTS in files) == (variant not in ("greedy", "recurrent-ppo"))
    assert not list(tmp_path.glob("SB3-*"))


@pytest.mark.parametrize("variant", ["default", "recurrent-ppo"])
def test_a_time_limit_stops_a_trial_and_a_longer_one_goes_on(tmp_path, monkeypatch, variant):
    pytest.importorskip("sb3_contrib")
    monkeypatch.setattr("pbrms_ros.learning.experiments.recurrent_ppo.ROUND_STEPS", 512)
    file = write_curriculum(tmp_path, stages=[{"steps": 10**6}])
    short = override(trial_of(variant, file), minutes=1e-6)
    first = run_trial(short, tmp_path, "test")
    keep(first, tmp_path)
    assert finished(short, tmp_path).steps == first.result.steps <= 512
    longer = override(short, minutes=(first.result.cpu_seconds + 1e-3) / 60)
    assert finished(longer, tmp_path) is None
    assert first.result.steps < run_trial(longer, tmp_path, "test").result.steps <= 1024


def test_variants_change_what_they_name():
    default = trial_of("default").job.curriculum
    (alone,) = trial_of("no-curriculum").job.curriculum.stages
    assert (alone.steps, alone.machines, alone.goal) == (least_steps(default), None, None)
    early = trial_of("no-fine-tuning+no-mixing").job.curriculum.stages
    assert [stage.mix_tiles for stage in early] == [0] * 6
    assert trial_of("no-surface").job.load_mission().surface.kind == "none"
    assert trial_of("paper", scale=0.01).job.curriculum.stages[0].steps == 7500
    assert {n for names in EXPERIMENTS.values() for v in names for n in v.split("+")} <= set(NAMES)
    with pytest.raises(InputError, match="did you mean 'single-dqn'"):
        trial_of("no-mixing+singledqn")


def test_the_table_has_mean_deviation_and_mann_whitney(tmp_path):
    job = tiny_job(tmp_path)
    scores = {"default": [0.9, 1.0, 0.95, 0.99], "no-surface": [0.1, 0.3, 0.2, 0.4]}
    test = {"mean_steps": 400, "stalls": 5}
    first, second = table(
        [
            Result(trial=Trial(variant=name, job=job, episodes=10), test=test | {"success": each})
            for name in scores
            for each in scores[name]
        ]
    )
    assert (first["success"], first["p"], first["stalls"]) == (0.96, None, 0.5)
    assert (second["success"], second["deviation"]) == (0.25, 0.1291)
    assert second["success_95"] == [0.0446, 0.4554]
    assert second["p"] == round(mannwhitneyu(*scores.values()).pvalue, 3) == 0.029


def test_an_experiment_keeps_its_runs_and_refuses_other_settings(tmp_path, monkeypatch):
    monkeypatch.setattr("pbrms_ros.cli.sweep.WorldOptions", lambda: SHORT)
    command = "experiment", "greedy", "--out", tmp_path, "--seeds", 1, "--scale", 0.001
    command += ("--episodes",)
    default, greedy = last_json(pbrms(*command, 1, "--json"))["rows"]
    assert (default["variant"], greedy["variant"], greedy["steps"]) == ("default", "greedy", 30)
    assert (tmp_path / "default" / "rooms-2" / "curves.png").exists()
    again = pbrms(*command, 1)
    assert "0 to run, 2 finished before" in again.output and "| greedy " in again.output
    with pytest.raises(InputError, match=f"{RESULT}: is from other settings"):
        pbrms(*command, 2)


def test_a_sweep_outlives_a_worker_and_repeats_nothing(tmp_path, monkeypatch):
    pytest.importorskip("ray")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # At Ray's 15, they starve on a busy machine.
    file, out = (
        write_curriculum(tmp_path, stages=[{"steps": 2400, "evaluate_every": 400}]),
        tmp_path / "sweep",
    )
    command = "sweep", "--out", out, "--curriculum", file, "--workers", 2, "--json"
    command += "--episodes", 1, "--max-steps", 30, "--seeds", 2
    sweep, runs = spawn(*command), out / "default" / "rooms-3"

    def writer():
        """The worker of this sweep that holds the first trial's folder, once it has progress."""
        for child in psutil.Process(sweep.pid).children(recursive=True):
            with suppress(psutil.Error, OSError):
                held = {fd.readlink() for fd in Path(f"/proc/{child.pid}/fd").iterdir()}
                if runs / "seed-0" in held and (runs / "seed-0" / WEIGHTS).exists():
                    return child
        return None

    try:
        victim = wait_for(writer, sweep)
        victim.kill()
        assert not (runs / "seed-0" / RESULT).exists()
        printed, said = sweep.communicate(timeout=300)
    finally:
        sweep.terminate()
    assert sweep.returncode == 0, said
    assert json.loads(printed.splitlines()[-1])["rows"][0]["seeds"] == 2

    unbroken = plan_trials(SHORT, None, file, ["default"], [3], 1, 1, 1.0)[0]
    weights = run_trial(unbroken, tmp_path, "test").files[WEIGHTS]
    assert (runs / "seed-0" / WEIGHTS).read_bytes() == weights
    written = {path: path.stat().st_mtime_ns for path in runs.glob("seed-*/*.*")}
    assert "0 to run, 2 finished before" in pbrms(*command).output
    assert written == {path: path.stat().st_mtime_ns for path in written}


def test_an_address_with_no_ray_is_refused_at_once(tmp_path):
    pytest.importorskip("ray")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"--address: cannot join Ray at '{address}'"):
            pbrms("sweep", "--out", tmp_path, "--address", address)


@pytest.mark.parametrize("address", ["local", "", "auto", ":6379"])
def test_an_address_cannot_start_a_ray_of_its_own(tmp_path, monkeypatch, address):
    pytest.importorskip("ray")
    monkeypatch.setattr("ray.init", lambda *_, **__: pytest.fail("Ray was started"))
    monkeypatch.setattr("socket.create_connection", lambda *_, **__: pytest.fail("it connected"))
    with pytest.raises(InputError, match="write HOST:PORT"):
        pbrms("sweep", "--out", tmp_path, "--seeds", 1, "--address", address)
