"""A small sound mission to spoil, and the command line to try it on."""

import pytest
from hypothesis import strategies as st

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

TEXT = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=8)
DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def replace_any_value(whole, draws):
    part = whole
    while True:
        keys = list(part) if isinstance(part, dict) else range(len(part))
        key = draws.draw(st.sampled_from(keys))
        inner = part[key]
        if not (inner and isinstance(inner, dict | list)) or draws.draw(st.integers(0, 4)) == 4:
            part[key] = draws.draw(DATA)
            return whole
        part = inner


def with_a_typo(text, draws):
    at, lost = len(text) * draws.draw(st.integers(0, 100)) // 100, draws.draw(st.integers(0, 5))
    typed = draws.draw(st.text("{}[]:,&*!|>'\"%@#-?<. \t\n019aé", max_size=4))
    return text[:at] + typed + text[at + lost :]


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
