"""Pictures of Keepaway: learning curves, box plots and an animation."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from pbrms_ros.keepaway.physics import (
    BALL,
    CYCLE_SECONDS,
    FACING,
    KEEPERS,
    KICKABLE,
    PLAYERS,
    POSITION,
    World,
)
from pbrms_ros.keepaway.rules import HALF_FIELD
from pbrms_ros.storage import write_atomically

WINDOW = 50  # Episodes in each point of a curve, as in the paper.
PIXELS, METRES = 360, 24.0
GRASS, LINE, KEEPER, TAKER = "#2d6a3e", "#ffffff", "#ffd23f", "#4cc9f0"


def learning_curves(runs: Mapping[str, Sequence[Sequence[float]]], path: Path) -> None:
    """For each name, the median over its runs of a moving average, with the quartiles shaded."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for seconds in runs.values():
        window = min(WINDOW, len(seconds[0]))
        averages = np.lib.stride_tricks.sliding_window_view(seconds, window, axis=1).mean(axis=2)
        low, middle, high = np.percentile(averages, [25, 50, 75], axis=0)
        episodes = window + np.arange(len(middle))
        axes.plot(episodes, middle)
        axes.fill_between(episodes, low, high, alpha=0.15)
    axes.set(xlabel="Episodes of learning", ylabel=f"Hold time (s), mean of the last {window}")
    axes.set_ylim(bottom=0)
    axes.legend(axes.lines, runs)  # A name that starts with _ would otherwise be left out.
    _save(figure, path)


def box_plots(samples: Mapping[str, Sequence[float]], title: str, path: Path) -> None:
    figure = Figure(figsize=(5, 4), layout="constrained")
    axes = figure.subplots()
    axes.boxplot(list(samples.values()))
    axes.set(xticklabels=list(samples), ylabel="Hold time (s)", yscale="log", title=title)
    _save(figure, path)


def animate(frames: Sequence[tuple[int, World]], path: Path) -> None:
    """A GIF in real time. Rings show how far each player can reach."""
    first, *others = (_frame(cycle, world) for cycle, world in frames)
    data = io.BytesIO()
    first.save(
        data, "GIF", save_all=True, append_images=others, duration=1000 * CYCLE_SECONDS, loop=0
    )
    write_atomically(path, data.getvalue())


def _frame(cycle: int, world: World) -> Image.Image:
    def pixel(point: complex) -> tuple[float, float]:
        return (point.real / METRES + 0.5) * PIXELS, (point.imag / METRES + 0.5) * PIXELS

    def square(centre: complex, half: float) -> tuple[float, ...]:
        return *pixel(centre - half * (1 + 1j)), *pixel(centre + half * (1 + 1j))

    image = Image.new("RGB", (PIXELS, PIXELS), GRASS)
    pen = ImageDraw.Draw(image)
    pen.rectangle(square(0j, HALF_FIELD), outline=LINE)
    for player in range(PLAYERS):
        at, colour = world[player, POSITION], KEEPER if player < KEEPERS else TAKER
        pen.ellipse(square(at, KICKABLE), outline=colour)
        pen.ellipse(square(at, 0.4), fill=colour)
        pen.line([pixel(at), pixel(at + KICKABLE * world[player, FACING])], colour, 2)
    pen.ellipse(square(world[BALL, POSITION], 0.25), fill=LINE, outline="black")
    pen.text((30, 10), f"{cycle * CYCLE_SECONDS:.1f} s", LINE)
    pen.text((PIXELS - 120, 10), "keepers", KEEPER)
    pen.text((PIXELS - 62, 10), "takers", TAKER)
    return image


def _save(figure: Figure, path: Path) -> None:
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=110)
    write_atomically(path, data.getvalue())
