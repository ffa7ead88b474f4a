"""A live view of the belief and the active task, in the terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from rich.console import Group
from rich.live import Live
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from pbrms_ros.control.controller import Controller
from pbrms_ros.grids.grid import Grid
from pbrms_ros.messages import Cell, Observation, Outcome
from pbrms_ros.specs.vocabulary import COMPASS
from pbrms_ros.text import one_line

FRAMES_PER_SECOND = 20
ROBOT_CELLS_PER_GLYPH = 4
_TEXT_ROWS = 7


def render(controller: Controller, outcome: Outcome, height: int, width: int) -> Group:
    """Shows all of the known map if it fits in height x width cells, else the agent's part."""
    belief, grid = controller.belief, controller.belief.grid
    tiles, names = belief.vocabulary.tiles, belief.vocabulary.names
    # A robot's cells are far finer than a terminal's. A wall in any of them must show.
    side = ROBOT_CELLS_PER_GLYPH if belief.vocabulary.drives else 1
    shown = grid.tiles if side == 1 else _coarsened(grid.tiles, side, belief.vocabulary.ground[1])

    def shrunk(cell: Cell) -> Cell:
        row, column = grid.at(cell)
        return row // side, column // side

    agent = shrunk(belief.position)
    rows, columns = (
        _fit(slice(span.start // side, -(-span.stop // side)), centre, size)
        for span, centre, size in zip(grid.seen(), agent, (height, width), strict=True)
    )
    glyphs = {name: (tile.symbol, tile.colour) for name, tile in tiles.items()}
    glyphs |= {name: ("█", "grey50") for name, tile in tiles.items() if tile.symbol == "#"}
    overlay = {shrunk(cell): glyphs[tile] for _, tile, cell in belief.people()}
    overlay[agent] = "@", "bold reverse"
    picture = []  # Of segments, since Rich takes several times as long to lay out a Text.
    for row in rows:
        codes = shown[row].tolist()
        line = [overlay.get((row, column)) or glyphs[names[codes[column]]] for column in columns]
        if grid.walls.size:
            cells = [(grid.top + row, grid.left + column) for column in columns]
            line = [_with_walls(glyph, grid, cell) for glyph, cell in zip(line, cells, strict=True)]
        for (symbol, style), run in groupby(line):
            cell = symbol.ljust(2, "█" if symbol == "█" else " ")
            picture.append(Segment(cell * len(list(run)), Style.parse(style)))
        picture.append(Segment.line())
    status = (
        f"step {belief.step}   rescued {outcome.rescued}   "
        f"expected inside {belief.expected:.3f}   stalls {controller.progress.stalls}"
    )
    return Group(Segments(picture), "", Text(status, "bold"), Text(one_line(controller.why())))


@contextmanager
def live_view(
    controller: Controller, rate: float
) -> Iterator[Callable[[Observation, Outcome], None]]:
    """Gives a watcher that draws, and that slows the episode to `rate` steps a second."""
    drawn = stepped = 0.0

    def watch(_: Observation, outcome: Outcome) -> None:
        nonlocal drawn, stepped
        if outcome.ended or time.monotonic() > drawn + 1 / FRAMES_PER_SECOND:
            size = live.console.size
            view = render(controller, outcome, max(size.height - _TEXT_ROWS, 5), size.width // 2)
            live.update(view, refresh=True)
            drawn = time.monotonic()
        if rate:
            time.sleep(max(0, stepped + 1 / rate - time.monotonic()))
            stepped = time.monotonic()

    with Live(auto_refresh=False) as live:
        yield watch


def _with_walls(glyph: tuple[str, str], grid: Grid, cell: Cell) -> tuple[str, str]:
    """Draws the walls to the right of a cell and below it."""
    symbol, style = glyph
    if grid.walled(cell, COMPASS.index("right")):
        symbol += "▕"
    if grid.walled(cell, COMPASS.index("down")):
        style += " underline"
    return symbol, style


def _fit(span: slice, centre: int, size: int) -> range:
    start = max(span.start, min(centre - size // 2, span.stop - size))
    return range(start, min(span.stop, start + size))


def _coarsened(tiles: NDArray[np.uint8], side: int, wall: int) -> NDArray[np.uint8]:
    height, width = tiles.shape[0] // side, tiles.shape[1] // side
    squares = tiles[: height * side, : width * side].reshape(height, side, width, side)
    return np.where((squares == wall).any(axis=(1, 3)), wall, squares.min(axis=(1, 3)))
