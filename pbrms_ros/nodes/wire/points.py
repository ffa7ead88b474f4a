"""Copies cells into and out of a cloud's points. Each is one call, where NumPy would need ten."""

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.grids.kernel import FixedInts2, Floats, Ints2, kernel

# Words of a point. A cell's four come after the episode and the step.
ROW, COLUMN, CONFIDENCE, X, Y = 3, 4, 10, 11, 12


@kernel
def with_cells(robot: FixedInts2, lead: int, cells: Ints2) -> NDArray[np.int32]:
    """Copies of the robot's point: `lead` as they are, and then one for each cell."""
    points = np.empty((lead + len(cells), robot.shape[1]), np.int32)
    for index in range(len(points)):
        for word in range(robot.shape[1]):
            is_cell = index >= lead and ROW <= word < ROW + 4
            points[index, word] = cells[index - lead, word - ROW] if is_cell else robot[0, word]
    return points


@kernel
def cells_of(
    points: FixedInts2, lead: int, row: int, column: int
) -> tuple[NDArray[np.int32], int, int, int]:
    """The cells after `lead` points, the farthest that a point is from (row, column), and the
    bits that are set in any cell's third and in any cell's fourth number."""
    cells, reach, third, fourth = np.empty((len(points) - lead, 4), np.int32), 0, 0, 0
    for index, point in enumerate(points):
        reach = max(reach, abs(point[ROW] - row), abs(point[COLUMN] - column))
        if index >= lead:
            third, fourth = third | point[ROW + 2], fourth | point[ROW + 3]
            for word in range(4):
                cells[index - lead, word] = point[ROW + word]
    return cells, reach, third, fourth


@kernel
def place(
    points: Ints2, confidence: Floats, x: float, y: float, along_x: float, along_y: float
) -> None:
    """Fills in the floats. Cell (0, 0) is at (x, y), and each column lies `along` further."""
    assert len(confidence) == len(points) - 1, "an observation needs one confidence per cell"
    floats = points.view(np.float32)
    for index, point in enumerate(points):
        floats[index, X] = x + point[COLUMN] * along_x + point[ROW] * along_y
        floats[index, Y] = y + point[COLUMN] * along_y - point[ROW] * along_x
        if index:
            floats[index, CONFIDENCE] = confidence[index - 1]


@kernel
def confidence_of(points: FixedInts2) -> tuple[NDArray[np.float32], bool]:
    """The cells' confidences, and whether all are from 0 to 1."""
    floats, confidence, valid = points.view(np.float32), np.empty(len(points) - 1, np.float32), True
    for index in range(len(confidence)):
        confidence[index] = floats[index + 1, CONFIDENCE]
        valid &= 0 <= confidence[index] <= 1
    return confidence, valid
