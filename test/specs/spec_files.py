"""A small sound mission to spoil, and the command line to try it on."""

import pytest

from pbrms_ros.cli.main import main

FIGURE_6 = {
    "nodes": [
        {"id": 0, "name": "UNKNOWN", "peak": 5.0, "sigma": 10},
        {"id": 1, "name": "EXIT", "peak": 5.0, "sigma": 10},
        {"id": 2, "name": "GOAL"},
    ],
    "edges": [{"source": 0, "target": 1}, {"source": 1, "target": 2}],
}

FILES = {
    "words.yaml": """\
world: shed
tiles:
  floor: {code: 0, cost: 1, roam: true}
  wall: {code: 5}
  key: {code: 60, cost: 1, carried: true}
  person: {code: 70, cost: 1, moves_every: 3}
  exit: {code: 80, cost: 1, ends: true}
  unknown: {code: 255}
actions:
  up: {code: 0, motion: up}
  down: {code: 1, motion: down}
  left: {code: 2, motion: left}
  right: {code: 3, motion: right}
  take: {code: 4}
states:
  UNKNOWN: &walk {target: unknown, primitive: walk, actions: [up, down, left, right], entry: true}
  EXIT: {<<: *walk, target: exit}
""",
    "search.yaml": """\
nodes:
  - {name: UNKNOWN, peak: 5.0, sigma: 10}
  - {name: EXIT}
  - {name: GOAL}
edges:
  - {source: UNKNOWN, target: EXIT}
  - {source: EXIT, target: GOAL}
""",
    "fetch.yaml": """\
instances: per_id
nodes:
  - {name: KEY, target: key, primitive: take, actions: [up, down, left, right, take]}
  - {name: GOAL}
edges:
  - {source: KEY, target: GOAL, when: has(key)}
""",
    "mission.yaml": """\
mission: errand
world: words.yaml
machines: [search.yaml, fetch.yaml]
priorities:
  - {state: fetch.KEY, priority: 3}
  - {state: search.UNKNOWN, priority: 2}
  - {state: search.EXIT, priority: 1}
""",
}


def write_mission(folder, file=None, old="", new=""):
    """The mission's path, with one replacement made in one of its files."""
    for name, text in FILES.items():
        if name == file:
            assert old in text
            text = text.replace(old, new, 1)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "mission.yaml"


def pbrms(capsys, *arguments):
    """The exit status, the output and the errors. A traceback fails the test."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr("sys.argv", ["pbrms", *map(str, arguments)])
        main()
    return stop.value.code, *capsys.readouterr()
