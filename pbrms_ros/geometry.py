"""Poses and velocities in the plane, in metres, radians and seconds (REP 103)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]  # x + iy, in metres, so that a rotation is a product.


class Pose(NamedTuple):
    at: complex = 0j
    yaw: float = 0.0

    @property
    def facing(self) -> complex:
        return complex(math.cos(self.yaw), math.sin(self.yaw))

    def outward(self, points: Points) -> Points:
        """From this pose's own frame to the frame that it is given in."""
        return self.at + points * self.facing

    def inward(self, points: Points) -> Points:
        return (points - self.at) / self.facing

    def then(self, step: "Pose") -> "Pose":
        return Pose(self.at + step.at * self.facing, wrap(self.yaw + step.yaw))

    def inverse(self) -> "Pose":
        return Pose(-self.at / self.facing, -self.yaw)

    def after(self, twist: "Twist", seconds: float) -> "Pose":
        half = twist.turn * seconds / 2
        chord = twist.speed * seconds * (math.sin(half) / half if half else 1)
        return self.then(Pose(chord * Pose(0j, half).facing, 2 * half))


class Twist(NamedTuple):
    speed: float = 0.0
    turn: float = 0.0


def wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)
