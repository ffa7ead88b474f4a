from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence
from scenes import sight
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import Frame
from pbrms_ros.report import make_report
from pbrms_ros.views import animation


def after(mission, *pictures):
    controller = Controller(mission)
    for step, picture in enumerate(pictures):
        controller.step(replace(sight(picture, step, {"D": 4, "k": 9}), frame=Frame(0.5)))
    return make_report(controller)


def test_the_report_names_who_was_helped_and_what_stayed_locked(rescue):
    report = after(rescue, *(f"######  #k@{cell}.D  ######" for cell in ".P."))
    ((person,), (lock,)) = report.people, report.locked
    assert (person.found_step, person.helped_step, person.place.cell) == (1, 2, (1, 3))
    assert str(lock) == "locked_door 4 at x 2.5, y -0.5 (cell 1, 5)"
    assert "1 found, 1 helped, 1 still locked" in str(report)


def test_someone_seen_and_left_makes_the_risk_certain(rescue):
    report = after(rescue, "######  #@..P#  ######")
    assert report.risk == 1 and "NOT helped" in str(report)


def test_the_risk_comes_from_ground_that_was_not_seen(rescue):
    assert after(rescue, "####  #@.#  ####").risk == pytest.approx(0)
    open_side = after(rescue, "####  #@.?  ####")
    assert open_side.risk == pytest.approx(1 - np.exp(-open_side.expected_left))
    assert open_side.risk > 0


def test_run_prints_the_report_and_saves_an_animation(tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "MAX_FRAMES", 16)
    path = tmp_path / "new folder" / "run.gif"
    options = ["run", "--policy", "greedy", "--rooms", "2", "--gif", str(path)]
    assert "2 found, 2 helped" in CliRunner().invoke(app, options).stdout
    with Image.open(path) as gif:
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert 8 <= len(frames) <= 16
    walls = [(frame == ImageColor.getrgb("#3c3c3c")).all(axis=2).sum() for frame in frames]
    assert walls[-1] > 2 * walls[0]
