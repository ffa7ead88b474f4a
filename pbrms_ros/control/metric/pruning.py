"""Shortens an order of stops. Its first node is the robot and its last is home."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.control.metric.viewpoints import LOOK_S


def without_poor_stretches(
    order: NDArray[np.int32], seconds: NDArray[np.float64], worth_s: NDArray[np.float64]
) -> NDArray[np.int32]:
    """Drops each run of stops that takes longer than it is worth. No single stop of a far corner
    seems dear while the others are visited."""
    while len(order) > 2:
        times = np.append(0, seconds[order[:-1], order[1:]].cumsum())
        worth = worth_s[order].cumsum()
        # Element [i, j] is for going straight from place i to place j + 1.
        saved = times[1:] - times[:-1, None] - seconds[order[:-1, None], order[1:]]
        profit = np.triu(saved - (worth[:-1] - worth[:-1, None]), 1)
        before, last = np.unravel_index(profit.argmax(), profit.shape)
        if profit[before, last] <= 0:
            break
        order = np.delete(order, slice(before + 1, last + 1))
    return order


def within_battery(
    order: NDArray[np.int32],
    seconds: NDArray[np.float64],
    gains: NDArray[np.float64],
    seconds_left: float,
) -> NDArray[np.int32]:
    """Drops the stops that show least for their time, until the tour fits the battery."""
    while len(order) > 2 and (legs := seconds[order[:-1], order[1:]]).sum() > seconds_left:
        saved = legs[:-1] + legs[1:] - seconds[order[:-2], order[2:]]
        order = np.delete(order, 1 + np.argmin(gains[order[1:-1]] / np.maximum(saved, LOOK_S)))
    return order
