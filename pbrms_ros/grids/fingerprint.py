"""Sums up all that Numba builds into a kernel: its code, and the kernels and constants it uses."""

import enum
import hashlib
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted


def fingerprint(function: Callable[..., Any]) -> str:
    """Changes if the compiled code could, and not with comments or with other parts of a file."""
    parts = _describe_function(function, visited=set())
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _describe_function(function: Any, visited: set[Any]) -> Iterator[str]:
    yield function.__qualname__
    if function in visited:
        return
    visited.add(function)
    names = tuple(_names_in(function.__code__))
    yield repr(function.__annotations__)
    yield from _describe((function.__code__, function.__defaults__), names, visited)
    for name in names:
        if name in function.__globals__:
            yield from _describe(function.__globals__[name], names, visited)


def _names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it reads, with those of its comprehensions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _describe(value: Any, names: tuple[str, ...], visited: set[Any]) -> Iterator[str]:
    """`names` are those that the kernel reads. They tell which parts of a module it may use."""
    if is_jitted(value):
        yield from _describe_function(value.py_func, visited)
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names}"
        yield from _describe(value.co_consts, names, visited)
    elif isinstance(value, ModuleType):
        if (value, names) not in visited:
            visited.add((value, names))
            used = tuple(vars(value)[name] for name in names if name in vars(value))
            yield from _describe(used, names, visited)
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _describe(item, names, visited)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, enum.EnumMeta):
        yield repr(dict(value.__members__))
    elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | enum.Enum):
        yield repr(value)
    else:  # A library's function or type, or a class of named tuples.
        yield f"{getattr(value, '__name__', type(value))} {getattr(value, '_fields', '')}"
