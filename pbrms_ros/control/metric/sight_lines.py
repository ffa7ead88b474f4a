"""Which cells the detector would cover from a place, if the robot turned all the way round."""

import math
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.ground import CELL_M, HINT_CENTRE, KernelLayers
from pbrms_ros.grids.kernel import Flags, Floats2, Ints, kernel
from pbrms_ros.grids.types import record

RANGE_MARGIN_M = 0.15  # The robot stops near a viewpoint, and not on it.
MAX_PLANNED_RANGE_M = 6.0
_STEPS_TO_A_CENTRE = 4


class Fan(NamedTuple):
    """Rays from a cell, one after another in each array."""

    starts: Ints  # Where each ray begins, and where the last one ends.
    offsets: Ints  # Of each cell on a ray, as a difference of flat indices.
    owned: Flags  # Many rays cross a cell. Only one owns it, so that it counts once.


KernelFan = Annotated[Fan, record(Fan)]


def planned_range_m(detector_range: float) -> float:
    return max(min(detector_range, MAX_PLANNED_RANGE_M) - RANGE_MARGIN_M, 3 * CELL_M)


@lru_cache(maxsize=2)
def fan_for(detector_range: float, width: int) -> Fan:
    """`width` is that of the map's layers."""
    starts, cells, owned = _rays(planned_range_m(detector_range) / CELL_M)
    return Fan(starts, (cells.imag * width + cells.real).astype(np.int32), owned)


@lru_cache(maxsize=2)
def _rays(radius: float) -> tuple[NDArray[np.int32], NDArray[np.complex128], NDArray[np.bool_]]:
    count = math.ceil(math.tau * radius)
    rays = []
    for way in np.exp(1j * math.tau * (np.arange(count) + 0.01) / count):
        # Each line between two cells that the ray crosses is one step, so none is diagonal and
        # no ray slips through a slanted wall.
        lines = np.arange(0.5, radius)
        crossings = np.concatenate([lines / abs(way.real), lines / abs(way.imag)])
        steps = np.repeat([np.sign(way.real), 1j * np.sign(way.imag)], len(lines))
        cells = np.concatenate([[0], steps[crossings.argsort()].cumsum()])
        rays.append(cells[: np.argmax(np.append(np.abs(cells), np.inf) > radius)])
    lengths = [len(ray) for ray in rays]
    cells = np.concatenate(rays)
    nearest_ray = np.round(np.angle(cells) / math.tau * count) % count
    owned = nearest_ray == np.repeat(np.arange(count), lengths)
    return np.cumsum([0, *lengths]).astype(np.int32), cells, owned


@kernel
def _grazes(layers: KernelLayers, offsets: Ints, cell: int) -> bool:
    """Whether a ray to a hint passes right beside another obstacle, which would hide part of it."""
    evidence, hints = layers.evidence.reshape(-1), layers.hints.reshape(-1)
    width = layers.evidence.shape[1]
    for offset in offsets:
        for side in (-1, 1, -width, width):
            beside = cell + offset + side
            if evidence[beside] > 0 and not hints[beside]:
                return True
    return False


@kernel
def in_sight(layers: KernelLayers, fan: KernelFan, values: Floats2, cell: int, out: Ints) -> int:
    """Lists in `out` the cells in sight that have a value, and returns how many they are."""
    evidence, hints = layers.evidence.reshape(-1), layers.hints.reshape(-1)
    value, offsets, owned = values.reshape(-1), fan.offsets, fan.owned
    count = 0
    for ray in range(len(fan.starts) - 1):
        # Unsigned indices spare Numba a test for negative ones.
        for step in range(np.uint32(fan.starts[ray]), np.uint32(fan.starts[ray + 1])):
            near = np.uint32(cell + offsets[step])
            if evidence[near] > 0:
                # A hint's centre lies inside the thing that the ray has met.
                if not hints[near] or _grazes(layers, offsets[fan.starts[ray] : step], cell):
                    break
                last = min(np.int64(step) + _STEPS_TO_A_CENTRE, fan.starts[ray + 1])
                for inner in range(np.int64(step), last):
                    centre = cell + offsets[inner]
                    out[count] = centre
                    count += owned[inner] and hints[centre] == HINT_CENTRE and value[centre] > 0
                break
            out[np.uint32(count)] = near
            count += owned[step] & (value[near] > 0)
    return count
