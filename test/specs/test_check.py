import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from spec_files import FIGURE_6, FILES, pbrms, write_mission

from pbrms_ros.machines.facts import INSTANCE_FACTS, MISSION_FACTS, PLACES
from pbrms_ros.specs.vocabulary import Tile
from pbrms_ros.storage import share

WORDS, SEARCH, FETCH, MISSION = "words.yaml", "search.yaml", "fetch.yaml", "mission.yaml"
PAGE = Path(__file__).parents[2] / "docs" / "specs.md"
SHIPPED = sorted([*share().glob("rm_specs/*/*.yaml"), *share().glob("config/[cm]*/*.yaml")])

ERRORS = [
    (SEARCH, "sigma: 10", "sigma: 0", "2: nodes[0].sigma: should be greater than 0"),
    (SEARCH, "sigma: 10", "sigma: .nan", "2: nodes[0].sigma: should be a finite number"),
    (SEARCH, "sigma: 10", "sigma: true", "2: nodes[0].sigma: should be a number"),
    (
        SEARCH,
        "sigma: 10",
        "sigam: 10",
        "2: nodes[0].sigam: unknown key 'sigam'; did you mean 'sigma'",
    ),
    (
        SEARCH,
        "target: GOAL",
        "target: GOAL, peak: 1",
        "7: edges[1].peak: unknown key 'peak'; known: source, target, when",
    ),
    (SEARCH, "sigma: 10", "peak: 10", "2: repeated key 'peak'"),
    (SEARCH, "{name: EXIT}", "{name: UNKNOWN}", "3: nodes[1]: an earlier node has the same name"),
    (SEARCH, "peak: 5.0", "id: EXIT", "3: nodes[1]: an earlier node has the same name or id"),
    (SEARCH, "{name: EXIT}", "{name: LEAVE}", "3: nodes[1]: needs target, primitive, actions"),
    (SEARCH, "target: GOAL", "target: UNKNOWN", "2: nodes[0]: the goal is unreachable"),
    (SEARCH, "target: GOAL", "target: GAOL", "7: edges[1].target: unknown state 'GAOL'"),
    (FETCH, "target: key", "target: kye", "3: nodes[0].target: unknown tile 'kye'"),
    (FETCH, "target: key", "target: person", "3: nodes[0].target: person moves"),
    (FETCH, "right, take", "right, grab", "3: nodes[0].actions: unknown action 'grab'"),
    (FETCH, "has(key)", "has(kye)", "6: edges[0].when: unknown tile 'kye'"),
    (FETCH, "has(key)", "stalled", "6: edges[0].when: stalled is not about one instance"),
    (
        FETCH,
        "has(key)",
        "elapsed > age",
        "6: edges[0].when: age can only be compared with a number",
    ),
    (FETCH, "has(key)", "has(key) or", "6: edges[0].when: cannot read the guard"),
    (WORDS, "code: 5}", "code: 0}", "4: tiles.wall: code 0 belongs to 'floor'"),
    (WORDS, ", motion: left", "", "9: actions: no action has the motion 'left'"),
    (WORDS, "motion: up", "motion: forward", "9: actions: no action has the motion 'turn_left'"),
    (WORDS, "code: 5}", "code: 256}", "4: tiles.wall.code: should be less than or equal to 255"),
    (MISSION, "priority: 2", "priority: 3e0", "6: priorities[1].priority: equal priorities"),
    (MISSION, "fetch.KEY", "fetch.KYE", "5: priorities[0].state: unknown state 'fetch.KYE'"),
    (MISSION, "fetch.KEY", "search.EXIT", "4: priorities: no priority for fetch.KEY"),
    (MISSION, "fetch.yaml", "fetched.yaml", "3: machines[1]: no file 'fetched.yaml'"),
    (MISSION, "priorities", "priorites", "4: priorites: unknown key 'priorites'"),
    # These would show only at run time.
    (
        MISSION,
        "priority: 2",
        "priority: 2, when: step < 99",
        "4: priorities: there may be a step at which no state is valid",
    ),
    (FETCH, "has(key)", "has(exit)", "3: nodes[0]: the goal is unreachable from KEY"),
    (FETCH, "has(key)", "elapsed < 0", "3: nodes[0]: the goal is unreachable from KEY"),
    (
        FETCH,
        "name: KEY,",
        "name: KEY, when: age > 9 and age < 5,",
        "3: nodes[0]: KEY is never valid",
    ),
    (FETCH, "left, right", "left", "3: nodes[0]: the actions of KEY cannot take the agent right"),
    (SEARCH, "name: EXIT", "name: EXIT, target: wall", "3: nodes[1]: EXIT can only walk"),
]
WARNINGS = [
    ("priority: 1", "priority: 4", "7: priorities[2]: search.EXIT outranks exploring"),
    (
        "priority: 1",
        "priority: 1, when: false",
        "4: priorities: no state that can be chosen targets 'exit'",
    ),
    ("priority: 3", "priority: 3, when: known(person)", "can never hold, as 'person' moves"),
    (
        "priority: 3}",
        "priority: 3}\n  - {state: fetch.KEY, priority: 0, within: 4}",
        "6: priorities[1]: fetch.KEY is never chosen here: its rank at priority 3",
    ),
]


def test_everything_shipped_passes_without_a_warning(capsys):
    status, out, err = pbrms(capsys, "check", "--strict", *SHIPPED)
    assert (status, err) == (0, "")
    assert out.count(": a valid ") == len(SHIPPED) > 15


@pytest.mark.parametrize(("file", "old", "new", "message"), ERRORS, ids=[e[2][:30] for e in ERRORS])
def test_a_fault_gets_one_message_with_its_place(tmp_path, capsys, file, old, new, message):
    status, out, err = pbrms(capsys, "check", write_mission(tmp_path, file, old, new))
    [error] = [line for line in err.splitlines() if not line.startswith("pbrms: warning")]
    assert error.startswith(f"pbrms: {tmp_path / file}:{message}")
    assert (status, out) == (2, "")


@pytest.mark.parametrize(("old", "new", "message"), WARNINGS)
def test_a_doubtful_mission_passes_with_a_warning(tmp_path, capsys, old, new, message):
    assert message not in pbrms(capsys, "check", write_mission(tmp_path))[2]
    path = write_mission(tmp_path, MISSION, old, new)
    status, out, _ = pbrms(capsys, "check", "--json", path)
    assert status == 0
    assert any(message in each for each in json.loads(out)["files"][str(path)]["warnings"])
    assert pbrms(capsys, "check", "--strict", path)[0] == 2


def test_edges_that_hide_others_or_loop_are_found(tmp_path, capsys):
    edges = "target: EXIT, when: true}\n  - {source: EXIT, target: UNKNOWN, when: true}"
    status, _, err = pbrms(capsys, "check", write_mission(tmp_path, SEARCH, "target: EXIT}", edges))
    assert status == 2
    assert "search.yaml:8: edges[2]: never taken: an earlier edge" in err
    assert "the edges through EXIT, UNKNOWN always hold" in err


def test_weights_that_do_not_fit_are_found(tmp_path, capsys):
    shutil.copytree(share() / "weights" / "casualty", tmp_path / "trained")
    path = write_mission(tmp_path, MISSION, "priorities", "policies: trained\npriorities")
    status, _, err = pbrms(capsys, "check", path)
    assert status == 2
    assert "does not fit the mission 'errand', which needs the primitive 'walk'" in err


def test_weights_that_do_not_match_their_manifest_are_found(tmp_path, capsys):
    manifest = shutil.copytree(share() / "weights" / "rescue", tmp_path / "w") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"hidden": [32, 32]}))
    assert "does not match manifest.json" in pbrms(capsys, "check", manifest)[2]


def test_a_lone_machine_is_read_with_its_mission(tmp_path, capsys):
    mission, machine = write_mission(tmp_path), tmp_path / FETCH
    assert pbrms(capsys, "check", machine, mission)[0] == 0
    assert pbrms(capsys, "check", machine, "--mission", mission)[0] == 0
    assert "--mission names another" in pbrms(capsys, "check", machine)[2]
    (tmp_path / "figure.json").write_text(json.dumps(FIGURE_6))
    assert pbrms(capsys, "check", tmp_path / "figure.json")[0] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stages: [{name: a, steps: 9, goal: tlak}]", "unknown primitive 'tlak'"),
        ("stages: [{name: a, steps: 9, worlds: [{window: 4}]}]", "should be odd"),
        ("stages: [{name: a, steps: 9, worlds: [{rooms: 1}]}]", "greater than or equal to 2"),
        ("plan: p\ninitial: b\nstates: {a: {}}", "unknown state 'b'"),
        ("image: a.pgm\nresolution: 1", "origin: this key is required"),
        ("people: [[1, 2], [3]]", "people[1]"),
        ("/**: {ros__parameters: {romos: 3}}", "did you mean 'rooms'"),
        (FILES[WORDS].replace(" cost: 1,", ""), "can walk nowhere"),
        ("stages: [{name: a, steps: 9, worlds: [{lock: 0,5}]}]", "a stray ',5'; write numbers"),
        ("stages: [{name: a, steps: 9, machines: []}]", "machines: should have at least 1 item,"),
        ("image: a.pgm\nresolution: 0,05", "a valid number, not '0,05'; write numbers with a"),
        ("- a list", "has the keys of none of these"),
    ],
)
def test_every_kind_of_file_is_checked(tmp_path, capsys, text, message):
    (tmp_path / "file.yaml").write_text(text)
    status, out, err = pbrms(capsys, "check", tmp_path / "file.yaml", SHIPPED[0])
    assert status == 2
    assert err.startswith(f"pbrms: {tmp_path / 'file.yaml'}:") and message in err
    assert out.startswith(f"{SHIPPED[0]}: a valid")


def test_a_shipped_name_and_a_manifest_are_checked(capsys):
    manifest = share() / "weights" / "casualty" / "manifest.json"
    status, out, _ = pbrms(capsys, "check", "rescue", manifest)
    assert (status, re.findall("a valid (.*)", out)) == (0, ["mission", "manifest"])
    assert "does not fit the mission" in pbrms(capsys, "check", manifest, "--mission", "rescue")[2]


def test_a_tilde_is_home_or_else_part_of_the_name(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    write_mission(tmp_path).rename("~draft.yaml")
    assert pbrms(capsys, "check", "~draft.yaml")[0] == 0
    assert pbrms(capsys, "draw", "~draft.yaml", "--out=~/a.mmd")[0] == 0
    assert (tmp_path / "home" / "a.mmd").read_text(encoding="utf-8").startswith("flowchart")


def test_checking_imports_nothing_heavy():
    script = (
        "import atexit, sys; from pbrms_ros.cli.main import main;"
        "atexit.register(lambda: print({'torch', 'numba', 'rclpy'} & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", script, "check", *SHIPPED, share() / "config" / "bringup.yaml"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "set()"


def test_the_manual_lists_every_fact_and_place():
    page = PAGE.read_text(encoding="utf-8")
    listed = set(re.findall(r"^\| `(\w+)", page, re.M))
    assert {*MISSION_FACTS, *INSTANCE_FACTS, *PLACES, *Tile.model_fields} - listed <= {"colour"}


def test_the_manuals_example_and_commands_work(tmp_path, capsys, monkeypatch):
    page = PAGE.read_text(encoding="utf-8")
    mission = write_mission(tmp_path)
    for name, text in zip(
        (WORDS, FETCH, MISSION), re.findall(r"```yaml\n(.*?)```", page, re.S), strict=False
    ):
        (tmp_path / name).write_text(text)
    assert pbrms(capsys, "check", mission)[:2] == (0, f"{mission}: a valid mission\n")
    for folder in ("rm_specs", "config"):
        (tmp_path / folder).symlink_to(share() / folder)
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^pbrms (.*)", page, re.M):
        assert pbrms(capsys, *command.split())[0] == 0
    assert (tmp_path / "choices.svg").stat().st_size
