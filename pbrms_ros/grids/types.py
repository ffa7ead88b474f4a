"""More annotations for kernels: points in the plane, and named tuples of arguments."""

from typing import Annotated, Any

import numba
import numpy as np
from numpy.typing import NDArray

Point = Annotated[complex, numba.complex128]
PointArray = Annotated[NDArray[np.complex128], numba.complex128[::1]]
Doubles = Annotated[NDArray[np.float64], numba.float64[::1]]
Doubles2 = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
Counts = Annotated[NDArray[np.uint16], numba.uint16[::1]]
Counts2 = Annotated[NDArray[np.uint16], numba.uint16[:, ::1]]
Signed2 = Annotated[NDArray[np.int8], numba.int8[:, ::1]]
Offsets2 = Annotated[NDArray[np.complex64], numba.complex64[:, ::1]]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}


def record(kind: Any) -> Any:
    """Numba's type for a NamedTuple whose fields are annotated as a kernel's arguments are."""
    hints = kind.__annotations__.values()
    types = [_SCALARS[hint] if isinstance(hint, type) else hint.__metadata__[0] for hint in hints]
    return numba.types.BaseTuple.from_types(types, kind)
