"""The layers of a primitive's network, which training and inference both build from here."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from torch import nn

from pbrms_ros.messages import CHANNELS


def in_sight(size: int, sight: int | None) -> NDArray[np.intp]:
    """Indices into a flattened crop, by layer, of the cells within `sight` moves of the agent."""
    moves = abs(np.arange(size) - size // 2)
    near = moves[:, None] + moves <= (sight or size)
    return np.arange(CHANNELS * size * size).reshape(CHANNELS, size, size)[:, near]


def hidden_layers(inputs: int, widths: Sequence[int]) -> list[nn.Module]:
    """Dense, because what is in sight is no larger than one convolution's kernel."""
    sizes = pairwise([inputs, *widths])
    return [layer for size in sizes for layer in (nn.Linear(*size), nn.ReLU())]


def q_network(inputs: int, widths: Sequence[int], actions: int) -> nn.Sequential:
    """From the values in sight to one value per action."""
    return nn.Sequential(*hidden_layers(inputs, widths), nn.Linear(widths[-1], actions))
