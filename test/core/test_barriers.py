"""Walls between cells, tiles that a state forbids, and machines that feel a touch."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbrms_ros.agent import Agent
from pbrms_ros.errors import InputError
from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.grids.grid import Grid
from pbrms_ros.grids.turning import TurningFlood
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import HEADINGS, OBSTACLE, UNKNOWN, Observation
from pbrms_ros.policies.loading import load_policy
from pbrms_ros.surface.surface import Surface

WORDS = """
world: yard
fully_visible: true
walls: {right: 64, down: 128}
tiles:
  floor: {code: 0, cost: 1, roam: true}
  wall: {code: 1}
  mud: {code: 2, cost: 1}
  flag: {code: 3, cost: 1}
  bell: {code: 4, cost: 1}
  unknown: {code: 255}
actions:
  up: {code: 0, motion: up}
  right: {code: 1, motion: right}
  down: {code: 2, motion: down}
  left: {code: 3, motion: left}
states:
  FLAG: &walk {target: flag, primitive: walk, actions: [up, right, down, left]}
  BELL: {<<: *walk, target: bell}
"""
CODES = {".": 0, "@": 0, "#": 1, "~": 2, "F": 3, "B": 4, "|": 64, "_": 128}
FIELD = "####### #@.~.F# #.....# #######"


def machine(node, *edges, more=""):
    """One state, named by its node, with an edge to GOAL and any others."""
    name = node.split(",")[0]
    listed = ", ".join([*edges, f"{{source: {name}, target: GOAL}}"])
    return f"nodes: [{{name: {node}}}, {{name: GOAL}}{more}]\nedges: [{listed}]"


def mission_of(folder, words=WORDS, **machines):
    """The machines are ranked in the order given."""
    for name, text in (machines | {"words": words}).items():
        (folder / f"{name}.yaml").write_text(text)
    ranks = ", ".join(f"{{state: {it}, priority: {-n}}}" for n, it in enumerate(machines))
    files = ", ".join(f"{name}.yaml" for name in machines)
    text = f"{{mission: yard, world: words.yaml, machines: [{files}], priorities: [{ranks}]}}"
    (folder / "mission.yaml").write_text(text)
    return load_mission(folder / "mission.yaml")


def view(picture, step=0, position=None):
    """`|` is floor with a wall to its right, and `_` floor with one below it."""
    symbols = {(r, c): s for r, line in enumerate(picture.split()) for c, s in enumerate(line)}
    cells = np.array([(*at, CODES[symbol], 0) for at, symbol in symbols.items()], np.int32)
    position = position or next(at for at, symbol in symbols.items() if symbol == "@")
    return Observation(0, step, position, None, cells, np.ones(len(cells), np.float32))


def greedy(mission):
    return Agent(mission, load_policy(mission, kind="greedy"))


def walk(mission, picture, most=20):
    """The cells that the agent goes to, until a target is achieved."""
    agent = greedy(mission)
    path = [view(picture).position]
    for step in range(most):
        action = agent.step(view(picture, step, path[-1]))
        if agent.controller.completed:
            break
        path.append((path[-1][0] + HEADINGS[action][0], path[-1][1] + HEADINGS[action][1]))
    return path[1:]


@pytest.mark.parametrize(("node", "steps"), [("FLAG", 4), ("FLAG, avoid: mud", 6)])
def test_a_state_walks_around_what_it_avoids(tmp_path, node, steps):
    path = walk(mission_of(tmp_path, task=machine(node)), FIELD)
    assert (len(path), path[-1], (1, 3) in path) == (steps, (1, 5), steps == 4)


def test_an_avoided_tile_shows_as_an_obstacle_and_costs_the_peak(tmp_path):
    agent = greedy(mission_of(tmp_path, task=machine("FLAG, avoid: [mud]")))
    beside, upon = (
        agent.surface.step(agent.controller.step(view(FIELD, step, (1, 2 + step))))
        for step in (0, 1)
    )
    assert beside.crop[OBSTACLE, 2, 3] == 1 and upon.reward == -5


def test_a_tile_that_turns_into_an_avoided_one_shuts_the_way(tmp_path):
    agent = greedy(mission_of(tmp_path, task=machine("FLAG, avoid: mud")))
    picture = "###### #@..F# #....# ######"
    assert agent.step(view(picture)) == 1
    assert agent.step(view(picture.replace("@.", "@~"), 1)) == 2


def test_any_of_several_targets_will_do_and_an_edge_can_ask_which(tmp_path):
    rung = "{source: FLAG, target: BELL, when: achieved(flag)}"
    text = machine("FLAG, target: [flag, bell]", rung, "{source: BELL, target: GOAL}")
    mission = mission_of(tmp_path, task=text.replace("{name: GOAL}", "{name: BELL}, {name: GOAL}"))
    # The flag is nearer, but only the bell ends the task.
    assert walk(mission, "####### #F@..B# #######") == [(1, 3), (1, 4), (1, 5)]


FALLS = "{source: FLAG, target: LOST, when: at(mud)}"
LOST = ", {name: LOST, failure: true}"


def test_no_state_crosses_what_another_machine_fails_on(tmp_path):
    mission = mission_of(tmp_path, ring=machine("BELL"), task=machine("FLAG", FALLS, more=LOST))
    assert (1, 3) not in walk(mission, FIELD.replace("F", "B"))


def test_a_time_limit_in_the_same_guard_forbids_no_floor(tmp_path):
    edge = FALLS.replace("at(mud)", "at(mud) or step > 50")
    assert mission_of(tmp_path, task=machine("FLAG", edge, more=LOST)).barred == {"task.FLAG": {2}}


def test_a_machine_feels_a_touch_while_another_is_active(tmp_path):
    on = "{source: FLAG, target: BELL, when: at(flag)}", "{source: BELL, target: GOAL}"
    task = machine("FLAG", *on, more=", {name: BELL}")
    agent = greedy(mission_of(tmp_path, ring=machine("BELL"), task=task))
    for step in (0, 1):
        agent.step(view("###### #@F.B# ######", step, (1, 1 + step)))
    assert agent.controller.positions == {"ring": "BELL", "task": "BELL"}


def test_an_instance_fails_on_a_touch(tmp_path):
    text = "instances: per_thing\n" + machine("FLAG", FALLS, more=LOST)
    agent = greedy(mission_of(tmp_path, task=text))
    for step in (0, 1):
        agent.step(view(FIELD, step, (1, 2 + step)))
    (instance,) = agent.controller.belief.instances.all.values()
    assert (instance.state, instance.succeeded) == ("LOST", False)


def test_with_nothing_to_reach_it_waits_on_safe_ground(tmp_path):
    mission = mission_of(tmp_path, task=machine("FLAG", FALLS, more=LOST))
    assert set(walk(mission, "###### #.@~F# ######")) == {(1, 1), (1, 2)}


def test_a_wall_shuts_the_way_from_both_sides(tmp_path):
    mission = mission_of(tmp_path, task=machine("FLAG"))
    assert len(walk(mission, "##### #@|F# #...# #####")) == 4
    assert len(walk(mission, "##### #F|@# #...# #####")) == 4


def test_walls_outlast_a_snapshot_and_a_resent_map(tmp_path):
    mission = mission_of(tmp_path, task=machine("FLAG"))
    first, second = greedy(mission), greedy(mission)
    picture = "##### #F|@# #...# #####"
    first.step(view(picture))
    second.controller.restore(first.controller.save())
    second.surface.restore(first.surface.save())
    assert second.step(view(picture, 1)) == 2
    grid = first.controller.belief.grid
    context = first.controller.step(view(picture, 1))
    whole = grid.listing(np.flatnonzero(grid.tiles != UNKNOWN))
    rejoined = Surface(mission).step(replace(context, changes=whole))
    assert np.array_equal(rejoined.crop, first.surface.step(context).crop)


@given(st.integers(0, 10**6))
def test_floods_between_walls_equal_breadth_first_search(seed):
    rng = np.random.default_rng(seed)
    grid = Grid()
    costs = np.pad(np.ones((5, 5), np.uint8), 2)
    grid.walls = (rng.integers(16, size=costs.shape) & rng.integers(16, size=costs.shape)).astype(
        np.uint8
    )
    cells, poses = nx.Graph(), nx.DiGraph()
    for cell in map(tuple, np.argwhere(costs).tolist()):
        cells.add_node(cell)
        for way, (down, right) in enumerate(HEADINGS):
            near = cell[0] + down, cell[1] + right
            poses.add_edges_from(((cell, way), (cell, (way + turn) % 4)) for turn in (1, 3))
            shut = grid.walls[cell] >> way & 1 or grid.walls[near] >> (way + 2) % 4 & 1
            if costs[near] and not shut:
                cells.add_edge(cell, near)
                poses.add_edge((near, way), (cell, way))
    plain, turning = Flood(grid), TurningFlood(grid)
    plain.fill(costs, (4, 4), FAR)
    turning.fill(costs, (4, 4), FAR)
    steps = nx.single_source_shortest_path_length(cells, (4, 4))
    assert all(plain.distances[cell] == steps.get(cell, FAR) for cell in cells)
    steps = nx.multi_source_dijkstra_path_length(poses, {((4, 4), way) for way in range(4)})
    assert all(turning.distances[it][way] == steps.get((it, way), FAR) for it, way in poses)


@pytest.mark.parametrize(
    ("node", "old", "new", "message"),
    [
        ("FLAG, avoid: mudd", "", "", "avoid: unknown tile 'mudd'"),
        ("FLAG, avoid: flag", "", "", "flag is also a target"),
        ("FLAG, avoid: {a: 1}", "", "", "avoid: should be a name, or a list of names"),
        ("FLAG, target: []", "", "", "target: the list is empty"),
        ("FLAG, target: [flag, detour]", "", "", "detour needs a state of its own"),
        ("FLAG", "fully_visible: true", "", "or give the world 'fully_visible: true'"),
        ("FLAG", "right: 64", "right: 2", "walls: the code . could be"),
        ("FLAG", "right: 64", "right: 200", "would have the code 3..; the most is 254"),
    ],
)
def test_a_mistake_is_named(tmp_path, node, old, new, message):
    with pytest.raises(InputError, match=message):
        mission_of(tmp_path, WORDS.replace(old, new), task=machine(node))
