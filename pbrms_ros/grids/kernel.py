"""Compiles functions with Numba, and keeps the result on disk."""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

from pbrms_ros.grids.fingerprint import fingerprint

Bytes = Annotated[NDArray[np.uint8], numba.uint8[::1]]
Ints = Annotated[NDArray[np.int32], numba.int32[::1]]
Floats = Annotated[NDArray[np.float32], numba.float32[::1]]
Flags = Annotated[NDArray[np.bool_], numba.boolean[::1]]
Flags2 = Annotated[NDArray[np.bool_], numba.boolean[:, ::1]]
Bytes2 = Annotated[NDArray[np.uint8], numba.uint8[:, ::1]]
Ints2 = Annotated[NDArray[np.int32], numba.int32[:, ::1]]
FixedInts2 = Annotated[NDArray[np.int32], numba.int32[:, ::1].copy(readonly=True)]
Floats2 = Annotated[NDArray[np.float32], numba.float32[:, ::1]]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiles for the annotated types on import, so that no episode ever waits for it."""
    hints = [each.annotation for each in inspect.signature(function).parameters.values()]
    signature = tuple(_SCALARS[h] if isinstance(h, type) else h.__metadata__[0] for h in hints)
    return compiled(function, [signature])


def compiled(function: Function, signatures: list[Any] | None = None) -> Function:
    """Without signatures, it compiles at the first call, for that call's types."""
    made: Any = numba.njit(function)
    try:
        made._cache = _Cache(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder can be written.
        _explain_wait("as at every start; name a writable folder in NUMBA_CACHE_DIR to keep them")
    if signatures:
        for signature in signatures:
            made.compile(signature)
        made.disable_compile()
    if made.stats.cache_path and made.stats.cache_misses and sys.stderr.isatty():
        _explain_wait("which only the first start does")
    return cast(Function, made)


class _Cache(FunctionCache):
    """Numba's own cache watches only a function's file, but builds in what it uses of others."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, str]:
        return super()._index_key(signature, codegen), fingerprint(self._py_func)


@cache
def _explain_wait(when: str) -> None:
    print(f"pbrms: compiling the kernels, {when}", file=sys.stderr)
