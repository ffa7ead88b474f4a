import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from spec_files import FIGURE_6, pbrms

from pbrms_ros.cli.kinds import kind_of
from pbrms_ros.specs.documents import read

ROOT = Path(__file__).parents[2]
SHIPPED = sorted([*ROOT.glob("rm_specs/*/*.yaml"), *ROOT.glob("config/[cm]*/*.yaml")])


def schemas_in(folder):
    return {path.name: json.loads(path.read_bytes()) for path in folder.glob("*.json")}


def faults(kind, data):
    schema = json.loads((ROOT / "schemas" / f"{kind}.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    return [error.json_path for error in Draft202012Validator(schema).iter_errors(data)]


def test_the_published_schemas_are_current(tmp_path, capsys):
    assert pbrms(capsys, "schemas", "--out", tmp_path)[0] == 0
    assert schemas_in(ROOT / "schemas") == schemas_in(tmp_path), (
        "run: pbrms schemas --out schemas --overwrite"
    )


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_an_editor_accepts_what_we_ship(path):
    document = read(path)
    assert faults(kind_of(document), document.data) == []


def test_an_editor_accepts_figure_6_and_marks_faults():
    assert faults("machine", FIGURE_6) == []
    wrong = FIGURE_6 | {"nodes": [{"name": "A", "sigma": 0}, {"name": "B", "sigam": 1}]}
    assert faults("machine", wrong) == ["$.nodes[0].sigma", "$.nodes[1]"]
