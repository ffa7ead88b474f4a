"""Paints the frames of an episode's animation. Lengths are in pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import matplotlib as mpl
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import HEADINGS, UNKNOWN, Cell

PANEL, GAP, LANE, HEADER = 400, 14, 14, 54
WIDTH = 2 * PANEL + 3 * GAP
PANEL_LEFTS = GAP, 2 * GAP + PANEL
SHADES = 24
PAPER, INK, FAINT, ROBOT, TRAIL = "#ffffff", "#202124", "#eceef1", "#ff2d95", "#f7b5d6"
UNSEARCHED = "#ffd966"
LANE_COLOURS = ("#5f6b7a", "#f08c00", "#4287f5", "#3ca03c", "#a855f7", "#c83c3c")

# Pillow's own font has no accented letters.
_FONT_FILE = Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_SMALL, _LARGE = (ImageFont.truetype(_FONT_FILE, size) for size in (11, 14))


@dataclass(frozen=True)
class Shot:
    step: int
    corner: Cell
    tiles: NDArray[np.uint8]
    shades: NDArray[np.uint8]  # 0 where the surface has no height.
    trail: list[Cell]  # It ends at the agent.
    people: list[tuple[Cell, str]]
    target: Cell
    rescued: int
    expected: float
    unsearched: NDArray[np.bool_] | None = None  # Floor that a robot has yet to search.
    walls: NDArray[np.uint8] | None = None  # Between cells, with a bit for each heading.


class Painter:
    """What all frames share is painted once, and the rest straight in the GIF's palette."""

    def __init__(self, mission: Mission, shots: Sequence[Shot], tasks: Sequence[str]) -> None:
        """`tasks` has the active state of every step."""
        self._tasks, tiles = tasks, mission.vocabulary.tiles
        corners = np.array([shot.corner for shot in shots])
        self._corner = corners.min(axis=0) - 1
        ends = corners + [shot.tiles.shape for shot in shots]
        self._shape = ends.max(axis=0) + 1 - self._corner
        scale = PANEL / self._shape.max()
        self._scale = int(scale) if scale >= 3 else scale
        height, width = (max(1, round(side * self._scale)) for side in self._shape)
        self._size = width, height

        colours = np.zeros((UNKNOWN + 1, 3), np.uint8)
        for tile in tiles.values():
            colours[tile.code] = ImageColor.getrgb(tile.colour)
        heat = mpl.colormaps["viridis"](np.linspace(0, 1, SHADES + 1), bytes=True)[:, :3]
        self._palette = _palette(heat, colours)
        self._tile_inks, self._heat_inks = (
            np.asarray(self._indexed(Image.fromarray(table[None])))[0] for table in (colours, heat)
        )

        self._unsearched_ink = self._indexed(Image.new("RGB", (1, 1), UNSEARCHED)).getpixel((0, 0))
        keys = {name: tile.colour for name, tile in tiles.items() if not tile.roam}
        legend = _legend(keys | ({"not searched": UNSEARCHED} if mission.vocabulary.drives else {}))
        self._least_radius = 5 if mission.vocabulary.drives else 3
        self._time_line = _TimeLine(mission, tasks)
        self._time_line_top = top = HEADER + height + legend.height
        backdrop = Image.new("RGB", (WIDTH, top + self._time_line.empty.height), PAPER)
        backdrop.paste(legend, (0, HEADER + height))
        backdrop.paste(self._time_line.empty, (0, top))
        pen, unseen = ImageDraw.Draw(backdrop), tiles["unknown"].colour
        for left, title in zip(PANEL_LEFTS, ("Belief", "Reward surface"), strict=True):
            pen.text((left, HEADER - 17), title, INK, _SMALL)
            pen.rectangle((left, HEADER, left + PANEL - 1, HEADER + height - 1), unseen)
        self._backdrop, self._bars = self._indexed(backdrop), self._indexed(self._time_line.full)

    def paint(self, shot: Shot) -> Image.Image:
        image = self._backdrop.copy()
        image.paste(self._indexed(self._caption(shot)))
        for left, panel in zip(PANEL_LEFTS, self._panels(shot), strict=True):
            image.paste(panel, (left + (PANEL - panel.width) // 2, HEADER))
        so_far = 0, 0, self._time_line.x(shot.step + 1) + 1, self._bars.height
        image.paste(self._bars.crop(so_far), (0, self._time_line_top))
        return image

    def _caption(self, shot: Shot) -> Image.Image:
        image = Image.new("RGB", (WIDTH, 2 * GAP), PAPER)
        pen = ImageDraw.Draw(image)
        pen.text((GAP, 8), f"step {shot.step}", INK, _LARGE)
        pen.text((GAP + 110, 8), _one_line(self._tasks[shot.step]), INK, _LARGE)
        score = f"rescued {shot.rescued}     expected still inside {shot.expected:.3f}"
        pen.text((PANEL_LEFTS[1], 8), score, INK, _LARGE)
        return image

    def _panels(self, shot: Shot) -> list[Image.Image]:
        (row, column), (rows, columns) = shot.corner - self._corner, shot.tiles.shape
        known = np.s_[row : row + rows, column : column + columns]
        ground = np.full(self._shape, self._tile_inks[UNKNOWN])
        ground[known] = self._tile_inks[shot.tiles]
        heat = ground.copy()
        heat[known] = np.where(shot.shades, self._heat_inks[shot.shades], ground[known])
        if shot.unsearched is not None:
            ground[known][shot.unsearched] = self._unsearched_ink
        belief, surface = self._enlarge(ground), self._enlarge(heat)
        ImageDraw.Draw(belief).line([self._centre(cell) for cell in shot.trail], TRAIL, 2)
        for pen in map(ImageDraw.Draw, (belief, surface)):
            for ends in self._wall_lines(shot):
                pen.line(ends, INK, 3)
            for cell, colour in shot.people:
                pen.ellipse(self._box(cell, 0.6), colour, PAPER)
            pen.rectangle(self._box(shot.target, 0.8), outline=ROBOT, width=2)
            pen.ellipse(self._box(shot.trail[-1], 0.6), ROBOT, PAPER)
        return [belief, surface]

    def _wall_lines(self, shot: Shot) -> Iterator[tuple[float, float, float, float]]:
        if shot.walls is None:
            return
        half = self._scale / 2
        for heading, (down, right) in enumerate(HEADINGS):
            for row, column in (np.argwhere(shot.walls >> heading & 1) + shot.corner).tolist():
                x, y = self._centre((row, column))
                x += right * half
                y += down * half
                yield x - down * half, y - right * half, x + down * half, y + right * half

    def _indexed(self, image: Image.Image) -> Image.Image:
        return image.quantize(palette=self._palette, dither=Image.Dither.NONE)

    def _enlarge(self, inks: NDArray[np.uint8]) -> Image.Image:
        image = Image.fromarray(inks).resize(self._size, Image.Resampling.NEAREST)
        image.putpalette(self._palette.getpalette() or [])
        return image

    def _centre(self, cell: Cell) -> tuple[float, float]:
        (row, column), (top, left) = cell, self._corner.tolist()
        return (column - left + 0.5) * self._scale, (row - top + 0.5) * self._scale

    def _box(self, cell: Cell, cells: float) -> tuple[float, float, float, float]:
        (x, y), radius = self._centre(cell), max(cells * self._scale, self._least_radius)
        return x - radius, y - radius, x + radius, y + radius


class _TimeLine:
    """One lane for each state that was active, with a bar for each spell of it."""

    def __init__(self, mission: Mission, tasks: Sequence[str]) -> None:
        active = set(tasks)
        lanes = [key for key in mission.states if key in active]
        tops, bottom = {key: lane * LANE + 2 for lane, key in enumerate(lanes)}, len(lanes) * LANE
        longest = max(_SMALL.getlength(_one_line(key)) for key in lanes)
        self._left, right = GAP + min(round(longest) + 8, PANEL), WIDTH - GAP
        self._per_step = (right - self._left) / len(tasks)
        self.empty = Image.new("RGB", (WIDTH, bottom + 2 * LANE), PAPER)
        pen = ImageDraw.Draw(self.empty)
        for key, top in tops.items():
            pen.text((GAP, top - 2), _one_line(key), INK, _SMALL)
            pen.rectangle((self._left, top, right, top + LANE - 4), FAINT)
        pen.text((self._left, bottom + 2), "step 0", INK, _SMALL)
        pen.text((right, bottom + 2), str(len(tasks) - 1), INK, _SMALL, anchor="ra")

        self.full, start = self.empty.copy(), 0
        pen = ImageDraw.Draw(self.full)
        for key, spell in groupby(tasks):
            end, machine = start + len(list(spell)), mission.states[key].machine
            colour = LANE_COLOURS[list(mission.machines).index(machine) % len(LANE_COLOURS)]
            pen.rectangle((self.x(start), tops[key], self.x(end), tops[key] + LANE - 4), colour)
            start = end

    def x(self, step: int) -> int:
        return round(self._left + step * self._per_step)


def _legend(colours: dict[str, str]) -> Image.Image:
    keys, left, top = [], GAP, 6
    for name, colour in [("robot", ROBOT), *colours.items()]:
        words = _one_line(name.replace("_", " "))
        width = 24 + round(_SMALL.getlength(words))
        if left + width > WIDTH:
            left, top = GAP, top + LANE
        keys.append((left, top, words, colour))
        left += width
    image = Image.new("RGB", (WIDTH, top + LANE + 6), PAPER)
    pen = ImageDraw.Draw(image)
    for left, top, words, colour in keys:
        pen.rectangle((left, top + 2, left + 9, top + 11), colour)
        pen.text((left + 13, top), words, INK, _SMALL)
    return image


def _palette(*tables: NDArray[np.uint8]) -> Image.Image:
    """One palette for all frames lets the encoder store only what changes."""
    named = [
        ImageColor.getrgb(c) for c in (PAPER, INK, FAINT, ROBOT, TRAIL, UNSEARCHED, *LANE_COLOURS)
    ]
    greys = [(level,) * 3 for level in range(64, 240, 32)]
    colours = np.unique(np.vstack([named, greys, *tables]), axis=0)[:256]
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.astype(np.uint8).tobytes())
    return palette


def _one_line(name: str) -> str:
    return " ".join(name.split())
