"""Office World, and its tasks against a breadth-first search of the simulator."""

import json
import random

import networkx as nx
import pytest
from PIL import Image
from rich.console import Console
from typer.testing import CliRunner

from pbrms_ros import Agent
from pbrms_ros.cli.main import app
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.messages import Outcome
from pbrms_ros.views.terminal import render
from pbrms_ros.worlds.world import WorldOptions, make_world

UP, RIGHT, DOWN, LEFT = range(4)
ERRAND = """\
0
[2]
(0,0,'!c&!n',ConstantRewardFunction(0))
(0,1,'c',ConstantRewardFunction(0))
(1,1,'!f&!n',ConstantRewardFunction(0))
(1,2,'f',ConstantRewardFunction(3))
"""


def fewest_steps(world, start):
    """Or None. It leaves out moves into a wall, as the agent's plans do."""
    layout, judge, graph = world.env.layout, world.judge, nx.DiGraph()
    graph.add_nodes_from([(judge.initial, start), "won"])
    for state in judge.transitions:
        for cell in layout.symbols:
            for near in {layout.move(cell, way) for way in range(4)} - {cell}:
                taken = judge.step(
                    state, world.env.label(0, 0, near[0] * layout.width + near[1], {})
                )
                if taken.succeeds or not taken.ends:
                    graph.add_edge((state, cell), "won" if taken.ends else (taken.target, near))
    return nx.shortest_path_length(graph, (judge.initial, start)).get("won")


def pbrms(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("task", "standard"),
    [("office-coffee", 15), ("office-mail", 29), ("office", 29), ("office-patrol", 30)],
)
def test_the_shipped_dqn_takes_the_fewest_steps(task, standard):
    world, agent = make_world(WorldOptions(task=task)), Agent.load(mission=task)
    starts = world.env.layout.starts
    assert len(starts) == 94 and fewest_steps(world, starts[0]) == standard
    for seed in range(0, 94, 9):
        episode = play(agent, world, seed)
        assert episode.success and episode.figures == {"plants_touched": 0}
        assert episode.steps == fewest_steps(world, starts[seed])


def random_office(draws, side=6):
    rows = [["+"] * (2 * side + 1) for _ in range(2 * side + 1)]
    for row in range(1, 2 * side):
        for column in range(1, 2 * side):
            if row % 2 and column % 2:
                rows[row][column] = draws.choice("." * 16 + "aabbccn#")
            elif (row + column) % 2:
                rows[row][column] = draws.choice("     |")
    return "\n".join(map("".join, rows))


def random_machine(draws, states=4):
    """Labels lead on, back, to the end or off the machine."""
    lines = ["0", f"[{states}]"]
    for state in range(states):
        letters = draws.sample("abc", 3)
        targets = [state + 1, draws.randint(0, states), draws.choice([state, state, 0])]
        for letter, target in zip(letters, targets, strict=True):
            pay = int(target == states)
            lines.append(f"({state},{target},'{letter}',ConstantRewardFunction({pay}))")
        idle = draws.choice([state] * 5 + [min(state + 1, states - 1)])
        lines.append(f"({state},{idle},'!n',ConstantRewardFunction(0))")
    return "\n".join(lines)


def test_any_machine_in_any_office_takes_the_fewest_steps(tmp_path):
    solvable = 0
    for seed in range(25):
        draws = random.Random(seed)
        (task := tmp_path / f"{seed}.txt").write_text(random_machine(draws))
        (config := tmp_path / f"{seed}.json").write_text(
            json.dumps({"layout": random_office(draws)})
        )
        world = make_world(WorldOptions(task=str(task), world_config=config, max_steps=80))
        agent = Agent.load(mission=task, policy="greedy")
        for turn, start in enumerate(world.env.layout.starts[:3]):
            if fewest := fewest_steps(world, start):
                solvable += 1
                episode = play(agent, world, turn)
                assert (episode.success, episode.steps) == (True, fewest), (seed, turn)
    assert solvable > 40


def test_a_plant_ends_the_episode_and_pays_nothing():
    world = make_world(WorldOptions(world="office"))
    world.reset(0)
    outcomes = [world.step(RIGHT)[1] for _ in range(2)]
    assert outcomes == [Outcome(), Outcome(truncated=True, lost=True)]
    assert world.figures() == {"plants_touched": 1}


@pytest.mark.parametrize("option", ["--task", "--mission"])
def test_run_takes_a_text_file(tmp_path, option):
    (task := tmp_path / "errand.txt").write_text(ERRAND)
    world = make_world(WorldOptions(task=str(task)))
    result = pbrms("run", option, task)
    assert result["success"]
    assert result["steps"] == fewest_steps(world, world.env.layout.starts[0])


def test_a_label_that_the_office_lacks_is_pointed_out(tmp_path):
    (task := tmp_path / "errand.txt").write_text(ERRAND.replace("'c'", "'h'").replace("!c", "!h"))
    notes = make_world(WorldOptions(task=str(task))).notes
    assert notes == ["the task asks about h, which this office lacks"]


def test_the_world_judges_by_the_mission_that_was_named():
    assert pbrms("run", "--world", "office", "--mission", "office-coffee")["steps"] == 15


def test_the_views_show_the_walls(tmp_path):
    agent = Agent.load(mission="office")
    play(agent, make_world(WorldOptions(world="office")), 0)
    console = Console(width=80, record=True)
    console.print(render(agent.controller, Outcome(), 20, 20))
    assert ". . .▕. . .▕. . .▕. . .▕" in console.export_text()
    pbrms("run", "--task", "office-coffee", "--gif", tmp_path / "office.gif")
    assert Image.open(tmp_path / "office.gif").n_frames == 16


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("", "should have a frame"),
        ("+-+\n|.|\n+-", "row 3 has 2 characters"),
        ("+-+\n|z|\n+-+", "row 2 has 'z'"),
        ("+-+\n|a|\n+-+", "has no empty cell"),
    ],
)
def test_a_bad_layout_is_refused(tmp_path, layout, message):
    (config := tmp_path / "office.json").write_text(json.dumps({"layout": layout}))
    with pytest.raises(InputError, match=f"office.json:1: layout: {message}"):
        make_world(WorldOptions(world="office", world_config=config))
