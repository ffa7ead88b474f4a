"""Saves an episode as a GIF: the belief, the reward surface, and a time line of tasks."""

import io
from pathlib import Path

import numpy as np

from pbrms_ros.agent import Agent
from pbrms_ros.messages import Cell, Observation, Outcome
from pbrms_ros.storage import write_atomically
from pbrms_ros.views.frames import SHADES, Painter, Shot

MAX_FRAMES = 300  # A longer episode is sampled.
FRAME_MS, LAST_FRAME_MS = 80, 2500
TRAIL_STEPS = 60


class Animation:
    """A watcher for `play`. It keeps the last episode that it saw."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._stride = agent, 1
        self._shots: list[Shot] = []
        self._path: list[Cell] = []
        self._tasks: list[str] = []

    def __call__(self, seen: Observation, outcome: Outcome) -> None:
        if seen.step == 0:
            self._shots, self._path, self._tasks, self._stride = [], [], [], 1
        self._path.append(self._agent.controller.belief.position)
        self._tasks.append(self._agent.surface.state)
        if len(self._shots) >= MAX_FRAMES:
            self._shots, self._stride = self._shots[::2], 2 * self._stride
        if outcome.ended or seen.step % self._stride == 0:
            self._shots.append(self._shoot(seen.step, outcome))

    def save(self, path: Path) -> None:
        painter, file = Painter(self._agent.mission, self._shots, self._tasks), io.BytesIO()
        frames = map(painter.paint, self._shots)
        durations = [FRAME_MS] * (len(self._shots) - 1) + [LAST_FRAME_MS]
        next(frames).save(
            file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0
        )
        write_atomically(path, file.getvalue())

    def _shoot(self, step: int, outcome: Outcome) -> Shot:
        surface, belief = self._agent.surface, self._agent.controller.belief
        grid, tiles = surface.grid, belief.vocabulary.tiles
        rows, columns = grid.seen()
        heights = np.nan_to_num(surface.heights()[rows, columns])
        drives = belief.vocabulary.drives
        unsearched = None
        if drives:  # The belief's layers may have grown differently from the surface's.
            top, left = belief.grid.at((grid.top + rows.start, grid.left + columns.start))
            height, width = heights.shape
            unsearched = belief.unsearched()[top : top + height, left : left + width] > 0.1
        return Shot(
            step=step,
            corner=(grid.top + rows.start, grid.left + columns.start),
            tiles=grid.tiles[rows, columns].copy(),
            shades=np.ceil(heights * SHADES).astype(np.uint8),
            trail=self._path[::-3][::-1] if drives else self._path[-TRAIL_STEPS:],
            people=[(cell, tiles[tile].colour) for _, tile, cell in belief.people()],
            target=surface.target,
            rescued=outcome.rescued,
            expected=belief.expected,
            unsearched=unsearched,
            walls=grid.walls[rows, columns].copy(),
        )
