"""The guard language: facts, numbers, arithmetic, comparisons, `and`, `or` and `not`.

Python's parser builds the tree. Only the forms below are accepted, and nothing is executed.
"""

import ast
import operator
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

MAX_LENGTH = 400
MAX_DEPTH = 64  # Deeper trees would exhaust Python's stack when they are copied or compared.
MAX_NUMBER = 1e300

Subject = TypeVar("Subject")
Reader = Callable[[Subject], Any]

_WORDS = {"true": True, "false": False}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


class Fact(NamedTuple):
    """Something that a guard asks: `stalled` has no argument, `has(key)` has one."""

    name: str
    argument: str | None = None

    def __str__(self) -> str:
        return self.name if self.argument is None else f"{self.name}({self.argument})"


class Guard:
    """A parsed condition. As a pydantic field it is written as a string."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        if len(self.text) > MAX_LENGTH:
            raise ValueError(f"a guard may have at most {MAX_LENGTH} characters")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.tree = ast.parse(self.text, mode="eval").body
            if _depth(self.tree) > MAX_DEPTH:
                raise ValueError(f"a guard may be nested at most {MAX_DEPTH} deep")
            self.facts: set[Fact] = set()
            self.bind(self._note)
        except (SyntaxError, MemoryError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise ValueError(f"cannot read the guard {self.text!r}: {cause}") from None

    def bind(self, lookup: Callable[[Fact], Reader[Subject]]) -> Reader[Subject]:
        """A function of one subject, given how each fact is read from that subject."""
        return bind_tree(self.tree, lookup)

    def asks(self, name: str) -> bool:
        return any(fact.name == name for fact in self.facts)

    def thresholds(self, name: str) -> list[float]:
        """The numbers that a fact is compared with. Any other use of that fact is an error."""
        found, uses = [], 0
        for node in ast.walk(self.tree):
            uses += isinstance(node, ast.Name) and node.id == name
            if isinstance(node, ast.Compare):
                terms = [node.left, *node.comparators]
                numbers = [term.value for term in terms if isinstance(term, ast.Constant)]
                names = [term.id for term in terms if isinstance(term, ast.Name)]
                if names == [name] and len(numbers) == len(terms) - 1:
                    found += [number for number in numbers if isinstance(number, int | float)]
                    uses -= 1
        if uses:
            raise ValueError(f"{name} can only be compared with a number, as in '{name} >= 30'")
        return found

    def _note(self, fact: Fact) -> Reader[Any]:
        self.facts.add(fact)
        return bool

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Guard({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Guard) and ast.dump(self.tree) == ast.dump(other.tree)

    def __hash__(self) -> int:
        return hash(ast.dump(self.tree))

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda value: cls(str(value)),
            json_schema_input_schema=core_schema.union_schema(
                [core_schema.str_schema(), core_schema.bool_schema()]
            ),
            serialization=core_schema.to_string_ser_schema(when_used="always"),
        )


def _depth(tree: ast.AST) -> int:
    depth = 0
    level = [tree]
    while level:
        depth += 1
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return depth


def bind_tree(node: ast.expr, lookup: Callable[[Fact], Reader[Subject]]) -> Reader[Subject]:
    match node:
        case ast.Constant(value=int() | float() as number) if abs(number) <= MAX_NUMBER:
            value = float(number)  # A product of floats cannot raise an overflow.
            return lambda _: value
        case ast.Name(id=word) if word in _WORDS:
            return bind_tree(ast.Constant(_WORDS[word]), lookup)
        case ast.Name(id=name):
            return lookup(Fact(name))
        case ast.Call(
            func=ast.Name(id=name),
            args=[ast.Name(id=argument) | ast.Constant(value=str() as argument)],
            keywords=[],
        ):
            return lookup(Fact(name, argument))
        case ast.UnaryOp(op=ast.Not() | ast.USub() as sign, operand=operand):
            inner = bind_tree(operand, lookup)
            return (lambda s: not inner(s)) if isinstance(sign, ast.Not) else (lambda s: -inner(s))
        case ast.BoolOp(op=word_op, values=[first, *others]):
            left = bind_tree(first, lookup)
            right = bind_tree(ast.BoolOp(word_op, others) if others[1:] else others[0], lookup)
            if isinstance(word_op, ast.And):
                return lambda s: left(s) and right(s)
            return lambda s: left(s) or right(s)
        case ast.Compare(left=first, ops=[head, *tail], comparators=[second, *others]) if tail:
            pairs: list[ast.expr] = [
                ast.Compare(first, [head], [second]),
                ast.Compare(second, tail, others),
            ]
            return bind_tree(ast.BoolOp(ast.And(), pairs), lookup)
        case (
            ast.BinOp(left=first, op=op, right=second)
            | ast.Compare(left=first, ops=[op], comparators=[second])
        ) if type(op) in _OPERATORS:
            apply, left, right = (
                _OPERATORS[type(op)],
                bind_tree(first, lookup),
                bind_tree(second, lookup),
            )
            return lambda s: apply(left(s), right(s))
    raise ValueError(
        f"{ast.unparse(node)!r} is not allowed in a guard; use facts, numbers, + - *, "
        "comparisons, and, or, not"
    )


ALWAYS = Guard("true")
