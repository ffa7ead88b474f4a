from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pbrms_ros.belief.belief import Belief
from pbrms_ros.control.controller import Controller
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Observation
from pbrms_ros.specs.guards import ALWAYS, Guard
from pbrms_ros.specs.vocabulary import load_vocabulary
from pbrms_ros.storage import share

CODES = dict(zip(".@#+/!=kE^", [0, 0, 5, 20, 22, 25, 27, 60, 80, 90], strict=True))
RIGHT, UNLOCK, FEEL, OPEN = 1, 6, 8, 9
STORED = Path(__file__).parents[1] / "stored" / "0.1.0"


@pytest.fixture(scope="module")
def fire():
    return replace(load_mission("fire"), keep_way_out=ALWAYS)


def look(picture, step=0, action=None):
    """Everything but `?`, seen from `@`, which faces right. `!` is a hot door, `=` a cold one."""
    symbols = {(r, c): s for r, line in enumerate(picture.split()) for c, s in enumerate(line)}
    cells = [(*at, CODES[s], 1 if s == "k" else -1) for at, s in symbols.items() if s != "?"]
    position = next(at for at, symbol in symbols.items() if symbol == "@")
    sure = np.ones(len(cells), np.float32)
    return Observation(0, step, position, RIGHT, np.array(cells, np.int32), sure, action)


def believe(mission, *looks):
    belief = Belief(mission)
    for seen in looks:
        belief.update(seen)
    return belief


def row(belief, layer, index, columns):
    return [getattr(belief.grid, layer).item(belief.grid.at((index, c))) for c in columns]


HALL = "######## #^....@# ########"


def test_the_forecast_grows_a_cell_a_spread_and_stops_at_walls(fire):
    belief = believe(fire, look(HALL))
    assert row(belief, "due", 1, range(1, 7)) == [0, 1, 2, 3, 4, 5]
    assert len(belief.forecast.zone) == 6


def test_paths_pay_more_where_the_fire_should_be_by_now(fire):
    belief = believe(fire, look(HALL))
    assert row(belief, "costs", 1, range(1, 6)) == [0, 4, 2, 1, 1]
    changes = belief.update(look("? ??????@", step=125))
    assert row(belief, "costs", 1, range(1, 6)) == [0, 31, 31, 4, 2]
    assert [1, 3, 0, 31] in changes.tolist()


def test_seeing_clear_ground_holds_the_forecast_back(fire):
    belief = believe(fire, look(HALL), look("? ??....@", step=125))
    assert row(belief, "due", 1, range(2, 5)) == [3, 4, 5]


def test_cells_beside_the_fire_are_blocked_just_before_it_spreads(fire):
    assert row(believe(fire, look(HALL, step=40)), "costs", 1, [2]) != [0]
    belief = believe(fire, look(HALL, step=55), look("? ??....@", step=56))
    assert row(belief, "costs", 1, [2, 3]) == [0, 2]
    assert row(belief, "tiles", 0, [1]) == [CODES["#"]]


def test_a_key_that_burns_in_reach_is_not_held(fire):
    assert believe(fire, look("@k"), look("@.", 1)).instances.inventory["key"]
    assert not believe(fire, look("@k"), look("@^", 1)).instances.inventory


def test_a_hot_door_is_remembered_and_a_cold_one_is_felt_again(fire):
    for felt, remembered in ("!!", "=+"):
        belief = believe(fire, look("@+"), look("@" + felt, 1, FEEL), look("@+", 2))
        assert row(belief, "tiles", 0, [1]) == [CODES[remembered]]


@pytest.mark.parametrize("stale", "!=")
def test_a_reading_that_no_probe_asked_for_is_ignored(fire, stale):
    assert row(believe(fire, look("@" + stale, 1, UNLOCK)), "tiles", 0, [1]) == [CODES["+"]]


def test_opening_a_hot_door_counts_as_a_flare(fire):
    for felt, spreads in (("!", 3), ("=", 0)):
        belief = believe(fire, look("@" + felt, 1, FEEL), look("@/", 2, OPEN))
        assert belief.forecast.spreads == spreads


def test_a_hot_door_is_opened_only_if_the_ground_behind_was_just_felt_to_be_clear(fire):
    def chosen(first_feel):
        controller = Controller(fire)
        controller.step(look("####### E..@=?? #######", first_feel, FEEL))
        return controller.step(look("####### E...+@! #######", 64, FEEL)).state

    assert chosen(first_feel=60) == "doorways.BREACH"
    assert chosen(first_feel=50) == "explore.EXIT"


# The fire will close the way from the key to the exit at its second spread, at step 120.
NECK = """
    #########################
    E....@.................k#
    ###.#####################
    ###^#####################
    #########################
"""


def test_a_target_is_dropped_once_the_fire_would_close_the_way_back(fire):
    def chosen(mission, step):
        controller = Controller(mission)
        controller.step(look(NECK))
        return controller.step(look("? ?????@", step)).state

    assert chosen(fire, 30) == "chain.KEY"
    assert chosen(fire, 80) != "chain.KEY"
    assert chosen(replace(fire, keep_way_out=Guard("count(exit) > 1")), 80) == "chain.KEY"


@pytest.mark.parametrize(("hall", "kept"), [(20, False), (45, True)])
def test_the_way_back_is_given_up_only_in_a_small_building(hall, kept):
    rows = ["E@" + "." * (hall - 1) + "#", *["#" + "." * hall + "#"] * (hall - 1)]
    picture = " ".join(["#" * (hall + 2), *rows, "#" * (hall + 2)])
    controller = Controller(load_mission("fire"))
    controller.step(look(picture))
    controller.spent["EXIT"] = 1
    controller.step(look(picture, step=1))
    assert controller.targets.way_out.kept == kept


def test_with_no_way_out_left_the_search_goes_on(fire):
    controller = Controller(fire)
    assert controller.step(look("######### E.^..@.k# #########")).state == "chain.KEY"


def test_the_forecast_is_bounded_however_long_the_fire_burns(fire):
    belief = believe(fire, look("^...@"), look("????@", step=10**6))
    assert 0 < len(belief.forecast.zone) <= 2 * 41**2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tile: fire", "tile: fier", r"hazard\.tile.*did you mean 'fire'"),
        ("tile: fire", "tile: floor", "must block"),
        ("stopped_by: [wall]", "stopped_by: [moat]", "unknown tile 'moat'"),
        ("alarm: hot_door", "alarm: wall", "needs a 'reading_of'"),
        ("action: feel", "action: sniff", "unknown action 'sniff'"),
        ("spreads_every: 60", "spreads_every: 0", "spreads_every"),
        ("motion: forward", "motion: up", "needs a heading"),
    ],
)
def test_a_wrong_hazard_is_named(tmp_path, old, new, message):
    path = tmp_path / "words.yaml"
    path.write_text((share() / "rm_specs/worlds/gridworld-2.yaml").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_vocabulary(path)


def test_a_snapshot_of_the_first_release_keeps_both_kinds_of_exclusion():
    """It had given up on a key beside the exit, and the fire had cut off the one at the far end."""
    controller = Controller(load_mission("fire"))
    controller.restore((STORED / "excluded-snapshot.json").read_bytes())
    exclusions = controller.targets.exclusions
    assert exclusions.given_up == {(1, 1)} and [1, 23] in exclusions.cut_off.tolist()
    # As in that release, it now gives up the way back, and goes for the far key and not the near.
    assert controller.step(look("? ?????@", 81)).target == (1, 23)
    assert np.flatnonzero(exclusions.mask).size == 1


def test_choosing_and_excluding_targets_leaves_the_belief_as_it_was(fire):
    controller = Controller(fire)
    controller.step(look(NECK))
    controller.belief.update(look("? ?????@", 80))
    before = controller.belief.save()
    targets = controller.targets
    for state in fire.states.values():
        if target := targets.find(state, None, 0.005):
            targets.give_up(target)
    assert targets.exclusions.cut_off.size and targets.exclusions.given_up
    assert controller.belief.save() == before
