"""The terminal view and the animation's frames."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageColor
from rich.console import Console
from scenes import sight
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.control.controller import Controller
from pbrms_ros.errors import InputError
from pbrms_ros.messages import Outcome
from pbrms_ros.views.frames import Painter, Shot
from pbrms_ros.views.terminal import render

SHOT = Shot(0, (0, 0), *np.zeros((2, 3, 3), np.uint8), [(1, 1)], [], (1, 2), 0, 0.0)


def painted(mission, **colours):
    floor, words = mission.vocabulary.tiles["wall"], mission.vocabulary
    tiles = {
        name: floor.model_copy(update={"code": code, "colour": colour})
        for code, (name, colour) in enumerate(colours.items(), 101)
    }
    mission = replace(mission, vocabulary=words.model_copy(update={"tiles": words.tiles | tiles}))
    return np.array(Painter(mission, [SHOT], ["explore.EXIT"]).paint(SHOT).convert("RGB"))


def test_a_long_legend_wraps(rescue):
    colours = {f"a tile with a long name {n}": f"#10{n}080" for n in range(10)}
    shown = set(map(tuple, np.unique(painted(rescue, **colours).reshape(-1, 3), axis=0).tolist()))
    assert {ImageColor.getrgb(colour) for colour in colours.values()} <= shown


def test_accented_letters_have_shapes_of_their_own(rescue):
    assert (painted(rescue, clé="#000000") != painted(rescue, clè="#000000")).any()


def test_an_animation_does_not_replace_a_file_of_another_kind():
    with pytest.raises(InputError, match=r"--gif: mission\.yaml should end in \.gif"):
        CliRunner().invoke(app, ["run", "--gif", "mission.yaml"], catch_exceptions=False)


@pytest.mark.parametrize(("width", "row"), [(20, "██. . . @ . ██"), (3, ". @ .")])
def test_the_terminal_shows_the_map_or_the_agents_part_of_it(rescue, width, row):
    controller, console = Controller(rescue), Console(width=80)
    controller.step(sight("#######  #...@.#  #######", 0))
    with console.capture() as capture:
        console.print(render(controller, Outcome(), 5, width))
    assert capture.get().splitlines()[1].rstrip() == row
