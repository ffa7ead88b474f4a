"""Who counts as found, and who as helped."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from scenes import sight

from pbrms_ros import Agent
from pbrms_ros.belief.tracks import PATIENCE
from pbrms_ros.control.controller import Controller
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.machines.review import review_mission
from pbrms_ros.report import make_report
from pbrms_ros.worlds.world import WorldOptions, make_world

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
TALK = 8
STAYS = ["@P."] * 5
FOLLOWS = ["@P."] + ["@.."] * 4
WAIT = "{name: WAIT, target: person, primitive: walk, actions: [up, down, left, right]}"


def visits(folder, nodes, *edges):
    """A mission whose machine goes from PERSON along `edges`, each as `SOURCE TARGET guard`."""
    for name in ("visits.yaml", "look.yaml"):
        shutil.copy(STORED / name, folder)
    if "WAIT" in nodes:
        with (folder / "visits.yaml").open("a") as file:
            file.write("  - {state: visit.WAIT, priority: 1}\n")
    lines = ["instances: per_thing", f"nodes: [{{name: PERSON}}, {nodes}]", "edges:"]
    lines += ["  - {{source: {}, target: {}, when: {}}}".format(*e.split(" ", 2)) for e in edges]
    (folder / "visit.yaml").write_text("\n".join(lines))
    return load_mission(folder / "visits.yaml")


def report_after(mission, pictures):
    """Each picture is of a corridor, with walls above and below."""
    controller = Controller(mission)
    for step, picture in enumerate(pictures):
        wall = "#" * (len(picture) + 1)
        controller.step(sight(f"{wall} #{picture} {wall}", step))
    return make_report(controller)


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        ("{name: GOAL}, {name: END, terminal: true}", ["PERSON GOAL done", "PERSON END age > 2"]),
        ("{name: GOAL}, {name: END, failure: true}", ["PERSON GOAL done", "PERSON END age > 2"]),
        ("{name: GOAL}", ["PERSON GOAL done or elapsed >= 3"]),
        (f"{WAIT}, {{name: GOAL}}", ["PERSON WAIT elapsed >= 3", "WAIT GOAL true"]),
    ],
)
def test_a_timer_that_runs_out_is_no_help(tmp_path, nodes, edges):
    mission = visits(tmp_path, nodes, *edges)
    report = report_after(mission, STAYS)
    assert (len(report.people), report.helped, report.risk) == (1, 0, 1)
    assert "NOT helped, given up at step 3" in str(report)
    assert report_after(mission, FOLLOWS).helped == 1


def test_a_marked_failure_is_no_help_even_if_the_target_went(tmp_path):
    nodes = "{name: GOAL}, {name: LATE, failure: true}"
    mission = visits(tmp_path, nodes, "PERSON LATE done and age > 1", "PERSON GOAL done")
    assert report_after(mission, FOLLOWS).helped == 1
    assert report_after(mission, ["@P.", *FOLLOWS]).helped == 0


@pytest.mark.parametrize(("guard", "helped"), [("gone(person) and age > 3", 1), ("age > 3", 0)])
def test_a_wait_after_the_deed_is_help_if_its_guard_names_the_deed(tmp_path, guard, helped):
    nodes = f"{WAIT.replace('person', 'exit')}, {{name: GOAL}}"
    mission = visits(tmp_path, nodes, "PERSON WAIT done", f"WAIT GOAL {guard}")
    assert report_after(mission, FOLLOWS).helped == helped
    warnings = [each for each in review_mission(mission) if "a timer can lead" in each.message]
    assert len(warnings) == 1 - helped


def test_a_machine_needs_an_ending_that_is_no_failure(tmp_path):
    with pytest.raises(InputError, match="no goal"):
        visits(tmp_path, "{name: END, failure: true}", "PERSON END done")


def test_a_snapshot_of_the_first_release_tells_help_from_giving_up():
    controller = Controller(load_mission(STORED / "visits.yaml"))
    controller.restore((STORED / "visits-snapshot.json").read_bytes())
    fates = [
        (person.helped_step, person.given_up_step) for person in make_report(controller).people
    ]
    assert fates == [(1, None), (None, 2)]


def test_someone_lost_for_long_stays_in_the_report_and_is_counted_once(rescue):
    lost = ["@..P"] + ["@.."] * (PATIENCE + 5)
    report = report_after(rescue, lost)
    assert (len(report.people), report.helped, report.risk) == (1, 0, 1)
    report = report_after(rescue, [*lost, "@P.", "@.."])
    assert (len(report.people), report.helped) == (1, 1)


def test_a_neighbour_who_steps_near_is_not_taken_for_the_one_who_was_helped(rescue):
    controller = Controller(rescue)
    controller.step(sight("#### #P.# #.P# ####", 0, position=(1, 1)))
    controller.step(replace(sight("#### #@.# #P.# ####", 1), last_action=TALK))
    people = make_report(controller).people
    assert [(it.place.cell, it.helped_step) for it in people] == [((1, 1), 1), ((2, 2), None)]


@pytest.mark.release
def test_a_crowd_is_counted_right():
    agent = Agent.load(policy="greedy")
    world = make_world(WorldOptions(people=25))
    for seed in range(6):
        rescued = play(agent, world, seed).rescued
        report = make_report(agent.controller)
        assert len(report.people) == report.helped == rescued == 25


def test_with_nothing_seen_the_risk_is_certain(rescue):
    assert make_report(Controller(rescue)).risk == 1
