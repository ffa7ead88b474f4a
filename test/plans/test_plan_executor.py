import random

import pytest

from pbrms_ros.errors import InputError
from pbrms_ros.plans import (
    NOEVENT,
    Action,
    Executor,
    Frozen,
    Plan,
    RandomOption,
    Sarsa,
    deterministic_plan,
    load_plan,
    save_plan,
    snmdp_graph,
)


def make(states, **more):
    return Plan.model_validate(
        {"plan": "test", "initial": "a", "events": ["go", "other"], "states": states, **more}
    )


def go(to, when="true", **more):
    return {"event": "go", "when": when, "to": to, **more}


def test_actions_start_continue_and_stop():
    plan = make(
        {
            "a": {"actions": ["walk", "look(left)"], "transitions": [go("b")]},
            "b": {"actions": ["walk", "look(right)"]},
        },
        final=["b"],
    )
    executor = Executor(plan)
    assert executor.start({}).started == [Action("walk"), Action("look", "left")]
    assert not executor.finished
    step = executor.fire("go", {})
    assert step.stopped == [Action("look", "left")]
    assert step.continued == [Action("walk")]
    assert step.started == [Action("look", "right")]
    assert executor.finished
    assert executor.fire("go", {}) is None


def test_uncaught_events_leave_the_state_as_it_is():
    executor = Executor(make({"a": {"transitions": [go("b", "has(key)")]}, "b": {}}))
    executor.start({})
    assert executor.fire("other", {"has(key)": True}) is None
    assert executor.fire("go", {"has(key)": False}) is None
    assert executor.state == "a"
    assert executor.fire("go", {"has(key)": True}).state == "b"


def test_noevent_takes_no_time():
    plan = make(
        {
            "a": {"actions": ["walk"], "transitions": [go("b")]},
            "b": {"actions": ["wave"], "transitions": [{"when": "ready", "to": "c"}]},
            "c": {"actions": ["walk"]},
        }
    )
    executor = Executor(plan)
    executor.start({})
    step = executor.fire("go", {"ready": True})
    assert (step.state, step.started, step.stopped) == ("c", [], [])
    executor.start({})
    assert executor.fire("go", {"ready": False}).state == "b"
    assert executor.fire(NOEVENT, {"ready": True}).state == "c"


def test_a_guarded_loop_without_time_is_an_error_and_not_a_hang():
    plan = make(
        {"a": {"transitions": [{"to": "b"}]}, "b": {"transitions": [{"when": "x", "to": "a"}]}}
    )
    with pytest.raises(InputError, match="a -> b -> a"):
        Executor(plan).start({"x": True})


def test_a_higher_priority_is_never_open_to_choice():
    transitions = [go("b"), go("c"), go("flee", "fire", priority=1)]
    executor = Executor(
        make({"a": {"transitions": transitions}, "b": {}, "c": {}, "flee": {}}), RandomOption()
    )
    ends = {True: set(), False: set()}
    for fire in [True, False] * 20:
        executor.start({})
        step = executor.fire("go", {"fire": fire})
        ends[fire].add(step.state)
        assert [each.learned for each in step.decisions] == ([] if fire else [False])
    assert ends == {True: {"flee"}, False: {"b", "c"}}


def overlapping(count, levels=1):
    facts = [f"g{index}" for index in range(count)]
    transitions = [go(f"to_{f}", f, priority=i % levels) for i, f in enumerate(facts)]
    states = {"a": {"transitions": transitions}} | {f"to_{fact}": {} for fact in facts}
    return make(states, facts=facts)


def test_thirty_overlapping_guards_cost_only_what_is_met():
    plan, draw = overlapping(30), random.Random(0)
    executor = Executor(plan, Sarsa())
    for _ in range(50):
        executor.start({})
        executor.fire("go", {fact: draw.random() < 0.5 for fact in plan.facts})
    assert len(executor.met) == 50
    assert len(snmdp_graph(plan)) == 31 + 1
    assert len(snmdp_graph(plan, executor.met)) == 31 + 50 + 1


@pytest.mark.parametrize("levels", [1, 2])
def test_the_deterministic_plan_acts_as_the_frozen_choices_do(levels, tmp_path):
    plan, draw, learner = overlapping(6, levels), random.Random(1), Sarsa(epsilon=0.5)
    cases = [{f: bits >> i & 1 for i, f in enumerate(plan.facts)} for bits in range(1, 64)]
    executor = Executor(plan, learner)
    for case in draw.choices(cases[::3], k=200):
        executor.start(case)
        executor.fire("go", case)
        learner.reward(draw.random())
        learner.end_episode()
    save_plan(deterministic_plan(plan, learner.result(plan)), tmp_path / "fixed.yaml")
    fixed = Executor(load_plan(tmp_path / "fixed.yaml"), RandomOption())
    frozen = Executor(plan, Frozen(plan, learner.result(plan)))
    learned = set()
    for case in cases:
        fixed.start(case), frozen.start(case)
        step, expected = fixed.fire("go", case), frozen.fire("go", case)
        assert (step.state, step.decisions) == (expected.state, [])
        learned |= {each.learned for each in expected.decisions}
    assert learned == {True, False}
