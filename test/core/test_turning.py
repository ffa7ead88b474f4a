import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scenes import sight

from pbrms_ros.control.controller import Controller
from pbrms_ros.errors import InputError
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.turning import TurningFlood
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import HEADINGS, OBSTACLE, SLOPE, Context
from pbrms_ros.surface.surface import Surface

UP, RIGHT, DOWN, LEFT = range(4)
FLOOR, DOOR, OPEN, COLD, FIRE = (0, 1), (20, 3), (22, 1), (27, 2), (90, 0)


@pytest.fixture(scope="module")
def fire():
    return load_mission("fire")


def by_dijkstra(costs, target):
    graph = nx.DiGraph()
    for row, column in np.ndindex(costs.shape):
        for way, (down, right) in enumerate(HEADINGS):
            pose, behind = (row, column, way), (row - down, column - right, way)
            graph.add_edge(pose, (row, column, (way + 1) % 4), weight=1)
            graph.add_edge(pose, (row, column, (way - 1) % 4), weight=1)
            if costs[row, column] or (row, column) == target:
                graph.add_edge(pose, behind, weight=max(int(costs[row, column]), 1))
    return nx.multi_source_dijkstra_path_length(graph, {(*target, way) for way in range(4)})


@given(
    arrays(np.uint8, (5, 6), elements=st.sampled_from([0, 1, 1, 1, 3, 30]), fill=st.nothing()),
    st.tuples(st.integers(2, 6), st.integers(2, 7)),
    st.sampled_from([3, 9, FAR]),
)
def test_the_flood_over_poses_equals_dijkstra_within_its_limit(inner, target, limit):
    costs, flood = np.pad(inner, 2), TurningFlood()
    flood.fill(costs, (4, 4), FAR)  # What an earlier fill leaves must not matter.
    flood.fill(costs, target, limit)
    expected = {pose: d for pose, d in by_dijkstra(costs, target).items() if d <= limit}
    within = np.argwhere(flood.distances <= min(limit, FAR - 1)).tolist()
    assert {tuple(pose): flood.distances[tuple(pose)] for pose in within} == expected


def walk(mission, steps, state="explore.UNKNOWN"):
    """Along a row of floor to its right end. A step is a column, a heading and changed cells."""
    surface, given = Surface(mission), []
    for step, (column, heading, changed) in enumerate(steps):
        cells = ({} if step else dict.fromkeys(range(5), FLOOR)) | changed
        changes = np.array([(0, c, *tile) for c, tile in cells.items()], np.int32).reshape(-1, 4)
        context = Context(0, step, (0, column), heading, changes, state, (0, 4), False)
        given.append(surface.step(context))
    return given


def test_a_turn_toward_the_target_is_paid_and_a_turn_away_costs(fire):
    start, toward, away = walk(fire, [(0, UP, {}), (0, RIGHT, {}), (0, DOWN, {})])
    assert start.crop[SLOPE, 1, 2] > 0 and toward.crop[SLOPE, 0, 1] > 0
    assert away.reward < 0 < toward.reward


def test_feeling_then_opening_is_paid_and_opening_unfelt_is_not(fire):
    shut, felt, opened = walk(fire, [(0, RIGHT, {1: tile}) for tile in (DOOR, COLD, OPEN)])
    assert 0 < shut.crop[OBSTACLE, 0, 1] < felt.crop[OBSTACLE, 0, 1] < 1
    assert felt.reward > 0 and opened.reward > 0
    assert walk(fire, [(0, RIGHT, {1: DOOR}), (0, RIGHT, {1: OPEN})])[1].reward < -1


def test_a_primitive_that_cannot_open_a_door_lends_that_step(fire):
    steps = [(0, UP, {1: DOOR}), (0, RIGHT, {}), (0, RIGHT, {1: OPEN})]
    primitives = [each.primitive for each in walk(fire, steps, "chain.KEY")]
    assert primitives == ["collect_key", "explore", "collect_key"]


def test_walking_into_a_tile_that_blocks_is_never_a_short_cut(fire):
    assert walk(fire, [(0, RIGHT, {1: FIRE}), (1, RIGHT, {})])[1].reward < -1


def test_a_mission_that_turns_needs_a_heading(fire):
    with pytest.raises(InputError, match="needs a heading"):
        Controller(fire).step(sight(".@."))
