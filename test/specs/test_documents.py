import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spec_files import DATA, FIGURE_6, FILES, replace_any_value, with_a_typo, write_mission

from pbrms_ros.errors import InputError
from pbrms_ros.machines.machine import load_machine
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.machines.review import review_mission
from pbrms_ros.specs.documents import MAX_BYTES, read

SEARCH = FILES["search.yaml"]
FIGURE_6_YAML = """\
nodes:
- {id: 0, name: UNKNOWN, peak: 5.0, sigma: 10}
- {id: 1, name: EXIT, peak: 5.0, sigma: 10}
- {id: 2, name: GOAL}
edges:
- {source: 0, target: 1}
- {source: 1, target: 2}
"""


def meaning(machine):
    return machine.states, list(machine.graph.edges(data="when"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("explore.json", json.dumps(FIGURE_6)),
        ("explore.json", json.dumps(FIGURE_6, indent="\t")),
        ("explore.json", json.dumps(FIGURE_6, separators=(",", ":"))),
        ("explore.yaml", FIGURE_6_YAML),
        ("explore.yaml", repr(FIGURE_6)),
    ],
)
def test_figure_6_is_a_machine(tmp_path, rescue, name, text):
    (tmp_path / name).write_text(text)
    machine = load_machine(tmp_path / name, rescue.vocabulary)
    assert list(machine.graph.edges) == [("UNKNOWN", "EXIT"), ("EXIT", "GOAL")]
    assert [(s.key, s.target, s.primitive, s.peak, s.sigma) for s in machine.states.values()] == [
        ("explore.UNKNOWN", "unknown", "explore", 5, 10),
        ("explore.EXIT", "exit", "explore", 5, 10),
    ]


@pytest.mark.parametrize(
    "content",
    [
        SEARCH.encode("utf-8-sig"),
        SEARCH.encode("utf-16"),
        SEARCH.replace("\n", "\r\n").encode("utf-8-sig"),
        SEARCH.replace("\n", "\r").encode(),
        SEARCH.replace(": ", ":\t").replace("\n", "\t# Note\n\t\n\t# Note\n").encode(),
        f"---\n# Étage\n{SEARCH}...\n".encode(),
        *(SEARCH.replace("5.0", five).encode() for five in ("5", "5e0", "+5.", "0.5E+1", '"5"')),
    ],
)
def test_other_spellings_read_like_the_clean_file(tmp_path, content):
    clean = load_mission(write_mission(tmp_path))
    (tmp_path / "search.yaml").write_bytes(content)
    assert meaning(load_mission(clean.path).machines["search"]) == meaning(clean.machines["search"])


def bomb(item):
    levels = [
        f"l{n}: &l{n} {item.replace('X', ', '.join([f'*l{n - 1}'] * 9))}" for n in range(1, 12)
    ]
    return "\n".join(["l0: &l0 {a: 1}", *levels]).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"a: 1\na: 2", ":2: repeated key 'a'"),
        (b'{"a": 1,\n "a": 2}', ":2: repeated key 'a'"),
        (b"a: {<<: {b: 1}, c: 1, c: 2}", ":1: repeated key 'c'"),
        (b"a: [1\nb: 2", ":2: expected ',' or ']'"),
        (b"a: 1\n---\nb: 2", ":2: .*another document"),
        ("a: 1\nb: é".encode("latin-1"), ":2: not UTF-8"),
        ("a:\xa01\nb: 2".encode(), ":2: .*no-break spaces"),
        (b"a:\n\tb: 1", ":2: indented with a tab"),
        (b"a: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
        (b'a: "\\e[2J"', r":1: the character '\\x1b' is not printable"),
        (b'a: "\\ud800"', "is not printable"),
        (b"#" * (MAX_BYTES + 1), "larger than the limit of 256 KiB"),
        (b"[" * 5000, "nested deeper than the limit of 20"),
        (b"a: [" + b"0," * 125_000 + b"]", ":1: past the limit of 50000 values"),
        (b"- 0.125\n" * 31_000, ":1000: past the limit of 1000 values"),
        (b"learned: a\n" + bomb("[X]"), "with aliases expanded, past the limit"),
        (b"a: &a [*a]", "past the limit"),
        (bomb("[X]"), "with aliases expanded, past the limit of 50000 values"),
        (bomb("{<<: [X]}"), "with aliases expanded, past the limit of 50000 values"),
        (b"a: &a " + b"x" * 10_000 + b"\nb: [" + b"*a," * 400 + b"]", "with aliases expanded"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused(tmp_path, content, message):
    (tmp_path / "spec.yaml").write_bytes(content)
    with pytest.raises(InputError, match=f"spec.yaml.*{message}"):
        read(tmp_path / "spec.yaml")


def test_a_fault_beside_a_merge_is_told_on_its_own_line(tmp_path):
    (tmp_path / "spec.yaml").write_text("a: &a {x: 1, y: 1}\nb:\n  <<: *a\n  x: 2\n")
    document = read(tmp_path / "spec.yaml")
    assert "spec.yaml:4: b.x: wrong" in str(document.error(["b", "x"], "wrong"))
    assert "spec.yaml:1: b.y: wrong" in str(document.error(["b", "y"], "wrong"))


def test_each_reading_is_of_the_file_as_it_is_now(tmp_path):
    for text in ("a: [1]", "a: [2]", "a: [1]"):
        (tmp_path / "spec.yaml").write_text(text)
        assert read(tmp_path / "spec.yaml").data["a"].pop() == int(text[-2])


@given(DATA, st.booleans(), st.sampled_from([None, 2, "\t"]))
def test_json_reads_as_json(tmp_path, data, escaped, indent):
    text = json.dumps({"a": data}, ensure_ascii=escaped, indent=indent)
    (tmp_path / "spec.json").write_text(text, encoding="utf-8")
    assert read(tmp_path / "spec.json").data == {"a": data}


def loads_or_is_refused(path):
    try:
        mission = load_mission(path)
    except InputError as error:
        assert str(error).startswith(str(path.parent))
        assert "\n" not in str(error)
    else:
        assert mission.fallback in mission.ranks
        assert all(each.message.startswith(str(path.parent)) for each in review_mission(mission))


@given(st.sampled_from(sorted(FILES)), st.data())
def test_any_value_anywhere_loads_or_is_refused(tmp_path, file, draws):
    path = write_mission(tmp_path)
    data = replace_any_value(read(tmp_path / file).data, draws)
    (tmp_path / file).write_text(json.dumps(data))
    loads_or_is_refused(path)


@given(st.sampled_from(sorted(FILES)), st.data())
def test_any_typo_loads_or_is_refused(tmp_path, file, draws):
    text = FILES[file]
    loads_or_is_refused(write_mission(tmp_path, file, text, with_a_typo(text, draws)))
