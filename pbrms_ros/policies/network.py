"""A primitive's network: what it sees, and its layers as a folder of weights stores them.

The layers are dense, because what is in sight is no larger than one convolution's kernel.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import CHANNELS
from pbrms_ros.policies.tensor_files import Arrays


def in_sight(size: int, sight: int | None) -> NDArray[np.intp]:
    """Indices into a flattened crop, by layer, of the cells within `sight` moves of the agent."""
    moves = abs(np.arange(size) - size // 2)
    near = moves[:, None] + moves <= (sight or size)
    return np.arange(CHANNELS * size * size).reshape(CHANNELS, size, size)[:, near]


def network_inputs(mission: Mission, sight: int | None) -> NDArray[np.intp]:
    """Indices into a flattened PolicyInput.crop. A robot's network reads all of its vector."""
    if mission.vocabulary.drives:
        return np.arange(*mission.input_shape)
    return in_sight(mission.surface.crop, sight)


class QNetwork:
    """Runs a trained network in NumPy, since importing torch takes longer than most episodes.

    The arrays have the names that torch gives to Linear layers with a ReLU between each two.
    """

    def __init__(self, arrays: Arrays, sizes: Sequence[int]) -> None:
        """`sizes` are those of the input and of each layer. Raises ValueError on a misfit."""
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            shapes |= {f"{2 * layer}.weight": (outputs, inputs), f"{2 * layer}.bias": (outputs,)}
        for name in shapes | arrays:
            if name not in shapes or name not in arrays:
                raise ValueError(f"{name} is {'missing' if name in shapes else 'not expected'}")
            if arrays[name].shape != shapes[name]:
                raise ValueError(f"{name} has the shape {arrays[name].shape}, not {shapes[name]}")
        ordered = [arrays[name] for name in shapes]
        *self._hidden, self._last = zip(ordered[::2], ordered[1::2], strict=True)

    def __call__(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        for weight, bias in self._hidden:
            values = np.maximum(weight.dot(values) + bias, 0)
        return self._last[0].dot(values) + self._last[1]
