"""A building's solid ground, as pixels and as boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.geometry import Points, Pose
from pbrms_ros.messages import Frame
from pbrms_ros.robot.grid import to_cells


@dataclass(frozen=True)
class Walls:
    """`frame` places the pixels. All around them counts as solid."""

    solid: NDArray[np.bool_]
    frame: Frame

    @classmethod
    def around(cls, free: NDArray[np.bool_], frame: Frame) -> "Walls":
        """Keeps a rim of one pixel, and drops the solid ground beyond it."""
        rows, columns = np.flatnonzero(free.any(axis=1)), np.flatnonzero(free.any(axis=0))
        inside = free[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        corner = frame.point(float(rows[0] - 1), float(columns[0] - 1))
        return cls(~np.pad(inside, 1), Frame(frame.cell_size, *corner, frame.yaw))

    @classmethod
    def of_pixels(
        cls, free: NDArray[np.bool_], resolution: float, origin: Sequence[float]
    ) -> "Walls":
        """Row 0 is at the top, and `origin` is the pose of the lower left corner, as in a map."""
        corner = Frame(resolution, *origin)
        return cls.around(free, Frame(resolution, *corner.point(0.5 - len(free), 0.5), corner.yaw))

    def view(self) -> tuple[Pose, float]:
        """The middle of a square that holds them all, and its side in metres."""
        rows, columns = self.solid.shape
        middle = complex(*self.frame.point((rows - 1) / 2, (columns - 1) / 2))
        return Pose(middle, self.frame.yaw), 1.04 * max(rows, columns) * self.frame.cell_size

    def hold(self, points: Points) -> NDArray[np.bool_]:
        at, (height, width) = to_cells(self.frame, points).round(), self.solid.shape
        rows, columns = at.real.clip(0, height - 1), at.imag.clip(0, width - 1)
        return self.solid[rows.astype(int), columns.astype(int)]

    def boxes(self) -> list[tuple[complex, float, float]]:
        """The centre, length and width of few rectangles that cover the solid pixels."""
        left, boxes, size = self.solid.copy(), [], self.frame.cell_size
        for top, line in enumerate(left):
            start = 0
            for solid, run in groupby(line.tolist()):
                stop = start + len(list(run))
                if solid:
                    whole = self.solid[top:, start:stop].all(axis=1)
                    height = int(np.append(whole, False).argmin())
                    left[top : top + height, start:stop] = False
                    centre = self.frame.point(top + (height - 1) / 2, (start + stop - 1) / 2)
                    boxes.append((complex(*centre), (stop - start) * size, height * size))
                start = stop
        return boxes
