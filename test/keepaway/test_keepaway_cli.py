import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.errors import InputError
from pbrms_ros.storage import share

PLANS = share() / "rm_specs" / "plans"


def pbrms(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False).stdout


def keepaway(*words):
    return json.loads(pbrms("keepaway", "--json", *words))


def test_the_papers_keepers_learn_separately_and_a_seed_repeats(tmp_path):
    words = ("--keepers", "paper", "--learn", 10, "--episodes", 3, "--cap", 20)
    report = keepaway(*words, "--save", tmp_path)
    assert list(report["choices"]) == ["keeper-1", "keeper-2", "keeper-3"]
    assert keepaway(*words) == report
    assert keepaway(*words, "--seed", 1)["mean_seconds"] != report["mean_seconds"]
    files = [word for path in sorted(tmp_path.iterdir()) for word in ("--load", path)]
    assert keepaway("--episodes", 3, "--cap", 20, *files) == report | {"learn": 0}


def test_a_fixed_choice_is_not_learned():
    report = keepaway("--fix", "with_ball=pass_to_free", "--learn", 3, "--episodes", 1, "--cap", 9)
    assert list(report["choices"]["keeper-1"]) == ["without_ball/noevent [not nearest_to_ball]"]


def test_the_extended_plan_learns_to_double_the_paper_and_freezes(tmp_path):
    words = ("--episodes", 20, "--cap", 150)
    before = keepaway("--keepers", "extended", "--learn", 0, *words)
    after = keepaway("--keepers", "extended", "--learn", 500, "--save", tmp_path, *words)
    assert before["choices"] == {}
    assert before["mean_seconds"] < 31 < 62 < after["mean_seconds"]
    fixed = tmp_path / "fixed.yaml"
    pbrms("freeze", PLANS / "keepaway-extended.yaml", tmp_path / "team.yaml", "--out", fixed)
    assert (
        keepaway("--keepers", fixed, "--learn", 0, *words)["mean_seconds"] == after["mean_seconds"]
    )


def test_random_keepers_stay_random():
    report = keepaway("--keepers", "random", "--learn", 50, "--episodes", 5, "--cap", 1)
    assert (report["choices"], report["mean_seconds"], report["capped"]) == ({}, 1, 5)


def test_pictures_are_written_and_recording_changes_no_result(tmp_path):
    words = ("--learn", 2, "--episodes", 1, "--cap", 2)
    report = keepaway(*words, "--plot", tmp_path / "a.png", "--animation", tmp_path / "a.gif")
    assert report == keepaway(*words)
    assert Image.open(tmp_path / "a.gif").n_frames == 20
    assert Image.open(tmp_path / "a.png").width > 500


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--keepers", "extnded"], "did you mean 'extended'"),
        (["--keepers", PLANS / "figure-1.yaml"], r":5: events\[0\]: unknown event"),
        (["--fix", "with_ball"], "STATE=OPTION"),
        (["--fix", "with_ball=shoot"], "unknown option 'shoot'"),
        (["--cap", "nan"], "--cap"),
        (["--own-takers"], "needs --server"),
        (["--server", "6000"], "host:port"),
        (["--keepers", "hold", "--save", "x"], "need episodes of learning"),
        (["--animation", "a.mp4"], r"\.gif"),
        (["--learn", 10**9, "--save", PLANS / "figure-1.yaml"], "cannot write in"),
        (["--learn", 10**9, "--plot", PLANS / "figure-1.yaml" / "a.png"], "cannot write in"),
    ],
)
def test_bad_options_are_refused(words, message):
    with pytest.raises(InputError, match=message):
        keepaway(*words)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ("hold_ball, watch(99)", "needs a number from 0 to 30"),
        ("hold_ball, watch(nan)", "needs a number"),
        ("hold_ball(2)", "takes no argument"),
        ("hold_ball, intercept", "one skill"),
    ],
)
def test_a_plan_that_no_keeper_can_follow_is_refused(actions, message, tmp_path):
    text = (PLANS / "keepaway-handcoded.yaml").read_text().replace("hold_ball, watch(5)", actions)
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"mine.yaml:\d+: states.hold: .*{message}"):
        keepaway("--keepers", tmp_path / "mine.yaml")


def test_what_was_learned_or_frozen_is_replaced_only_when_asked(tmp_path):
    words = ("--keepers", "extended", "--learn", 1, "--episodes", 1, "--cap", 1, "--save", tmp_path)
    team, fixed = tmp_path / "team.yaml", tmp_path / "fixed.yaml"
    freeze = "freeze", PLANS / "keepaway-extended.yaml", team, "--out", fixed
    for path, command in ((team, ("keepaway", *words)), (fixed, freeze)):
        path.write_text("mine")
        with pytest.raises(InputError, match="exists already"):
            pbrms(*command)
        assert path.read_text() == "mine"
        pbrms(*command, "--overwrite")
        assert "keepaway-extended" in path.read_text()
