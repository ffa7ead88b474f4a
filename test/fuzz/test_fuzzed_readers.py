"""Damaged input loads, or is refused with an InputError. Anything else fails.

PBRMS_FUZZ_CASES sets the cases of each test, for a longer run.
"""

import json
import os
import random
import shutil
import struct
from contextlib import suppress
from pathlib import Path

import pytest

from pbrms_ros import Agent
from pbrms_ros.control.controller import Controller
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.machines.facts import NUMBERS
from pbrms_ros.nodes.recordings.aftermath import from_bag, from_journal
from pbrms_ros.nodes.recordings.bags import Bag
from pbrms_ros.nodes.runtime.durable import DurableController
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import from_observation
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.weights import WEIGHTS
from pbrms_ros.specs.guards import Guard
from pbrms_ros.specs.satisfy import can_hold
from pbrms_ros.worlds.world import WorldOptions, make_world

CASES = int(os.environ.get("PBRMS_FUZZ_CASES", 60))
STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
WORDS = [
    *(
        "step",
        "risk",
        "done",
        "true",
        "has(key)",
        'known("a b")',
        "1",
        "0.5",
        "1e308",
        "1j",
        "None",
    ),
    *("-", "+", "*", "<", "==", ">=", "not ", " and ", " or ", "(", ")", "-1<", "1+", "1<", "(1+"),
    *("[", "]", ".", ",", "'", "\\", "\0", "é", "\ud800", "lambda:", "f'{", "**", " if ", "9" * 30),
]
ODD_VALUES = [None, True, -1, 2**70, 1e308, "", "é", "AAAA", [], {}, [[]], [0, 0], {"0": None}]


def damaged(data, draws, within=None):
    """Cut short, or with some bytes changed, dropped or repeated."""
    at = draws.randrange(within or len(data))
    length = draws.choice([1, 1, 2, 4, 64])
    middle = draws.choice([draws.randbytes(length), bytes(length), b"\xff" * length, b"9" * length])
    middle = draws.choice([middle, middle, middle, b"", data[at : at + length] * 2])
    return data[:at] if draws.random() < 0.1 else data[:at] + middle + data[at + length :]


def with_an_odd_value(text, draws):
    whole = part = json.loads(text)
    while True:
        key = draws.choice(list(part) if isinstance(part, dict) else range(len(part)))
        if not (part[key] and isinstance(part[key], dict | list)) or draws.random() < 0.1:
            part[key] = draws.choice(ODD_VALUES)
            return json.dumps(whole).encode()
        part = part[key]


def test_guards():
    draws = random.Random(0)
    accepted = 0
    for _ in range(30 * CASES):
        repeated = draws.choice(WORDS) * draws.choice([0, 0, 1, 30, 60, 130, 390])
        text = repeated + "".join(draws.choices(WORDS, k=draws.randint(1, 3)))
        try:
            guard = Guard(text + ")" * max(0, text.count("(") - text.count(")")))
        except ValueError:  # The file's reader adds the place, and makes it an InputError.
            continue
        accepted += 1
        assert hash(guard) == hash(Guard(str(guard)))
        if guard.bind(lambda _: lambda _: 0)(None):
            assert can_hold([guard], ranges=NUMBERS)
    assert accepted > CASES


def test_a_deep_guard_is_refused_by_name():
    with pytest.raises(ValueError, match="nested at most 64 deep"):
        Guard("-" * 350 + "1 < step")


def test_weights(tmp_path, rescue):
    draws = random.Random(0)
    folder = shutil.copytree(rescue.policies, tmp_path / "weights")
    whole = (folder / WEIGHTS).read_bytes()
    end = 8 + struct.unpack_from("<Q", whole)[0]
    for _ in range(CASES):
        header = with_an_odd_value(whole[8:end], draws)
        rewritten = struct.pack("<Q", len(header)) + header + whole[end:]
        for content in (rewritten, damaged(whole, draws, end)):
            (folder / WEIGHTS).write_bytes(content)
            with suppress(InputError):
                assert DqnPolicy.load(folder, rescue).manifest.mission == "rescue"


@pytest.mark.parametrize(("kind", "size"), [("BF16", 2), ("F8_E4M3", 1), ("C64", 8), ("F128", 16)])
def test_weights_of_another_number_type_are_refused_by_name(tmp_path, rescue, kind, size):
    folder = shutil.copytree(rescue.policies, tmp_path / "weights")
    tensor = {"dtype": kind, "shape": [1], "data_offsets": [0, size]}
    header = json.dumps({"__metadata__": {"pbrms": "1 0 "}, "a": tensor}).encode()
    (folder / WEIGHTS).write_bytes(struct.pack("<Q", len(header)) + header + bytes(size))
    with pytest.raises(InputError, match=f"{WEIGHTS}: .*{kind}"):
        DqnPolicy.load(folder, rescue)


def test_snapshots(rescue):
    draws = random.Random(0)
    agent = Agent.load(policy="greedy")
    play(agent, make_world(WorldOptions(rooms=2, max_steps=14)), 1)
    whole = agent.controller.save()
    unchecked = json.dumps({"format": 1, "state": json.loads(whole)["state"]}).encode()
    for _ in range(CASES):
        for content in (damaged(whole, draws), with_an_odd_value(whole, draws)):
            controller = Controller(rescue)
            with suppress(InputError):
                controller.restore(content)
                assert controller.save() == whole
        for content in (damaged(unchecked, draws), with_an_odd_value(unchecked, draws)):
            with suppress(InputError):
                Controller(rescue).restore(content)
    with pytest.raises(InputError, match="not a usable Controller snapshot"):
        Controller(rescue).restore(b"[" * 100_000)


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_journals(tmp_path, rescue, release):
    draws = random.Random(0)
    file = STORED / "controller.journal"
    if release == "this":
        file = tmp_path / "whole"
        writer = DurableController(rescue, file, pytest.fail)
        for message in Bag(STORED / "bag").read(topics.OBSERVATION, lambda it: it):
            writer.step(from_observation(message)[0], message)
        writer.journal.close()
    whole = file.read_bytes()
    episode = int(whole.splitlines()[0].split()[-1])
    path = tmp_path / "journal"
    for _ in range(CASES):
        path.write_bytes(damaged(whole, draws, draws.choice([None, 800])))
        with suppress(InputError):
            assert 0 <= from_journal(path, "rescue").report().risk <= 1
        successor = DurableController(rescue, path, complain=lambda _: None)
        successor.recover(episode)
        successor.journal.close()


@pytest.mark.parametrize("cut", [0, 100])
def test_bags(tmp_path, cut):
    draws = random.Random(0)
    whole = (STORED / "bag" / "bag.mcap").read_bytes()
    path = tmp_path / "bag.mcap"
    for _ in range(CASES // 4):
        path.write_bytes(damaged(whole[: len(whole) - cut], draws))
        with suppress(InputError):
            assert 0 <= from_bag(path, "rescue").report().risk <= 1
