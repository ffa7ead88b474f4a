"""Reward machines in Toro Icarte's text format."""

import random
from contextlib import suppress

import pytest
from spec_files import pbrms

from pbrms_ros import Agent
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.machines.reward_machine import FALL, load_reward_machine
from pbrms_ros.worlds.world import WorldOptions, make_world

TEXT = """\
0 # initial state
[7] # terminal state
(0,0,'!a&!b&!n',ConstantRewardFunction(0))
(0,3,'a&!n|b&!n',ConstantRewardFunction(-0.5))
(3,3,'!d&!n',ConstantRewardFunction(0))
(3,7,'d&!n',ConstantRewardFunction(2))
"""


@pytest.fixture
def file(tmp_path):
    def write(text=TEXT, encoding="utf-8"):
        (tmp_path / "task.txt").write_bytes(text.encode(encoding))
        return tmp_path / "task.txt"

    return write


def behaviour(path):
    machine = load_reward_machine(path)
    taken = [machine.step(s, labels) for s in machine.transitions for labels in ("", *"abdn", "dn")]
    return [(it.target, it.reward, it.ends, it.succeeds) for it in taken]


def test_it_steps_and_pays_as_written(file):
    machine = load_reward_machine(file())
    assert list(machine.transitions) == ["u0", "u3"]
    assert machine.step("u0", {"b"})[::3] == ("u3", -0.5)
    assert machine.step("u3", {"d"})[3:] == (2, True, True)
    assert machine.step("u3", {"d", "n"}) == FALL and FALL[3:] == (0, True, False)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT.replace("\n", "\r\n"), "utf-8-sig"),
        (TEXT.replace("\n", "\r"), "utf-16"),
        ("# A title\n\n" + TEXT.replace("\n", " \t\n\n  "), "utf-8"),
        (TEXT.replace(",", ", ").replace("&", " & ").replace("'", '"'), "utf-8"),
        (TEXT.replace("))", ")),"), "utf-8"),
        # The format's first version has no line of terminal states.
        (TEXT.replace("[7]", "") + "(7,7,'True',ConstantRewardFunction(0))", "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(file, text, encoding):
    assert behaviour(file(text, encoding)) == behaviour(file())


def test_an_ending_that_pays_less_is_a_failure(file):
    machine = load_reward_machine(file(TEXT + "(3,7,'n',ConstantRewardFunction(0))"))
    assert machine.step("u3", "n")[3:] == (0, True, False)
    assert machine.step("u3", "d").succeeds


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0 #", "zero #", ":1: the first line should be the initial state"),
        ("[7]", "['7']", ":2: terminal states should be whole numbers"),
        ("[7]", "[0]", ": the initial state 0 is terminal"),
        ("0 #", "9 #", ": no transition leaves the initial state 9"),
        ("(3,3,", "(3,", ":5: should be a transition"),
        ("(3,3,", "(3,3.5,", ":5: a state should be a whole number"),
        ("'!d&!n'", "'!(d|n)'", ":5: '!\\(d' is no proposition"),
        ("'!d&!n'", "'!d&!n", ":5: cannot read the line"),
        ("(-0.5)", "(-0,5)", ":4: a reward should be .* with a decimal point"),
        ("(-0.5)", "(1e999)", ":4: ConstantRewardFunction takes one plain number"),
    ],
)
def test_a_mistake_is_named_with_its_line(file, old, new, message):
    with pytest.raises(InputError, match=f"task.txt{message}"):
        load_reward_machine(file(TEXT.replace(old, new, 1)))


@pytest.mark.parametrize("old", ["0 #", "[7]", "'!d&!n'", "ConstantRewardFunction(2)", "-0.5"])
def test_nothing_in_the_file_is_run(file, tmp_path, old):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    with pytest.raises(InputError):
        load_reward_machine(file(TEXT.replace(old, code, 1)))
    assert not (tmp_path / "ran").exists()


def test_a_damaged_file_loads_or_is_refused(file):
    draws = random.Random(0)
    loaded = 0
    for _ in range(200):
        at = draws.randrange(len(TEXT))
        typed = "".join(draws.choices("0179(),'!&|[]#-.\n\0 an", k=draws.randint(0, 2)))
        with suppress(InputError):
            behaviour(file(TEXT[:at] + typed + TEXT[at + draws.randint(0, 2) :]))
            loaded += 1
    assert 20 < loaded < 180


def test_check_passes_a_sound_file_for_any_world(file, capsys):
    path = file(TEXT.replace("d", "z").replace("Rewarz", "Reward"))
    assert pbrms(capsys, "check", "--strict", path) == (0, f"{path}: a valid machine\n", "")
    status, _, errors = pbrms(capsys, "check", path, "--mission", "office")
    assert status == 2 and "no tile that can be walked on has the label z" in errors


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("(3,0,'d&!n'", ":7: never taken: it cannot hold, or an earlier line goes first"),
        ("(7,0,'a'", ":7: never taken: the state 7 is terminal"),
        ("(3,5,'n'", ":7: the state 5 is not terminal, and no transition leaves it"),
        ("(4,7,'a'", ":7: the state 4 is unreachable"),
    ],
)
def test_check_warns(file, capsys, line, message):
    status, _, errors = pbrms(capsys, "check", file(f"{TEXT}{line},ConstantRewardFunction(0))"))
    assert status == 0 and message in errors


def test_draw_shows_conditions_and_rewards(file, tmp_path, capsys):
    status, drawn, _ = pbrms(capsys, "draw", file())
    assert status == 0 and "u7" in drawn and ", -0.5" in drawn
    assert "walk → a or b" in pbrms(capsys, "draw", file(), "--mission", "office")[1]
    assert pbrms(capsys, "draw", file(), "--out", tmp_path / "task.png")[0] == 0


def test_a_machine_that_never_ends_cannot_be_planned_for(file):
    with pytest.raises(InputError, match="no goal to plan for"):
        load_mission(file(TEXT.replace("[7]", "[]").replace("(3,7", "(3,0")))


def test_a_mission_of_any_world_may_list_one(file, tmp_path):
    pytest.importorskip("minigrid")
    file("0\n[1]\n(0,1,'goal',ConstantRewardFunction(1))\n(0,0,'True',ConstantRewardFunction(0))")
    (tmp_path / "mission.yaml").write_text(
        "mission: mine\nworld: worlds/minigrid.yaml\nmachines: [task.txt, machines/reach.yaml]\n"
        "policies: minigrid\nsurface: {crop: 3}\n"
        "priorities: [{state: task, priority: 2}, {state: reach, priority: 1}]"
    )
    agent = Agent.load(mission=tmp_path / "mission.yaml")
    assert play(agent, make_world(WorldOptions(level="MiniGrid-Empty-8x8-v0")), 0).success
    assert agent.controller.spent["u0"] > 0
