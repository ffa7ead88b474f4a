import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import CODES, sight

from pbrms_ros.belief.belief import Belief
from pbrms_ros.errors import InputError
from pbrms_ros.messages import UNKNOWN
from pbrms_ros.worlds.window import read_window
from pbrms_ros.worlds.world import WorldOptions, make_world


def tile(belief, cell):
    return belief.grid.tiles[belief.grid.at(cell)]


def states(belief):
    return {name: each.state for name, each in belief.instances.all.items()}


@given(
    st.lists(
        st.tuples(st.integers(-60, 60), st.integers(-60, 60)), min_size=1, max_size=6, unique=True
    )
)
def test_the_map_grows_in_any_direction(rescue, places):
    belief = Belief(rescue)
    for step, (row, column) in enumerate(places):
        belief.update(sight("@#", step, corner=(5 * row, 5 * column)))
    assert all(tile(belief, (5 * row, 5 * column + 1)) == CODES["#"] for row, column in places)
    assert (belief.grid.tiles != UNKNOWN).sum() == 2 * len(places)
    assert belief.grid.counts[UNKNOWN] == 3 * len(places)
    assert len(belief.windows) == min(len(places), 2)


def test_a_wild_pose_is_refused(rescue):
    belief = Belief(rescue)
    belief.update(sight("@"))
    with pytest.raises(InputError, match="limit of 8192 cells"):
        belief.update(sight("@", 1, corner=(10**6, 0)))


def test_occluded_cells_are_not_observations():
    grid = np.array([[[100, 5, 255], [0, 0, 60], [100, 100, 100]]], np.uint8)
    cells, _ = read_window({"grid": grid, "chain_grid": np.full((1, 3, 3), 4)}, (10, -10))
    assert cells.tolist() == [[9, -10, 5, 4], [10, -11, 0, 4], [10, -10, 0, 4], [10, -9, 60, 4]]


def test_a_tile_outside_the_vocabulary_is_named(rescue):
    seen = sight("@.")
    seen.cells[1, 2] = 91
    with pytest.raises(InputError, match="tile code 91"):
        Belief(rescue).update(seen)


def test_chains_keep_their_own_states(rescue):
    belief, ids = Belief(rescue), {(0, 1): 1, (0, 3): 2, (0, 4): 3, (0, 5): 1}
    belief.update(sight("@k.k$Ck", 0, ids))
    assert states(belief) == {"chain 1": "KEY", "chain 2": "KEY", "chain 3": "KEYCARD"}
    belief.update(sight(".@.k$Ck", 1, ids | {(0, 1): -1}))
    assert states(belief) == {"chain 1": "CUPBOARD", "chain 2": "KEY", "chain 3": "KEYCARD"}
    assert belief.instances.inventory == {"key": {1: 1}}


def test_there_is_no_limit_on_instances(rescue):
    belief = Belief(rescue)
    belief.update(sight("@" + "k" * 1500, ids={(0, n): n for n in range(1, 1501)}))
    assert len(belief.instances.offered["chain.KEY"]) == 1500


@pytest.mark.parametrize("seed", range(4))
def test_the_inventory_and_the_count_are_true_when_actions_slip(seed):
    from pbrms_ros import Agent
    from pbrms_ros.episodes import play

    agent, world = Agent.load(policy="greedy"), make_world(WorldOptions(people=10, slip=0.3))

    def compare(_, outcome):
        instances = agent.controller.belief.instances
        for name in ("key", "keycard"):
            held = set(instances.inventory.get(name, ())) - {-1}
            assert held == world.env.inventory[f"{name}_ids"]
        people = [each for each in instances.all.values() if each.machine == "rescue"]
        assert sum(each.state == "GOAL" for each in people) == outcome.rescued

    assert play(agent, world, seed, [compare]).rescued > 5


def test_people_who_step_together_keep_their_tracks(rescue):
    belief = Belief(rescue)
    belief.update(sight("####### @.PP..# #######"))
    belief.update(sight("####### @..PP.# #######", 1))
    assert {n: t.last_seen for n, t in belief.tracks.tracks.items()} == {0: (1, 3), 1: (1, 4)}


def test_someone_lost_from_view_is_sought_where_they_can_have_gone(rescue):
    belief = Belief(rescue)
    belief.update(sight("#### @..P ####"))
    belief.update(sight("#### @... ####", 1))
    assert belief.instances.all["rescue 0"].offers == {"rescue.FIND": (1, 4)}
    assert belief.tracks.expected == pytest.approx(1, abs=0.02)
    belief.update(sight("##### .@..P #####", 2))
    assert states(belief) == {"rescue 0": "PERSON"}


def test_someone_too_far_to_be_the_same_is_new(rescue):
    belief = Belief(rescue)
    belief.update(sight("?.....@..P?"))
    belief.update(sight("P.....@...?", 1))
    assert states(belief) == {"rescue 0": "FIND", "rescue 1": "PERSON"}


def test_one_false_detection_neither_makes_a_person_nor_erases_a_wall(rescue):
    belief, room = Belief(rescue), "##### #@..# #...# #####"
    for step, picture in enumerate([room, room, "##.## #@.P# #...# #####", room, room, room, room]):
        belief.update(sight(picture, step, confidence=0.8))
        assert (tile(belief, (0, 2)), states(belief)) == (CODES["#"], {})
    assert not belief.tracks.tracks
    for step in range(7, 12):
        belief.update(sight("##.## #@.P# #...# #####", step, confidence=0.8))
    assert (tile(belief, (0, 2)), list(states(belief).values())) == (CODES["."], ["PERSON"])


def test_nobody_is_sought_behind_a_wall(rescue):
    belief = Belief(rescue)
    belief.update(sight("#### #@.P ####"))
    for step in range(1, 12):
        belief.update(sight("## #@ ##", step))
    belief.update(sight("##### #@..# #####", 12))
    assert not belief.tracks.tracks and belief.expected < 0.02
