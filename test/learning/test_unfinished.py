"""A training that was cut off says so, and costs no weights."""

import shutil
import warnings
from pathlib import Path

import pytest
from tiny import pbrms, tiny_job

from pbrms_ros import Agent
from pbrms_ros.cli.main import main
from pbrms_ros.errors import InputError, InputWarning
from pbrms_ros.learning.runs import open_run
from pbrms_ros.policies.weights import MANIFEST, WEIGHTS

KILLED = Path(__file__).parents[1] / "stored" / "0.1.0" / "killed-run"


def command(monkeypatch, capsys, *words):
    monkeypatch.setattr("sys.argv", ["pbrms", *map(str, words)])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code, capsys.readouterr().err


def load_in_silence(folder):
    with warnings.catch_warnings():
        warnings.simplefilter("error", InputWarning)
        Agent.load(folder)


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_unfinished_weights_say_how_far_they_got(tmp_path, monkeypatch, capsys, release):
    out = tmp_path / "my run"
    if release == "this":
        job = tiny_job(tmp_path, stages=[{"steps": 120, "evaluate_every": 60}, {"steps": 60}])
        with open_run(out, job, "test") as trainer:
            with pytest.raises(InputError, match=r"no weights yet.*--resume"):
                Agent.load(out)
            next(filter(None, trainer.run()))
    else:
        shutil.copytree(KILLED, out)
    words = f"stage 1 of 2, after 60 steps; go on with: pbrms train --out '{out}' --resume"
    status, said = command(monkeypatch, capsys, "check", "--strict", out / MANIFEST)
    assert status == 2 and said.count(words) == 1
    status, said = command(monkeypatch, capsys, "run", "--policies", out, "--max-steps", 3)
    assert status == 0 and said.startswith("pbrms: warning: ") and words in said
    pbrms("train", "--out", out, "--resume")
    load_in_silence(out)


def test_copied_weights_still_say_that_they_are_unfinished(tmp_path):
    with open_run(tmp_path / "run", tiny_job(tmp_path), "test") as trainer:
        next(filter(None, trainer.run()))
    for name in (MANIFEST, WEIGHTS):
        shutil.copy(tmp_path / "run" / name, tmp_path)
    with pytest.warns(InputWarning, match="stage 1 of 1"):
        Agent.load(tmp_path)


def test_a_run_that_replaces_its_own_source_keeps_it_until_the_end(tmp_path, rescue):
    own = shutil.copytree(rescue.policies, tmp_path / "own")
    (tmp_path / "link").symlink_to(own)
    source = [(own / name).read_bytes() for name in (MANIFEST, WEIGHTS)]
    job = tiny_job(tmp_path)
    with open_run(own, job, "test", overwrite=True, policies=tmp_path / "link") as trainer:
        next(filter(None, trainer.run()))
    assert [(own / name).read_bytes() for name in (MANIFEST, WEIGHTS)] == source
    load_in_silence(own)
    pbrms("train", "--out", own, "--resume")
    assert (own / WEIGHTS).read_bytes() != source[1]
    load_in_silence(own)
