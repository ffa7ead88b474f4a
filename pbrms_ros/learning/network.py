"""The layers of a primitive's network, which training and inference both build from here."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn


def hidden_layers(inputs: int, widths: Sequence[int]) -> list[nn.Module]:
    """Dense, because a 5x5 crop is no larger than one convolution's kernel."""
    sizes = pairwise([inputs, *widths])
    return [layer for size in sizes for layer in (nn.Linear(*size), nn.ReLU())]


def q_network(inputs: int, widths: Sequence[int], actions: int) -> nn.Sequential:
    """From a flattened crop to one value per action."""
    return nn.Sequential(*hidden_layers(inputs, widths), nn.Linear(widths[-1], actions))
