"""One rule for every command that writes: what exists is replaced only with --overwrite."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.errors import InputError

RUN = "run --policy greedy --rooms 2 --max-steps 5"
KEEPAWAY = "keepaway --learn 2 --episodes 1 --cap 1"


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("draw rescue --out a.svg", "a.svg"),
        ("draw rescue --out a.mmd", "a.mmd"),
        (f"{RUN} --gif a.gif", "a.gif"),
        (f"{RUN} --report a.json", "a.json"),
        (f"{RUN} --picture a.png", "a.png"),
        (f"{KEEPAWAY} --plot a.png", "a.png"),
        (f"{KEEPAWAY} --animation a.gif", "a.gif"),
        ("schemas --out .", "plan.schema.json"),
    ],
)
def test_a_file_is_replaced_only_on_request(tmp_path, monkeypatch, command, file):
    monkeypatch.chdir(tmp_path)
    Path(file).write_bytes(b"mine")
    with pytest.raises(InputError, match=f"{file}: exists already.*--overwrite"):
        CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
    assert CliRunner().invoke(app, [*command.split(), "--overwrite"]).exit_code == 0
    assert Path(file).stat().st_size > 100
