"""Compiles a function for its annotated types on import, so that no episode ever waits for it."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = Annotated[NDArray[np.uint8], numba.uint8[::1]]
Ints = Annotated[NDArray[np.int32], numba.int32[::1]]
Floats = Annotated[NDArray[np.float32], numba.float32[::1]]
Bytes2 = Annotated[NDArray[np.uint8], numba.uint8[:, ::1]]
Ints2 = Annotated[NDArray[np.int32], numba.int32[:, ::1]]
Floats2 = Annotated[NDArray[np.float32], numba.float32[:, ::1]]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    hints = [each.annotation for each in inspect.signature(function).parameters.values()]
    signature = tuple(_SCALARS[h] if isinstance(h, type) else h.__metadata__[0] for h in hints)
    return cast(Function, numba.njit([signature], cache=True)(function))
