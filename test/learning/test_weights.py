import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from mazes import maze_inputs
from safetensors.numpy import save_file

from pbrms_ros.agent import Agent
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.learning.curriculum import Stage
from pbrms_ros.policies import tensor_files
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.tensor_files import read_tensors, write_tensors
from pbrms_ros.policies.weights import MANIFEST, WEIGHTS
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.world import WorldOptions, make_world


@pytest.fixture
def folder(tmp_path, rescue):
    return shutil.copytree(rescue.policies, tmp_path / "weights")


def test_the_shipped_dqns_climb_through_any_clutter(rescue):
    policy = DqnPolicy.load(rescue.policies, rescue)
    for primitive in rescue.primitives:
        cases = list(maze_inputs(rescue, primitive, 60))
        assert len(cases) > 1000
        assert [given for given, right in cases if policy.act(given) not in right] == []


def test_the_shipped_dqns_lead_everyone_out_without_a_stall():
    agent, world = Agent.load(), make_world(WorldOptions(rooms=3))
    episodes = [play(agent, world, seed) for seed in range(5)]
    assert all(episode.success and not episode.stalls for episode in episodes)


def test_the_shipped_weights_are_small_and_say_where_they_came_from(rescue):
    manifest = DqnPolicy.load(rescue.policies, rescue).manifest
    assert sum(path.stat().st_size for path in rescue.policies.iterdir()) < 3_000_000
    assert manifest.command.startswith("pbrms train --out ")
    assert {"torch", "stable-baselines3"} <= set(manifest.versions)


def test_acting_imports_no_trainer():
    script = (
        "import sys, pbrms_ros; pbrms_ros.Agent.load();"
        "assert not {'torch', 'stable_baselines3', 'matplotlib', 'tensorboard'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_mission_with_some_of_the_primitives_fits(rescue):
    exploring = Stage(name="x", steps=1, machines=["explore"]).narrow(rescue)
    given, right = next(maze_inputs(exploring, "explore", 1))
    assert DqnPolicy.load(rescue.policies, exploring).act(given) in right


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda it: it["primitives"].pop("talk"), "needs the primitive 'talk'"),
        (lambda it: it["primitives"]["talk"].pop(), r"primitives.talk: .* the actions"),
        (lambda it: it["actions"].update(up=7), "actions.up: .* the code 0"),
        (lambda it: it.update(format=2), "format: should be 1"),
        (lambda it: it.update(hidden=[32, 32]), "does not match manifest.json: .*has the shape"),
        (lambda it: it.update(hidden=[10**9]), r"hidden\[0\]: should be less"),
        (lambda it: it.update(sight=2), "does not match manifest.json"),
        (lambda it: it.update(single_dqn=True), "does not match manifest.json"),
    ],
)
def test_a_manifest_that_does_not_fit(folder, rescue, edit, message):
    manifest = json.loads((folder / MANIFEST).read_text())
    edit(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        DqnPolicy.load(folder, rescue)


@pytest.mark.parametrize("change", [{"crop": 7}, {"kind": "raw"}, {"power": 3}])
def test_another_surface_does_not_fit(rescue, change):
    mission = replace(rescue, surface=override(rescue.surface, **change))
    with pytest.raises(InputError, match=rf"manifest.json:\d+: surface.{next(iter(change))}"):
        DqnPolicy.load(rescue.policies, mission)


def rewrite(change):
    return lambda path: write_tensors(path, change(read_tensors(path)[0]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "no such file"),
        (lambda path: path.with_name(MANIFEST).unlink(), "not a folder of weights"),
        (lambda path: path.write_bytes(b""), "not readable"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "not readable"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4] + bytes(4)), "checksum"),
        (lambda path: torch.save({"a": 1}, path), "not readable"),
        (lambda path: save_file({"a": np.ones(1)}, path), "no format version"),
        (rewrite(lambda it: it | {"talk/0.bias": it["talk/0.bias"] * np.nan}), "0.bias: .*finite"),
        (
            rewrite(lambda it: {k: v for k, v in it.items() if k != "talk/0.bias"}),
            "talk/0.bias is missing",
        ),
    ],
)
def test_damaged_weights(folder, rescue, damage, message):
    damage(folder / WEIGHTS)
    with pytest.raises(InputError, match=f"{folder}.*{message}"):
        DqnPolicy.load(folder, rescue)


def test_a_later_format_is_named(folder, rescue, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tensor_files, "FORMAT", 2)
        write_tensors(folder / WEIGHTS, {"a": np.ones(1)})
    with pytest.raises(InputError, match="has format 2, but this pbrms reads format 1"):
        DqnPolicy.load(folder, rescue)
