import copy
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbrms_ros.errors import InputError
from pbrms_ros.plans import (
    Learned,
    Plan,
    Vocabulary,
    load_learned,
    load_plan,
    plan_graph,
    save_learned,
    save_plan,
    snmdp_graph,
)
from pbrms_ros.specs import documents
from pbrms_ros.storage import share

PLANS = share() / "rm_specs" / "plans"
FIGURE_1 = PLANS / "figure-1.yaml"


@pytest.mark.parametrize("path", sorted(PLANS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_plans_survive_saving_and_can_be_drawn(path, tmp_path):
    plan = load_plan(path)
    save_plan(plan, tmp_path / "copy.yaml")
    assert load_plan(tmp_path / "copy.yaml") == plan
    for graph in (plan_graph(plan), snmdp_graph(plan)):
        assert all(label for _, label in graph.nodes(data="label"))
        assert all(label for *_, label in graph.edges(data="label"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("to: passToPlayer1", "to: passToPlayr1", r":14: .*did you mean 'passToPlayer1'"),
        ("when: Player1Ready", "when: Ready", r":14: .*unknown fact 'Ready'"),
        ("when: Player1Ready", "when: a.b", r":14: .*not allowed in a guard"),
        ("{event: player2calling", "{event: call", r":16: .*unknown event 'call'"),
        ("{event: player2calling", "{evnt: call", r":16: .*did you mean 'event'"),
        ("    actions: [holdBall]", "    actions: [hold]", r":12: .*unknown action 'hold'"),
        ("    actions: [holdBall]", "    actions: [holdBall, holdBall]", "listed twice"),
        ("    actions: [holdBall]", "    actions: ['hold it']", r"name\(argument\)"),
        ("initial: holdBall", "initial: start", r":8: initial: unknown state"),
        ("final: [", "final: [holdBall, ", "a final state cannot be left"),
        ("to: moveToPlayer2", "to: holdBall", r":19: .*no transition leads here"),
        ("      - {event: p", "      - {to: holdBall}\n      - {event: p", "takes no time"),
        ("plan: figure-1", "plan: figure-1\nversion: 2", r":2: version"),
    ],
)
def test_a_faulty_plan_is_refused_with_its_line(old, new, message, tmp_path):
    path = tmp_path / "plan.yaml"
    path.write_text(FIGURE_1.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_plan(path)


def test_a_host_refuses_words_that_it_does_not_have():
    plan = load_plan(FIGURE_1)
    with pytest.raises(InputError, match=r":6: facts\[1\]: unknown fact 'Player2Ready'"):
        load_plan(FIGURE_1, Vocabulary(plan.events, ["Player1Ready"], plan.actions))


def test_figure_2_is_derived_from_figure_1():
    graph = snmdp_graph(load_plan(FIGURE_1))
    name = dict(graph.nodes(data="label"))
    edges = [(name[source], label, name[to]) for source, to, label in graph.edges(data="label")]
    both = "Player1Ready & Player2Ready"
    figure_2 = [
        ("holdBall", "takerApproaching", "holdBall"),
        ("holdBall", "takerApproaching", "Player1Ready"),
        ("holdBall", "takerApproaching", "Player2Ready"),
        ("holdBall", "takerApproaching", both),
        ("Player1Ready", "passToPlayer1", "passToPlayer1"),
        ("Player2Ready", "passToPlayer2", "passToPlayer2"),
        (both, "passToPlayer1", "passToPlayer1"),
        (both, "passToPlayer2", "passToPlayer2"),
    ]
    left_out_of_the_figure = [
        ("holdBall", "player2calling", "true"),
        ("true", "moveToPlayer2", "moveToPlayer2"),
    ]
    assert sorted(edges) == sorted(figure_2 + left_out_of_the_figure)
    assert [name[node] for node, choice in graph.nodes(data="choice") if choice] == [both]


def test_guards_that_exclude_each_other_make_no_choice(tmp_path):
    text = FIGURE_1.read_text().replace("when: Player1Ready", "when: Player2Ready < 5")
    path = tmp_path / "plan.yaml"
    path.write_text(text.replace("when: Player2Ready,", "when: Player2Ready >= 5,"))
    graph = snmdp_graph(load_plan(path))
    assert not any(choice for _, choice in graph.nodes(data="choice"))
    assert not graph.has_edge("holdBall", "holdBall")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "plans.md").read_text()
    plan, learned = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("plan.yaml").write_text(plan)
    assert load_plan("plan.yaml").final == ("left", "right")
    script = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0]
    exec(script.replace("rm_specs/plans/figure-1.yaml", str(FIGURE_1)), {})
    assert Path("learned.yaml").read_text() == learned


NAMES = st.sampled_from(["a", "b", "c", "on", "null", "Tür", "x-1"])
GUARDS = st.sampled_from(["true", "p", "not p", "p and q > 1e-3", "q(on) <= 2"])
PLAN_DATA = st.fixed_dictionaries(
    {
        "plan": NAMES,
        "description": st.text("é#: '\n\"-1", max_size=8),
        "events": st.just(["tick", "no"]),
        "facts": st.just(["p", "q"]),
        "actions": st.just(["go"]),
        "initial": st.just("s0"),
        "states": st.lists(
            st.tuples(
                st.lists(st.sampled_from(["go", "go(1.50)", "go(no)"]), unique=True),
                st.lists(st.tuples(st.sampled_from(["tick", "no"]), GUARDS, st.integers(-1, 1))),
            ),
            min_size=1,
            max_size=4,
        ).map(
            lambda states: {
                f"s{n}": {
                    "actions": actions,
                    "transitions": [
                        {"event": event, "when": guard, "to": f"s{to % len(states)}", "priority": p}
                        for to, (event, guard, p) in enumerate([("tick", "p", 0), *edges], n + 1)
                    ],
                }
                for n, (actions, edges) in enumerate(states)
            }
        ),
    }
)


@given(
    PLAN_DATA, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"])
)
def test_any_plan_reads_back_however_it_is_saved(tmp_path, data, encoding, line_end):
    plan, path = Plan.model_validate(data), tmp_path / "plan.yaml"
    save_plan(plan, path)
    path.write_text(path.read_text("utf-8"), encoding, newline=line_end)
    assert load_plan(path) == plan


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


@given(st.data(), st.sampled_from([None, True, -1, 1.5, "", "s9", "1 +", [], [[]], {}, {"to": 1}]))
def test_a_damaged_plan_is_drawn_or_refused_with_its_line(tmp_path, data, junk):
    damaged, path = copy.deepcopy(data.draw(PLAN_DATA)), tmp_path / "plan.json"
    holder, key = data.draw(st.sampled_from(list(places(damaged))))
    holder[key] = junk
    path.write_text(json.dumps(damaged, indent=1))
    try:
        plan = load_plan(path)
    except InputError as error:
        assert re.match(rf"{re.escape(str(path))}:\d+: ", str(error))
    else:
        assert set(plan.states) <= set(snmdp_graph(plan))


def test_learned_choices_of_any_size_are_read_back(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 1000)
    monkeypatch.setattr(documents, "MAX_VALUES", 100)
    names = [f"s{number}" for number in range(20)]
    either = {"transitions": [{"event": "go", "to": to} for to in names[:2]]}
    states = dict.fromkeys(names, either)
    plan = Plan(plan="wide", initial="s0", events=["go"], states=states)
    choice = {"event": "go", "guards": ["true"], "chosen": "s1", "options": {"s0": {}, "s1": {}}}
    choices = [{"state": name, **choice} for name in names]
    learned = Learned(learned="wide", learner="sarsa", episodes=1, choices=choices)
    save_learned(learned, tmp_path / "learned.yaml")
    assert (tmp_path / "learned.yaml").stat().st_size > 2000
    assert load_learned(tmp_path / "learned.yaml", plan) == learned
