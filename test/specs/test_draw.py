import json
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from spec_files import FILES, pbrms, write_mission

from pbrms_ros.storage import share
from pbrms_ros.views.layered import Link, lay_out

PLAN = share() / "rm_specs" / "plans" / "figure-1.yaml"
ODD = ['say "hé" [x]', "$x^$ <b>&amp;</b>", "end`*a*`|{_b_}#1;", "[/bold] \\ %% fa:fa-x"]


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).findall(".//{*}text")]


def mermaid_texts(source):
    lines = [line for label in re.findall(r'"([^"]*)"', source) for line in label.split("<br>")]
    assert not re.search(r"[<>`$|*\[\]{}&%\\]", "".join(lines))
    return [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), line) for line in lines]


def test_a_mission_shows_its_states_edges_and_priorities(tmp_path, capsys):
    path = write_mission(tmp_path)
    status, source, _ = pbrms(capsys, "draw", path)
    assert status == 0
    assert 'g1n0("KEY<br>take → key<br>priority 3"):::entry' in source
    assert 'g1n0 -->|"has(key)"| g1n1' in source
    assert "<br>3 fetch.KEY<br>2 search.UNKNOWN<br>1 search.EXIT" in source
    for name in ("a.svg", "a.png", "a.pdf", "a.md"):
        assert pbrms(capsys, "draw", path, "--out", tmp_path / name)[0] == 0
    assert {"KEY", "has(key)", "fetch (one per id)", "search.EXIT"} < set(
        svg_texts(tmp_path / "a.svg")
    )
    assert Image.open(tmp_path / "a.png").convert("L").getextrema() == (0, 255)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.md").read_text(encoding="utf-8") == f"```mermaid\n{source}```\n"


def test_a_plan_and_its_snmdp(capsys):
    assert ":::choice" not in pbrms(capsys, "draw", PLAN)[1]
    source = pbrms(capsys, "draw", PLAN, "--snmdp")[1]
    [choice] = re.findall(r'(\w+)\("Player1Ready #38; Player2Ready"\):::choice', source)
    assert re.findall(rf'{choice} -->\|"(\w+)"', source) == ["passToPlayer1", "passToPlayer2"]


@pytest.mark.parametrize("name", ODD)
def test_odd_names_stay_text(tmp_path, capsys, name):
    path = write_mission(tmp_path, "mission.yaml", "fetch.KEY", json.dumps(f"{name}.{name}"))
    machine = f"name: {json.dumps(name)}\n" + FILES["fetch.yaml"].replace("KEY", json.dumps(name))
    (tmp_path / "fetch.yaml").write_text(machine)
    wanted = {name, f"{name} (one per id)"}
    assert wanted < set(mermaid_texts(pbrms(capsys, "draw", path)[1]))
    assert pbrms(capsys, "draw", path, "--out", tmp_path / "a.svg")[0] == 0
    assert wanted < set(svg_texts(tmp_path / "a.svg"))
    (tmp_path / "fetch.yaml").write_text(machine.replace("has(key)", "false"))
    assert f"the goal is unreachable from {name}:" in pbrms(capsys, "check", path)[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rescue", "--out", "a.gif"], "unknown format '.gif'"),
        (["rescue", "--snmdp"], "only a plan has one"),
        (["recsue"], "did you mean 'rescue'"),
        ([share() / "config" / "maps" / "clinic.yaml"], "a map cannot be drawn"),
    ],
)
def test_what_cannot_be_drawn_is_refused(capsys, arguments, message):
    status, _, err = pbrms(capsys, "draw", *arguments)
    assert status == 2 and message in err


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=14))
def test_no_two_boxes_overlap_in_any_graph(edges):
    sizes = {node: (20 + 15 * node, 12 + 5 * node) for node in range(7)}
    layout = lay_out(sizes, [Link(*edge, (40, 12)) for edge in edges])
    for (source, target), route in zip(edges, layout.routes, strict=True):
        assert route[0] is layout.nodes[source] and route[-1] is layout.nodes[target]
    boxes = [*layout.nodes.values(), *(box for route in layout.routes for box in route[1:-1])]
    for a, b in combinations(boxes, 2):
        assert (
            abs(a.x - b.x) > (a.width + b.width) / 2 or abs(a.y - b.y) > (a.height + b.height) / 2
        )


def test_a_page_with_words_of_its_own_is_not_overwritten(tmp_path, capsys):
    command = (
        "draw",
        write_mission(tmp_path),
        "--out",
        (page := tmp_path / "notes.md"),
        "--overwrite",
    )
    assert pbrms(capsys, *command)[0] == pbrms(capsys, *command)[0] == 0
    page.write_bytes(edited := b"# Notes\n" + page.read_bytes())
    assert "holds more than a diagram" in pbrms(capsys, *command)[2]
    assert page.read_bytes() == edited
