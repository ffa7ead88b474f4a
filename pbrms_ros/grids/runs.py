"""How far a round robot can go straight before it touches a point."""

import math

import numpy as np

from pbrms_ros.grids.kernel import kernel
from pbrms_ros.grids.types import Doubles, PointArray

ENDLESS_M = 1e6


@kernel
def free_runs(obstacles: PointArray, headings: Doubles, radius: float) -> Doubles:
    """From the origin, on each heading. Points beside or behind it do not hold it back."""
    xs, ys = obstacles.real.copy(), obstacles.imag.copy()
    runs = np.empty(len(headings))
    for index, heading in enumerate(headings):
        cos, sin = math.cos(heading), math.sin(heading)
        run = ENDLESS_M
        for point in range(len(xs)):
            aside = ys[point] * cos - xs[point] * sin
            ahead = xs[point] * cos + ys[point] * sin
            if abs(aside) < radius and ahead > 0:
                run = min(run, ahead - math.sqrt(radius**2 - aside**2))
        runs[index] = max(run, 0)
    return runs
