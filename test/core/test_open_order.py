import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import sight

from pbrms_ros import Agent, tuning
from pbrms_ros.control.controller import Controller
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.plans import MCESP, FirstOption, RandomOption, save_learned
from pbrms_ros.worlds.world import WorldOptions, make_world

# As ranked, this mission leaves as soon as it sees the exit.
HASTY = """
mission: hasty
world: worlds/gridworld.yaml
machines: [search.yaml, machines/rescue.yaml]
open: {plan: plan.yaml}
priorities:
  - {state: rescue.PERSON, priority: 4}
  - {state: rescue.FIND, priority: 3}
  - {state: search.EXIT, priority: 2, open: true}
  - {state: search.UNKNOWN, priority: 1, open: true}
"""
SEARCH = """
nodes: [{name: UNKNOWN}, {name: EXIT}, {name: GOAL}]
edges: [{source: UNKNOWN, target: EXIT}, {source: EXIT, target: GOAL}]
"""
PLAN = """
plan: stay-or-go
facts: [step]
actions: [prefer]
initial: choose
states:
  choose: {transitions: [{when: step >= 0, to: go}, {when: step >= 0, to: stay}]}
  go: {}
  stay: {actions: [prefer(search.UNKNOWN)]}
"""


@pytest.fixture
def hasty(tmp_path):
    for name, text in {"hasty": HASTY, "search": SEARCH, "plan": PLAN}.items():
        (tmp_path / f"{name}.yaml").write_text(text)
    return tmp_path / "hasty.yaml"


def test_tuning_mends_a_poor_order_and_the_reason_says_so(hasty, tmp_path):
    agent = Agent.load(mission=hasty, policy="greedy")
    world = make_world(WorldOptions(rooms=2, people=12, lock=0))
    objective = tuning.OBJECTIVES["people_out"]
    learned = tuning.tune(agent, world, objective, MCESP(trials=8), range(16))
    assert [choice.chosen for choice in learned.choices] == ["stay"]
    assert tuning.compare(agent, world, objective, learned, range(12))["learned_wins"]

    save_learned(learned, tmp_path / "choices.yaml")
    controller = Controller(load_mission(hasty, tmp_path / "choices.yaml"))
    assert controller.step(sight("#### E@.? ####")).state == "search.UNKNOWN"
    assert "by a learned choice, stay" in controller.why()
    restored = Controller(controller.mission)
    restored.restore(controller.save())
    assert restored.step(sight("#### E@.? ####", 1)).state == "search.UNKNOWN"
    assert restored.step(sight("#### E@P? ####", 2)).state == "rescue.PERSON"
    assert "learned" not in restored.why()


def test_a_plan_that_waits_for_a_guard_is_asked_at_every_step(hasty):
    hasty.with_stem("plan").write_text(PLAN.replace("step >= 0", "step >= 2"))
    controller, states = Controller(load_mission(hasty), chooser=FirstOption()), []
    for step in range(3):
        controller.step(sight("#### E@.? ####", step))
        states.append(controller.order.plan_state)
    assert states == ["choose", "choose", "go"]


@given(st.randoms(use_true_random=True))
def test_no_choice_moves_a_rank_past_a_fixed_one(rescue, random):
    ranks = tuple(rank.model_copy(update={"open": random.random() < 0.7}) for rank in rescue.ranks)
    controller = Controller(replace(rescue, ranks=ranks), chooser=RandomOption(random.random()))
    controller.step(sight("@.?"))
    order = controller.order.indices
    for index, rank in enumerate(ranks):
        if not rank.open:
            assert order[index] == index and set(order[:index]) == set(range(index))


def test_the_shipped_plans_first_options_are_the_fixed_order():
    fixed, world = Agent.load(policy="greedy"), make_world(WorldOptions())
    planned = Agent(fixed.mission, fixed.policy, chooser=FirstOption())
    assert play(planned, world, 2) == play(fixed, world, 2)


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("plan", "search.UNKNOWN", "rescue.PERSON", r"plan.yaml:9: .*unknown open state"),
        ("plan", "step", "known", r"plan.yaml:7: .*write known\(TILE\)"),
        ("hasty", "open: {plan: plan.yaml}", "", "has open ranks"),
    ],
)
def test_a_plan_that_does_not_fit_is_refused(hasty, file, old, new, words):
    path = hasty.with_stem(file)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=words):
        load_mission(hasty)


def test_the_command_writes_choices_and_keeps_an_existing_file(hasty, tmp_path):
    out = tmp_path / "choices.yaml"
    command = [sys.executable, "-m", "pbrms_ros", "tune", "--mission", hasty, "--out", out]
    command += [
        "--policy",
        "greedy",
        "--rooms",
        "2",
        "--lock",
        "0",
        "--episodes",
        "40",
        "--test",
        "3",
        "--json",
    ]
    result = json.loads(subprocess.check_output(command).splitlines()[-1])
    assert result["fixed"]["episodes"] == 3 and load_mission(hasty, out).learned.episodes == 40
    again = subprocess.run(command, capture_output=True, text=True)
    assert again.returncode == 2 and "exists already" in again.stderr
