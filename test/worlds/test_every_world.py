"""The shared suite on each of our worlds, and on broken ones to show that it bites."""

import random
from dataclasses import replace
from importlib.metadata import distribution
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from pbrms_ros import testing
from pbrms_ros.cli.main import app
from pbrms_ros.errors import InputError
from pbrms_ros.messages import HEADINGS
from pbrms_ros.storage import share
from pbrms_ros.worlds.casualty import Casualty
from pbrms_ros.worlds.ice import LAVA
from pbrms_ros.worlds.room import WALL
from pbrms_ros.worlds.world import GROUP, WorldOptions, make_world, mission_of

CLINIC = share() / "config" / "maps" / "clinic.yaml"


@pytest.mark.release
class TestGridworld(testing.WorldSuite):
    options = WorldOptions(rooms=2)


@pytest.mark.release
class TestFloorPlan(testing.WorldSuite):
    options = WorldOptions(map=CLINIC, people=3)


@pytest.mark.release
class TestCasualty(testing.WorldSuite):
    options = WorldOptions(world="casualty", people=3)


class TestBuilding(testing.WorldSuite):
    options = WorldOptions(world="building", rooms=2, people=1)
    seeds = (0, 1)


@pytest.mark.skipif(not find_spec("minigrid"), reason="the minigrid extra is not installed")
class TestMiniGrid(testing.WorldSuite):
    options = WorldOptions(level="MiniGrid-DoorKey-8x8-v0")


class TestOffice(testing.WorldSuite):
    options = WorldOptions(world="office")


class TestIce(testing.WorldSuite):
    options = WorldOptions(world="ice", world_config=Path(__file__).with_name("firm_ice.yaml"))

    def test_motion_is_as_the_vocabulary_says(self):
        """Lava blocks paths, and yet lets the agent in."""
        for (before, _), (after, outcome) in (
            it for walk in self._walks() for it in pairwise(walk)
        ):
            ahead = tuple(np.add(before.position, HEADINGS[after.last_action]))
            tile = before.cells[(before.cells[:, :2] == ahead).all(axis=1), 2].item()
            assert after.position == (before.position if tile == WALL else ahead)
            assert outcome.lost == (tile == LAVA)


class TestSmoke(testing.WorldSuite):
    options = WorldOptions(world="smoke")
    seeds = tuple(range(12))  # The fixed order saves everyone only where few flames burn.


def test_no_world_of_ours_is_left_out():
    suites = (
        TestGridworld,
        TestFloorPlan,
        TestCasualty,
        TestBuilding,
        TestMiniGrid,
        TestOffice,
        TestIce,
        TestSmoke,
    )
    ours = distribution("pbrms").entry_points.select(group=GROUP).names
    assert {suite.options.name for suite in suites} == ours


def wrong_tiles(seen):
    return replace(seen, cells=seen.cells + seen.cells.dtype.type(1))


def global_draw(seen):
    return replace(seen, confidence=seen.confidence * random.random())


@pytest.mark.parametrize(
    ("spoil", "test", "message"),
    [
        (wrong_tiles, "observations_speak_the_vocabulary", "not in the vocabulary"),
        (lambda seen: replace(seen, heading=0), "observations_speak_the_vocabulary", "heading"),
        (lambda seen: replace(seen, episode=0), "episodes_and_steps_are_counted", "higher number"),
        (global_draw, "one_seed_gives_one_episode", "another episode"),
        (global_draw, "it_leaves_global_random_numbers_alone", "global generator"),
        (
            lambda seen: replace(seen, position=seen.position[::-1]),
            "motion_is_as_the_vocabulary_says",
            "led from",
        ),
    ],
)
def test_the_suite_catches_a_broken_world(monkeypatch, spoil, test, message):
    class Broken(Casualty):
        def _observe(self, obs, action):
            seen = super()._observe(obs, action)
            if "motion" in test:
                seen = replace(seen, cells=seen.cells[:, [1, 0, 2, 3]])
            return spoil(seen)

    monkeypatch.setattr(testing, "make_world", Broken)
    with pytest.raises(AssertionError, match=message):
        getattr(TestCasualty(), f"test_{test}")()


def test_a_map_or_a_level_chooses_its_world():
    assert WorldOptions().name == "gridworld"
    assert WorldOptions(map=CLINIC).name == "floorplan"
    assert WorldOptions(level="any").name == "minigrid"
    assert mission_of(WorldOptions(world="casualty", map="never read")) == "casualty"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"world": "gridword"}, "unknown world 'gridword'; did you mean 'gridworld'"),
        ({"world": "floorplan"}, "needs the option 'map'"),
        ({"world": "gridworld", "map": CLINIC}, "'gridworld' has no use for the option 'map'"),
        ({"map": CLINIC, "fire": True}, "'floorplan' has no use for the option 'fire'"),
        ({"cell_size": 0.3}, "no use for the option 'cell_size'"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_world(WorldOptions(**options))


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["run", "--map", str(CLINIC), "--rooms", "3"], "rooms"),
        (["parameters", f"map:={CLINIC}", "rooms:=3"], "rooms"),
        (["eval", "--cell-size", "0.5"], "cell_size"),
        (["train", "--out", "never made", "--world", "casualty", "--slip", "0"], "slip"),
    ],
)
def test_an_option_is_refused_even_at_its_default(arguments, name):
    with pytest.raises(InputError, match=f"has no use for the option '{name}'"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
