"""Saves an episode as a GIF: the belief, the reward surface, and a time line of tasks."""

import io
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from pbrms_ros.agent import Agent
from pbrms_ros.messages import UNKNOWN, Cell, Observation, Outcome
from pbrms_ros.storage import write_atomically

MAX_FRAMES = 300  # A longer episode is sampled.
FRAME_MS, LAST_FRAME_MS = 80, 2500
PANEL, GAP, LANE, LABELS = 400, 14, 14, 124  # Pixels.
SHADES = 24
PAPER, INK, FAINT, ROBOT, TRAIL = "#ffffff", "#202124", "#eceef1", "#ff2d95", "#f7b5d6"
LANE_COLOURS = ("#5f6b7a", "#f08c00", "#4287f5", "#3ca03c", "#a855f7", "#c83c3c")


@dataclass(frozen=True)
class _Shot:
    step: int
    corner: Cell
    tiles: NDArray[np.uint8]
    shades: NDArray[np.uint8]  # 0 where the surface has no height.
    people: list[tuple[Cell, str]]
    target: Cell
    rescued: int
    expected: float


class Animation:
    """A watcher for `play`. It keeps the last episode that it saw."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._font = agent, ImageFont.load_default(12)
        self._large_font = ImageFont.load_default(15)
        words = agent.mission.vocabulary
        self._colours = np.zeros((UNKNOWN + 1, 3), np.uint8)
        for tile in words.tiles.values():
            self._colours[tile.code] = ImageColor.getrgb(tile.colour)
        self._heat = colormaps["viridis"](np.linspace(0, 1, SHADES + 1), bytes=True)[:, :3]
        self._shots: list[_Shot] = []
        self._path: list[Cell] = []
        self._tasks: list[str] = []
        self._stride = 1

    def __call__(self, seen: Observation, outcome: Outcome) -> None:
        if seen.step == 0:
            self._shots, self._path, self._tasks, self._stride = [], [], [], 1
        self._path.append(seen.position)
        self._tasks.append(self._agent.surface.state)
        if len(self._shots) >= MAX_FRAMES:
            self._shots, self._stride = self._shots[::2], 2 * self._stride
        if outcome.ended or seen.step % self._stride == 0:
            self._shots.append(self._shoot(seen.step, outcome))

    def save(self, path: Path) -> None:
        corners = np.array([shot.corner for shot in self._shots])
        self._corner = corners.min(axis=0) - 1
        ends = corners + [shot.tiles.shape for shot in self._shots]
        self._shape = ends.max(axis=0) + 1 - self._corner
        scale = PANEL / self._shape.max()
        self._scale = int(scale) if scale >= 3 else scale
        self._runs = [(task, len(list(run))) for task, run in groupby(self._tasks)]
        self._lanes = [key for key in self._agent.mission.states if key in set(self._tasks)]
        # One palette for all frames lets the encoder store only what changes.
        palette = self._palette()
        frames = [
            self._draw(shot).quantize(palette=palette, dither=Image.Dither.NONE)
            for shot in self._shots
        ]
        durations, file = [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS], io.BytesIO()
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )
        write_atomically(path, file.getvalue())

    def _shoot(self, step: int, outcome: Outcome) -> _Shot:
        surface, belief = self._agent.surface, self._agent.controller.belief
        grid, tiles = surface.grid, belief.vocabulary.tiles
        rows, columns = grid.seen()
        heights = np.nan_to_num(surface.heights()[rows, columns])
        return _Shot(
            step,
            (grid.top + rows.start, grid.left + columns.start),
            grid.tiles[rows, columns].copy(),
            np.ceil(heights * SHADES).astype(np.uint8),
            [(it.likeliest, tiles[it.tile].colour) for it in belief.tracks.tracks.values()],
            surface.target,
            outcome.rescued,
            belief.expected,
        )

    def _palette(self) -> Image.Image:
        named = [ImageColor.getrgb(c) for c in (PAPER, INK, FAINT, ROBOT, TRAIL, *LANE_COLOURS)]
        greys = [(level,) * 3 for level in range(64, 240, 32)]
        colours = np.unique(np.vstack([named, greys, self._heat, self._colours]), axis=0)[:256]
        palette = Image.new("P", (1, 1))
        palette.putpalette(colours.astype(np.uint8).tobytes())
        return palette

    def _draw(self, shot: _Shot) -> Image.Image:
        height, width = (max(1, round(side * self._scale)) for side in self._shape)
        top = 3 * GAP + 12
        size = 2 * PANEL + 3 * GAP, top + height + 2 * GAP + LANE * (len(self._lanes) + 2)
        image = Image.new("RGB", size, PAPER)
        pen = ImageDraw.Draw(image)
        pen.text((GAP, 8), f"step {shot.step}", INK, self._large_font)
        pen.text((GAP + LABELS, 8), self._tasks[shot.step], INK, self._large_font)
        score = f"rescued {shot.rescued}     expected still inside {shot.expected:.3f}"
        pen.text((2 * GAP + PANEL, 8), score, INK, self._large_font)

        (row, column), (rows, columns) = shot.corner - self._corner, shot.tiles.shape
        known = np.s_[row : row + rows, column : column + columns]
        ground = np.full((*self._shape, 3), self._colours[UNKNOWN])
        ground[known] = self._colours[shot.tiles]
        heat = ground.copy()
        heat[known] = np.where(shot.shades[..., None], self._heat[shot.shades], ground[known])
        for index, (title, cells) in enumerate({"Belief": ground, "Reward surface": heat}.items()):
            panel = Image.fromarray(cells).resize((width, height), Image.Resampling.NEAREST)
            self._mark(ImageDraw.Draw(panel), shot, with_trail=cells is ground)
            left = GAP + index * (PANEL + GAP)
            pen.rectangle((left, top, left + PANEL - 1, top + height - 1), (*ground[0, 0],))
            image.paste(panel, (left + (PANEL - width) // 2, top))
            pen.text((left, top - 17), title, INK, self._font)
        self._legend(pen, top + height + 6)
        self._time_line(pen, shot.step, top + height + GAP + LANE, size[0] - GAP)
        return image

    def _legend(self, pen: ImageDraw.ImageDraw, top: int) -> None:
        tiles, left = self._agent.mission.vocabulary.tiles, float(GAP)
        keys = {name: tile.colour for name, tile in tiles.items() if not tile.roam}
        for name, colour in {"robot": ROBOT, **keys}.items():
            words = name.replace("_", " ")
            pen.rectangle((left, top + 3, left + 9, top + 12), colour)
            pen.text((left + 13, top), words, INK, self._font)
            left += 24 + pen.textlength(words, self._font)

    def _mark(self, pen: ImageDraw.ImageDraw, shot: _Shot, with_trail: bool) -> None:
        def centre(cell: Cell) -> tuple[float, float]:
            row, column = (cell - self._corner + 0.5) * self._scale
            return column, row

        def box(cell: Cell, cells: float) -> tuple[float, float, float, float]:
            (x, y), radius = centre(cell), max(cells * self._scale, 3)
            return x - radius, y - radius, x + radius, y + radius

        if with_trail:
            pen.line([centre(cell) for cell in self._path[: shot.step + 1][-60:]], TRAIL, 2)
        for cell, colour in shot.people:
            pen.ellipse(box(cell, 0.6), colour, PAPER)
        pen.rectangle(box(shot.target, 0.8), outline=ROBOT, width=2)
        pen.ellipse(box(self._path[shot.step], 0.6), ROBOT, PAPER)

    def _time_line(self, pen: ImageDraw.ImageDraw, now: int, top: int, right: int) -> None:
        mission, left = self._agent.mission, GAP + LABELS
        per_step = (right - left) / len(self._tasks)
        tops = {task: top + lane * LANE for lane, task in enumerate(self._lanes)}
        for task, y in tops.items():
            pen.text((GAP, y - 2), task, INK, self._font)
            pen.rectangle((left, y, right, y + LANE - 4), FAINT)
        start = 0
        for task, length in self._runs:
            if start > now:
                break
            machine = list(mission.machines).index(mission.states[task].machine)
            ends = left + start * per_step, left + min(start + length, now + 1) * per_step
            bar = ends[0], tops[task], ends[1], tops[task] + LANE - 4
            pen.rectangle(bar, LANE_COLOURS[machine % len(LANE_COLOURS)])
            start += length
        bottom = top + len(tops) * LANE
        pen.text((left, bottom), "step 0", INK, self._font)
        pen.text((right, bottom), str(len(self._tasks) - 1), INK, self._font, anchor="ra")
