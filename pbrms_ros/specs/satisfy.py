"""Whether guards can hold together, found by trying the values at which they could change."""

import ast
import copy
import math
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from operator import itemgetter

from pbrms_ros.specs.guards import Fact, Guard, bind_tree

MAX_CASES = 20_000


def can_hold(
    guards: Sequence[Guard],
    unless: Sequence[Guard] = (),
    *,
    ranges: Mapping[str, tuple[float, float]],
    never: Collection[Fact] = (),
    always: Collection[Fact] = (),
) -> bool:
    """Whether all of `guards` can be true while all of `unless` are false.

    `ranges` bounds the facts that are numbers; the others are true or false. Facts in `never` are
    false, and those in `always` true. A no is certain. What is too hard to decide gets a yes.
    """
    trees = [_Simplify().visit(copy.deepcopy(guard.tree)) for guard in (*guards, *unless)]
    facts: set[Fact] = set()

    def lookup(fact: Fact) -> itemgetter:
        facts.add(fact)
        return itemgetter(fact)

    tests = [bind_tree(tree, lookup) for tree in trees]
    wanted = [True] * len(guards) + [False] * len(unless)
    numbers = {0.0} | {
        sign * node.value
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float)
        for sign in (-1, 1)
    }
    near = {math.nextafter(n, to) for n in numbers for to in (-math.inf, n, math.inf)}

    def values(fact: Fact) -> list[float]:
        if fact.name not in ranges:
            return [False] if fact in never else [True] if fact in always else [False, True]
        low, high = ranges[fact.name]
        return [value for value in near if low <= value <= high]

    columns = {fact: values(fact) for fact in facts}
    if math.prod(map(len, columns.values())) > MAX_CASES:
        return True
    cases = (dict(zip(columns, row, strict=True)) for row in product(*columns.values()))
    return any([bool(test(case)) for test in tests] == wanted for case in cases)


class _Simplify(ast.NodeTransformer):
    """Makes a flag of each comparison that is more than one fact against numbers."""

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        terms = [node.left, *node.comparators]
        unknowns = [term for term in terms if not _is_number(term)]
        plain = len(unknowns) < 2 and all(isinstance(u, ast.Name | ast.Call) for u in unknowns)
        return node if plain else ast.Name(ast.unparse(node))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return ast.Name(ast.unparse(node))


def _is_number(node: ast.expr) -> bool:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        node = node.operand
    return isinstance(node, ast.Constant)
