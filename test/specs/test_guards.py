from itertools import product
from operator import itemgetter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbrms_ros.specs.guards import Fact, Guard
from pbrms_ros.specs.satisfy import can_hold

COUNTS = {"m": (0, 99), "n": (0, 99)}


def joined(parts, *operators):
    return st.builds("({} {} {})".format, parts, st.sampled_from(operators), parts)


NUMBER = st.recursive(
    st.sampled_from(["m", "n", "0", "2", "2.5", "-1", "3e0"]),
    lambda inner: joined(inner, "+", "-", "*"),
    max_leaves=2,
)
CONDITION = st.recursive(
    st.sampled_from(["a", "has(key)", "true", "false"])
    | joined(NUMBER, "<", "<=", ">", ">=", "==", "!=", "< m <="),
    lambda inner: joined(inner, "and", "or") | inner.map("(not {})".format),
    max_leaves=5,
)
CASES = [
    dict(zip([Fact("a"), Fact("has", "key"), Fact("m"), Fact("n")], row, strict=True))
    for row in product([False, True], [False, True], [0, 2, 2.7, 9], [0, 1, 3])
]


def by_python(text, case):
    names = {fact.name: value for fact, value in case.items()}
    held = names["has"]
    return eval(text, names | {"true": True, "false": False, "key": 0, "has": lambda _: held})


@given(CONDITION)
def test_a_guard_means_what_python_would(text):
    test = Guard(text).bind(itemgetter)
    assert [bool(test(case)) for case in CASES] == [bool(by_python(text, case)) for case in CASES]


@given(CONDITION, CONDITION)
def test_guards_with_a_witness_are_never_called_impossible(text, other):
    witnessed = any(by_python(text, case) and not by_python(other, case) for case in CASES)
    assert can_hold([Guard(text)], [Guard(other)], ranges=COUNTS) or not witnessed


@pytest.mark.parametrize(
    "text",
    ["false", "a and not a", "n < 0", "n > 5 and n <= 5", "3 < n < 2", "m < n and not m < n"],
)
def test_contradictions_are_found(text):
    assert not can_hold([Guard(text)], ranges=COUNTS)


@given(
    st.lists(st.sampled_from([*"()[].,:'\"\\*/<=-_ \0aé1", "not", "and", "if", "lambda"]))
    | st.text()
)
def test_any_text_is_a_guard_or_a_value_error(parts):
    try:
        guard = Guard("".join(parts))
    except ValueError as error:
        assert str(error)
    else:
        assert Guard(str(guard)) == guard
        assert isinstance(guard.bind(lambda _: int)(1), int | float)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "a.__class__",
        "[a for a in b]",
        "lambda: a",
        "(a := 1)",
        "9 ** 9 ** 9",
        "a / 0",
        "'a' * 99",
        "has(key, door)",
        "a if b else c",
        "1e999",
        "9" * 399,
        "(" * 199 + "a" + ")" * 201,
        "a or " * 100 + "a",
        "a && b",
        "",
    ],
    ids=lambda text: text[:20],
)
def test_all_else_is_refused(text):
    with pytest.raises(ValueError, match="guard"):
        Guard(text)


def test_facts_take_quoted_and_accented_names():
    assert Guard("has(clé) or known('fire door')").facts == {
        Fact("has", "clé"),
        Fact("known", "fire door"),
    }
