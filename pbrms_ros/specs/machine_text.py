"""Reads the text format of Toro Icarte's reward machines (Toro Icarte and others, JAIR 2022).

The original reader evaluates each line as Python. Here a line is only parsed, and just numbers,
a list of them and transitions are accepted.
"""

import ast
import re
import warnings
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pbrms_ros.errors import InputError
from pbrms_ros.specs.documents import read_text
from pbrms_ros.specs.guards import MAX_NUMBER

MAX_LINE_LENGTH = 10_000
CONSTANT = "ConstantRewardFunction"
_EXAMPLE = f"(0,1,'a&!b',{CONSTANT}(0))"
_LITERAL = re.compile(r"((?:!\s*)*)(\w+)")
_CONSTANTS = {"True": True, "False": False}
_LINE_END = re.compile(r"\r\n?|\n")
_STARTS_WITH_A_STATE = re.compile(r"\s*\d+\s*(#.*)?")
_IS_A_TRANSITION = re.compile(r"\s*\(\s*\d+\s*,\s*\d+\s*,")


class Formula:
    """A condition in disjunctive normal form, such as `a&!b|c`."""

    def __init__(self, text: str) -> None:
        self.text = "".join(text.split())
        self.terms = [[_literal(part) for part in term.split("&")] for term in text.split("|")]

    @property
    def propositions(self) -> set[str]:
        return {name for term in self.terms for name, _ in term} - _CONSTANTS.keys()

    def holds(self, labels: Container[str]) -> bool:
        return any(
            all(_CONSTANTS.get(name, name in labels) == wanted for name, wanted in term)
            for term in self.terms
        )


class Line(NamedTuple):
    """One transition."""

    number: int
    source: int
    target: int
    formula: Formula
    reward: float | str  # A constant, or the name of a function of the step.


@dataclass(frozen=True)
class MachineText:
    path: Path
    initial: int
    terminal: frozenset[int]
    lines: tuple[Line, ...]


def is_machine_text(path: Path) -> bool:
    """By its content, so that a damaged one still gets this format's messages."""
    try:
        lines = [line for _, line in _meaningful_lines(path)]
    except InputError:
        return False
    starts_so = bool(lines and _STARTS_WITH_A_STATE.fullmatch(lines[0]))
    return starts_so or any(map(_IS_A_TRANSITION.match, lines[:3]))


def read_machine_text(path: Path) -> MachineText:
    initial: int | None = None
    terminal: frozenset[int] | None = None
    lines: list[Line] = []
    for number, text in _meaningful_lines(path):
        try:
            node = _parse(text)
            if initial is None:
                initial = _state(node, "the first line should be the initial state, as in 0")
            elif isinstance(node, ast.List) and terminal is None and not lines:
                cause = "terminal states should be whole numbers, as in [2]"
                terminal = frozenset(_state(each, cause) for each in node.elts)
            else:
                lines.append(_transition(number, node))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from None
    if initial is None or not lines:
        raise InputError(f"{path}: has no transitions; each is a line such as {_EXAMPLE}")
    terminal = _absorbing(lines) if terminal is None else terminal
    if initial in terminal:
        raise InputError(f"{path}: the initial state {initial} is terminal")
    if all(line.source != initial for line in lines):
        raise InputError(f"{path}: no transition leaves the initial state {initial}")
    return MachineText(path, initial, terminal, tuple(lines))


def _meaningful_lines(path: Path) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, _LINE_END.split(read_text(path))), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def _absorbing(lines: list[Line]) -> frozenset[int]:
    """The format's first version lists no terminal states. They are those that nothing leaves."""
    left = {line.source for line in lines if line.target != line.source}
    conditional = {line.source for line in lines if line.formula.text != "True"}
    return frozenset({line.target for line in lines} - left - conditional)


def _parse(text: str) -> ast.expr:
    if len(text) > MAX_LINE_LENGTH:
        raise ValueError(f"a line may have at most {MAX_LINE_LENGTH:,} characters")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            node = ast.parse(text.replace("\xa0", " "), mode="eval").body
    except (SyntaxError, MemoryError, RecursionError) as error:
        cause = getattr(error, "msg", "nested too deeply")
        raise ValueError(f"cannot read the line: {cause}") from None
    has_trailing_comma = isinstance(node, ast.Tuple) and len(node.elts) == 1
    return node.elts[0] if isinstance(node, ast.Tuple) and has_trailing_comma else node


def _state(node: ast.expr, cause: str) -> int:
    if not (isinstance(node, ast.Constant) and type(node.value) is int and node.value < 10**9):
        raise ValueError(cause)
    return node.value


def _transition(number: int, node: ast.expr) -> Line:
    match node:
        case ast.Tuple(elts=[source, target, ast.Constant(value=str() as formula), reward]):
            cause = "a state should be a whole number from 0"
            states = _state(source, cause), _state(target, cause)
            return Line(number, *states, Formula(formula), _reward(reward))
    raise ValueError(f"should be a transition, as in {_EXAMPLE}")


def _reward(node: ast.expr) -> float | str:
    match node:
        case ast.Call(func=ast.Name(id=name), args=[amount], keywords=[]) if name == CONSTANT:
            return _amount(amount)
        case ast.Call(func=ast.Name(id=name), args=[], keywords=[]) if name != CONSTANT:
            return name
    raise ValueError(
        f"a reward should be {CONSTANT}(NUMBER) with a decimal point, or a name with no "
        "arguments, as in RewardControl()"
    )


def _amount(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number) if abs(number) <= MAX_NUMBER:
            return float(number)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=ast.Constant() as number_node):
            return _amount(number_node) * (-1 if isinstance(sign, ast.USub) else 1)
    raise ValueError(f"{CONSTANT} takes one plain number")


def _literal(text: str) -> tuple[str, bool]:
    """A proposition, and the truth that it must have."""
    if not (found := _LITERAL.fullmatch(text.strip())):
        raise ValueError(
            f"{text.strip()!r:.40} is no proposition; a formula has names, !, & and |, "
            "and no brackets"
        )
    return found[2], found[1].count("!") % 2 == 0
