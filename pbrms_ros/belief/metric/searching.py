"""What the detector has had in view."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.metric.ground import (
    CELL_M,
    CELL_M2,
    HINT_CENTRE,
    ROOMY_COST,
    Ground,
    KernelLayers,
)
from pbrms_ros.geometry import Pose
from pbrms_ros.grids.kernel import Floats, kernel
from pbrms_ros.grids.types import Point
from pbrms_ros.readings import BEARINGS, MAX_RANGE_M, Body

BODY_M = 0.2  # The radius of a person, as the lidar sees one.
_TO_THE_CENTRE = BODY_M / CELL_M + 0.7  # In cells, from where a beam ends on a person.
_CHEST_CELLS = 1.0  # This much of a body, to either side of its centre, must be in plain view.
_APART_CELLS = 1.5  # A beam that ends this much sooner has met another thing.
_MOST_LOOKS = 2**16 - 1


@dataclass(frozen=True)
class View:
    """One look of the detector. The scan says how far it had a line of sight."""

    body: Body
    detector: Pose
    lidar: Pose  # With the robot's yaw.
    ranges: NDArray[np.float32]

    def covers(self, point: complex, margin_m: float) -> bool:
        """Whether a point is this far inside the detector's range and angle."""
        distance, bearing = cmath.polar((point - self.detector.at) / self.detector.facing)
        inside = self.body.detector_fov / 2 - abs(bearing)
        within_angle = self.body.detector_fov >= math.tau or inside * distance >= margin_m
        return within_angle and distance + margin_m <= self.body.detector_range

    def clear_beyond(self, point: complex, beams: int = 1) -> float:
        """How many metres past a point the beam toward it goes, and so many to either side.
        It is below 0 if one stops short."""
        distance, bearing = cmath.polar((point - self.lidar.at) / self.lidar.facing)
        beam = round(bearing / math.tau * BEARINGS) + BEARINGS // 2
        fan = range(beam - beams, beam + beams + 1)
        return min(self.ranges.item(each % BEARINGS) for each in fan) - distance


def mark_searched(ground: Ground, view: View) -> tuple[float, float]:
    """Counts a look for each cell in view. Returns their m², and that of the open floor among
    them that has had its first."""
    body = view.body
    cells, new_cells = _count_looks(
        ground.layers,
        ground.place(view.detector.at),
        view.detector.facing.conjugate(),
        min(body.detector_range, MAX_RANGE_M) / CELL_M,
        math.cos(body.detector_fov / 2),
        ground.place(view.lidar.at),
        view.lidar.yaw,
        view.ranges / np.float32(CELL_M),
    )
    return cells * CELL_M2, new_cells * CELL_M2


@kernel
def _shows_a_body(ranges: Floats, beam: int, distance: float) -> bool:
    """Whether the beams to either side get as far as a body that is centred this many cells along
    the beam. One beam between two table legs says little of what the detector could see."""
    aside = math.ceil(math.atan2(_CHEST_CELLS, distance) / math.tau * BEARINGS)
    in_front = min(distance - _TO_THE_CENTRE, ranges[beam % BEARINGS] - _APART_CELLS)
    for each in range(beam - aside, beam + aside + 1):
        if ranges[each % BEARINGS] < in_front:
            return False
    return True


@kernel
def _count_looks(
    layers: KernelLayers,
    detector: Point,
    facing: Point,
    reach: float,
    least_cosine: float,
    lidar: Point,
    lidar_yaw: float,
    ranges: Floats,
) -> tuple[int, int]:
    count = new = 0
    for row in range(math.ceil(detector.imag - reach), math.ceil(detector.imag + reach)):
        for column in range(math.ceil(detector.real - reach), math.ceil(detector.real + reach)):
            way = (complex(column, row) - detector) * facing.conjugate()
            distance = math.sqrt(way.real**2 + way.imag**2)
            if distance > reach or way.real < distance * least_cosine:
                continue
            way = complex(column, row) - lidar
            needed = math.sqrt(way.real**2 + way.imag**2)
            bearing = -math.atan2(way.imag, way.real) - lidar_yaw
            beam = round(bearing / math.tau * BEARINGS) + BEARINGS // 2
            clear = ranges[beam % BEARINGS]
            glimpsed = clear > max(needed - _TO_THE_CENTRE, 0)
            if glimpsed and clear <= needed and layers.evidence[row, column] <= 0:
                glimpsed = _shows_a_body(ranges, beam, needed)
            layers.glimpses[row, column] += glimpsed and layers.glimpses[row, column] < 255
            if clear > needed or (glimpsed and layers.hints[row, column] == HINT_CENTRE):
                new += layers.looks[row, column] == 0 and 0 < layers.fits[row, column] < ROOMY_COST
                layers.looks[row, column] += layers.looks[row, column] < _MOST_LOOKS
                layers.fruitless[row, column] = 0
                count += 1
    return count, new
