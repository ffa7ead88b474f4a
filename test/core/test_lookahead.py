"""Choosing a target by what it costs to finish, and the ways of choosing that others can add."""

from importlib import metadata

import pytest
from scenes import sight

from pbrms_ros.control.choosers import Target, TargetChooser, registry
from pbrms_ros.control.controller import Controller
from pbrms_ros.errors import InputError
from pbrms_ros.machines import facts
from pbrms_ros.machines.mission import load_mission

# As a user of release 0.1.0 could have written them.
ERRAND = """
nodes:
  - {name: KEY}
  - {name: EXIT, entry: false}
  - {name: GOAL}
edges:
  - {source: KEY, target: EXIT}
  - {source: EXIT, target: GOAL}
"""
LOOK = "{nodes: [{name: UNKNOWN}, {name: GOAL}], edges: [{source: UNKNOWN, target: GOAL}]}"
MISSION = """
mission: errand
world: worlds/gridworld.yaml
machines: [errand.yaml, look.yaml]
priorities:
  - {state: errand.EXIT, priority: 3}
  - {state: errand.KEY, priority: 2%s}
  - {state: look.UNKNOWN, priority: 1}
"""


def mission_with(folder, errand=ERRAND, rank=""):
    (folder / "errand.yaml").write_text(errand)
    (folder / "look.yaml").write_text(LOOK)
    (folder / "mission.yaml").write_text(MISSION % rank)
    return load_mission(folder / "mission.yaml")


def corridor(row, **more):
    walls = "#" * (len(row) + 2)
    return sight(f"{walls} #{row}# {walls}", **more)


def chosen_column(mission, row, **more):
    return Controller(mission).step(corridor(row, **more)).target[1] - 1


def test_it_passes_over_the_nearest_for_one_on_the_way(tmp_path):
    assert chosen_column(mission_with(tmp_path), "k.@....k.E") == 7


def test_the_nearest_serves_while_nothing_further_on_is_known(tmp_path):
    assert chosen_column(mission_with(tmp_path), "k.@....k.?") == 0
    assert chosen_column(mission_with(tmp_path), "k.@....k#E") == 0


def test_it_looks_only_among_the_targets_within_the_ranks_limit(tmp_path):
    assert chosen_column(mission_with(tmp_path, rank=", within: 4"), "k.@....k.E") == 0


def test_it_does_not_count_on_an_edge_that_may_not_hold(tmp_path):
    every_key = ERRAND.replace("target: EXIT}", "target: EXIT, when: count(key) == 0}")
    assert chosen_column(mission_with(tmp_path, every_key), "k.@....k.E") == 0


def test_a_target_that_was_given_up_is_passed_over(tmp_path):
    controller = Controller(mission_with(tmp_path))
    controller.step(corridor("k.@..k.k.E"))
    controller.targets.give_up(Target((1, 6)))
    key = controller.mission.states["errand.KEY"]
    assert controller.targets.find(key, None, 0).cell == (1, 8)


def test_it_takes_the_chain_that_is_finished_soonest(rescue):
    picture = "########C## #k.@...k.C# ###########"
    ids = {(1, 1): 1, (0, 8): 1, (1, 7): 2, (1, 9): 2}
    assert Controller(rescue).step(sight(picture, ids=ids)).target == (1, 7)


@pytest.mark.parametrize("cupboard_of", [1, 2])
def test_the_nearest_chain_stays_unless_another_is_known_to_be_cheaper(rescue, cupboard_of):
    ids = {(1, 1): 1, (1, 7): 2, (1, 9): cupboard_of}
    assert chosen_column(rescue, "k.@...k.C", ids=ids) == 0


def test_a_cheap_chain_never_outranks_a_person(rescue):
    context = Controller(rescue).step(corridor("P......@kC", ids={"k": 1, "C": 1}))
    assert context.state == "rescue.PERSON"


class Rightmost(TargetChooser):
    finds: int = 0

    def find(self, within, risk):
        grid = self.belief.grid
        flood = self.search.building
        flood.fill(self.costs, grid.at(self.belief.position), within or 20)
        self.finds += 1
        cells = [grid.cell(index) for index in flood.reached if self.costs.item(index)]
        return Target(max(cells, key=lambda cell: cell[1]))


@pytest.fixture
def added_places(tmp_path, monkeypatch):
    """A package with two entry points, as pip would have installed it."""
    info = tmp_path / "site" / "mine-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    points = f"rightmost = {__name__}:Rightmost\nbroken = {__name__}:corridor\n"
    (info / "entry_points.txt").write_text(f"[pbrms.places]\n{points}")
    monkeypatch.syspath_prepend(info.parent)
    assert "rightmost" in metadata.entry_points(group=facts.PLACES_GROUP).names
    facts._added_places.cache_clear()
    yield
    facts._added_places.cache_clear()
    registry._added.cache_clear()


def test_another_package_adds_a_place_and_its_state_is_saved(tmp_path, added_places):
    mission = mission_with(tmp_path, ERRAND.replace("name: KEY", "name: KEY, target: rightmost"))
    controller = Controller(mission)
    assert controller.step(corridor("..@....")).target == (1, 7)
    restored = Controller(mission)
    restored.restore(controller.save())
    assert b'"finds": 1' in restored.save()


def test_a_place_that_is_no_chooser_is_refused(tmp_path, added_places):
    mission = mission_with(tmp_path, ERRAND.replace("name: KEY", "name: KEY, target: broken"))
    with pytest.raises(InputError, match=r"'broken': .* is not a TargetChooser"):
        Controller(mission)


def test_each_of_our_places_has_a_chooser():
    assert set(registry.OUR_PLACES) == set(facts.PLACES)
