"""Success at each evaluation, one panel per stage, in the manner of the paper's Figure 8."""

import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

Curve = Sequence[tuple[int, float]]  # One run's steps into the stage, and its success there.
Panel = tuple[str, Sequence[Curve]]


def draw_curves(panels: Sequence[Panel]) -> bytes:
    """A PNG of the mean and deviation over runs. A run that stopped early keeps its last value."""
    columns = min(len(panels), 5 if len(panels) > 9 else 3)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(1 + 2.4 * columns, 0.7 + 1.9 * rows), layout="constrained")
    for index, (title, curves) in enumerate(panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        longest = max(curves, key=len)
        steps = np.array([step for step, _ in longest]) / 1000
        values = np.array([np.interp(steps * 1000, *np.transpose(curve)) for curve in curves])
        mean, deviation = values.mean(0), values.std(0)
        axes.fill_between(steps, mean - deviation, np.minimum(mean + deviation, 1), alpha=0.25)
        axes.plot(steps, mean, marker="o", markersize=3)
        axes.set_title(title, fontsize=10, parse_math=False)
        axes.set(xlim=(0, steps[-1] * 1.05), ylim=(-0.03, 1.05))
        axes.grid(alpha=0.3)
    figure.supxlabel("Thousand steps into the stage", fontsize=10)
    figure.supylabel("Success on held-out levels", fontsize=10)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
