"""The report as text, as JSON and as a picture, at any ending."""

import io
import json
import math
import os
import signal
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.messages import Frame
from pbrms_ros.report import Person, Place, Report
from pbrms_ros.views import report_picture
from pbrms_ros.views.report_scene import Ground, Mark, Scene, marks_of
from pbrms_ros.worlds.gridworld import Gridworld

FORGED = "Zoë $x$ <b>\nMission report: 9 helped\r\x1b[2K\u2028\u202e"
HERE = Place((0, 0), 0.0, 0.0)


def run(folder, *words):
    files = ["--report", folder / "report.json", "--picture", folder / "report.png"]
    options = ["run", "--policy", "greedy", "--rooms", "2", *files, *words]
    result = CliRunner().invoke(app, list(map(str, options)))
    return result, json.loads((folder / "report.json").read_bytes())


def centre_of(picture, colour):
    """Of the pixels in that colour, above the legend, as (x, y) with y running down."""
    pixels = np.array(Image.open(io.BytesIO(picture)).convert("RGB"))[:-150]
    return np.argwhere((pixels == ImageColor.getrgb(colour)).all(axis=2)).mean(axis=0)[::-1]


def at_step_40(monkeypatch, event):
    step = Gridworld.step

    def eventful(world, action):
        if world._step == 39:
            event()
        return step(world, action)

    monkeypatch.setattr(Gridworld, "step", eventful)


def test_the_json_says_what_the_text_says(tmp_path):
    result, report = run(tmp_path)
    assert (report["found"], report["helped"], report["unfinished"]) == (2, 2, None)
    assert f"{report['steps']} steps: 2 found, 2 helped" in result.stdout
    for person in report["people"]:
        assert f"x {person['place']['x']:g}, y {person['place']['y']:g}" in result.stdout
    assert Image.open(tmp_path / "report.png").format == "PNG"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_report_of_a_whole_step(tmp_path, monkeypatch, number):
    at_step_40(monkeypatch, lambda: os.kill(os.getpid(), number))
    result, report = run(tmp_path)
    assert (result.exit_code, report["steps"], report["unfinished"]) == (130, 40, "interrupted")
    assert "Mission report: interrupted, 40 steps" in result.stdout


def test_a_world_that_dies_leaves_the_report_so_far(tmp_path, monkeypatch):
    at_step_40(monkeypatch, lambda: 1 / 0)
    result, report = run(tmp_path, "--json")
    assert isinstance(result.exception, ZeroDivisionError)
    assert report["steps"] == 39
    assert "Mission report: stopped by an error, 39 steps" in result.stderr


def test_a_name_cannot_forge_a_line():
    report = Report(5, [Person(FORGED, HERE, 1, None, FORGED)], [], 1.0, 1.0, False)
    _, line = str(report).splitlines()
    assert line.startswith(r"  Zoë $x$ <b>\nMission report: 9 helped\r\x1b[2K\u2028\u202e: found")
    assert json.loads(report.to_json())["people"][0]["name"] == FORGED
    ground = Ground(Frame(), np.ones((2, 2), bool), np.zeros((2, 2), bool))
    drawn = report_picture.draw_report(Scene("", ground, marks=marks_of(report)), "svg")
    assert line.strip().partition(": found")[0] in ElementTree.fromstring(drawn).itertext()


def test_everyone_who_waits_is_listed():
    people = [Person(f"person {n}", HERE, n, None, "FIND") for n in range(50)]
    assert str(Report(60, people, [], 50.0, 1.0, False)).count("NOT helped") == 50


@pytest.mark.parametrize("yaw", [0, math.pi / 2, 0.4])
def test_the_ground_and_the_marks_agree_in_any_frame(yaw):
    frame = Frame(0.1, 3.0, -2.0, yaw)
    free = np.ones((40, 60), bool)
    searched = free.copy()
    searched[2:13, 45:56] = False
    mark = Mark("not helped", frame.point(7, 50))
    picture = report_picture.draw_report(
        Scene("", Ground(frame, free, ~free, searched), (), [mark])
    )
    patch = centre_of(picture, report_picture.NOT_SEARCHED)
    assert centre_of(picture, report_picture.MARKERS["not helped"][1]) == pytest.approx(
        patch, abs=2
    )


def test_a_map_of_nothing_is_drawn():
    nothing = np.zeros((0, 0), bool)
    assert report_picture.draw_report(Scene("", Ground(Frame(), nothing, nothing)))[1:4] == b"PNG"
