"""Where the robot is said to be: by its wheels, and by a localiser."""

import cmath
import math

import numpy as np

from pbrms_ros.worlds.building.body import Pose
from pbrms_ros.worlds.building.settings import PERIOD_S

ODOMETRY_SCALE_ERROR = 0.015
ODOMETRY_VEER_RAD_PER_M = math.radians(0.5)
SLAM_STRAY_PER_M = 0.005
SLAM_VEER_RAD_PER_M = math.radians(0.005)
SLAM_CORRECTS_AFTER_M = (25.0, 75.0)


class Odometry:
    """Its frame begins at the start. Its errors keep their sign, as those of worn wheels do."""

    def __init__(self, rng: np.random.Generator) -> None:
        errors = rng.choice([-1, 1], 2) * rng.uniform(0.8, 1.2, 2)
        self._scale = 1 + float(errors[0]) * ODOMETRY_SCALE_ERROR
        self._veer_rad_per_m = float(errors[1]) * ODOMETRY_VEER_RAD_PER_M
        self.pose = Pose(0j, 0.0)
        self.twist = (0.0, 0.0)

    def follow(self, linear: float, angular: float) -> None:
        """Takes the true speeds of the last period."""
        angular += self._veer_rad_per_m * abs(linear)
        linear *= self._scale
        self.twist = (linear, angular)
        self.pose = self.pose.after(linear * PERIOD_S, angular * PERIOD_S)


class Localiser:
    """If it `strays`, its error grows with the way driven, until a correction undoes it."""

    def __init__(self, start: Pose, strays: bool, rng: np.random.Generator) -> None:
        self._rng = rng
        self.pose = start
        self._stray_per_m = 0j
        self._veer_rad_per_m = 0.0
        self._to_correction_m = math.inf
        if strays:
            self._begin_leg()

    def follow(self, linear: float, angular: float, truth: Pose) -> None:
        """Takes the true speeds of the last period, and the true pose in its own frame."""
        metres = abs(linear) * PERIOD_S
        self.pose = self.pose.after(linear * PERIOD_S, angular * PERIOD_S)
        self.jump(self._stray_per_m * metres, self._veer_rad_per_m * metres)
        self._to_correction_m -= metres
        if self._to_correction_m <= 0:
            self.pose = truth
            self._begin_leg()

    def jump(self, offset: complex, yaw: float) -> None:
        self.pose = Pose(self.pose.at + offset, self.pose.yaw + yaw)

    def _begin_leg(self) -> None:
        self._stray_per_m = cmath.rect(SLAM_STRAY_PER_M, self._rng.uniform(0, math.tau))
        self._veer_rad_per_m = self._rng.normal(0, SLAM_VEER_RAD_PER_M)
        self._to_correction_m = self._rng.uniform(*SLAM_CORRECTS_AFTER_M)
