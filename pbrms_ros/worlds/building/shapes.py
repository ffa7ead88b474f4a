"""Convex shapes, and painting them on pixels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PIXEL_M = 0.05

# The corners of a convex polygon, anticlockwise.
Polygon = list[complex]


class Disc(NamedTuple):
    centre: complex
    radius_m: float


class Line(NamedTuple):
    """Through `point`, along the unit vector `way`."""

    point: complex
    way: complex

    def local(self, point: complex) -> complex:
        """How far along the line (real) and how far to its left (imaginary) a point lies."""
        return (point - self.point) * self.way.conjugate()

    def at(self, local: complex) -> complex:
        return self.point + local * self.way

    def moved_left(self, metres: float) -> "Line":
        return Line(self.at(1j * metres), self.way)

    def reversed(self) -> "Line":
        return Line(self.point, -self.way)


def line_through(start: complex, end: complex) -> Line:
    return Line(start, (end - start) / abs(end - start))


def sides(polygon: Polygon) -> list[tuple[complex, complex]]:
    return list(zip(polygon, [*polygon[1:], polygon[0]], strict=True))


def area_m2(polygon: Polygon) -> float:
    return sum((start.conjugate() * end).imag for start, end in sides(polygon)) / 2


def middle(polygon: Polygon) -> complex:
    """The centre of gravity."""
    moments = ((start + end) * (start.conjugate() * end).imag for start, end in sides(polygon))
    return sum(moments) / (6 * area_m2(polygon))


def bounds(polygon: Polygon) -> tuple[complex, complex]:
    """The lower left and the upper right corner of the box around it."""
    xs = [corner.real for corner in polygon]
    ys = [corner.imag for corner in polygon]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def rectangle(axis: Line, size_m: complex) -> Polygon:
    """Centred on the axis' point, `size_m.real` along it and `size_m.imag` across."""
    half = size_m / 2
    return [axis.at(corner) for corner in (-half, half.conjugate(), half, -half.conjugate())]


def left_part(polygon: Polygon, line: Line) -> Polygon:
    part = []
    for start, end in sides(polygon):
        start_left_m = line.local(start).imag
        end_left_m = line.local(end).imag
        if start_left_m >= 0:
            part.append(start)
        if start_left_m * end_left_m < 0:
            part.append(start + (end - start) * start_left_m / (start_left_m - end_left_m))
    return part


def shrunk(polygon: Polygon, metres: float) -> Polygon:
    inner = polygon
    for start, end in sides(polygon):
        inner = left_part(inner, line_through(start, end).moved_left(metres))
    return inner


def paint(pixels: NDArray[np.bool_], shape: Polygon | Disc, value: bool) -> None:
    """Sets the pixels whose centres lie in the shape, which must lie within the array."""
    if isinstance(shape, Disc):
        reach = shape.radius_m * (1 + 1j)
        low, high = shape.centre - reach, shape.centre + reach
    else:
        low, high = bounds(shape)
    rows = slice(int(low.imag / PIXEL_M), math.ceil(high.imag / PIXEL_M))
    columns = slice(int(low.real / PIXEL_M), math.ceil(high.real / PIXEL_M))
    ys = (np.arange(rows.start, rows.stop)[:, None] + 0.5) * PIXEL_M
    xs = (np.arange(columns.start, columns.stop) + 0.5) * PIXEL_M
    if isinstance(shape, Disc):
        inside = np.hypot(xs - shape.centre.real, ys - shape.centre.imag) <= shape.radius_m
    else:
        inside = np.ones((len(ys), len(xs)), bool)
        for start, end in sides(shape):
            way = end - start
            inside &= way.real * (ys - start.imag) >= way.imag * (xs - start.real)
    pixels[rows, columns][inside] = value
