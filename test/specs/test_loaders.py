"""Every kind of file that we ship, saved in other ways and spoilt, through `pbrms check`."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spec_files import replace_any_value, with_a_typo

from pbrms_ros.cli.inspection import inspect
from pbrms_ros.cli.kinds import Company
from pbrms_ros.errors import InputError
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.specs.documents import read
from pbrms_ros.storage import share

SAMPLES = [
    "config/bringup.yaml",
    "config/curricula/general.yaml",
    "config/curricula/rescue.yaml",
    "config/maps/clinic.yaml",
    "config/train.yaml",
    "rm_specs/machines/chain.yaml",
    "rm_specs/worlds/gridworld-2.yaml",
]
MANIFEST = "weights/rescue/manifest.json"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("étage 2")
    for file in ("config/maps/clinic.png", "weights/rescue/weights.safetensors"):
        shutil.copy(share() / file, folder)
    return folder


def passes_or_is_refused(path):
    for finding in inspect(path, Company([path], "rescue"))[1]:
        assert finding.message.startswith(f"{path}:") and "\n" not in finding.message


@pytest.mark.parametrize("sample", [*SAMPLES, MANIFEST])
def test_line_ends_and_marks_change_nothing(folder, sample):
    text, path = (share() / sample).read_text(encoding="utf-8"), folder / "copié.yaml"
    for end, encoding in [("\r\n", "utf-8-sig"), ("\r", "utf-8"), (" \t\n", "utf-16")]:
        path.write_bytes(text.replace("\n", end).encode(encoding))
        assert read(path).data == read(share() / sample).data


@pytest.mark.parametrize("sample", SAMPLES)
@settings(max_examples=25)
@given(draws=st.data())
def test_any_value_anywhere_passes_or_is_refused(folder, sample, draws):
    data = replace_any_value(read(share() / sample).data, draws)
    (folder / "spoilt.yaml").write_text(json.dumps(data))
    passes_or_is_refused(folder / "spoilt.yaml")


@given(st.sampled_from(SAMPLES), st.data())
def test_any_typo_passes_or_is_refused(folder, sample, draws):
    text = with_a_typo((share() / sample).read_text(encoding="utf-8"), draws)
    (folder / "spoilt.yaml").write_text(text, encoding="utf-8")
    passes_or_is_refused(folder / "spoilt.yaml")


@given(draws=st.data())
def test_any_value_in_a_manifest_loads_or_is_refused(folder, rescue, draws):
    data = replace_any_value(read(share() / MANIFEST).data, draws)
    (folder / "manifest.json").write_text(json.dumps(data))
    try:
        assert DqnPolicy.load(folder, rescue).manifest.hidden == (64, 64)
    except InputError as error:
        assert str(error).startswith(str(folder))
