"""A round robot on two wheels, which stops dead at what it runs into."""

import cmath
import math
from typing import NamedTuple

from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.people import PERSON_RADIUS_M, Crowd
from pbrms_ros.worlds.building.settings import PERIOD_S, BuildingSettings

# Pushing on within this distance of a collision is not another one.
_SAME_BUMP_M = 0.1


class Pose(NamedTuple):
    at: complex
    yaw: float

    def after(self, metres: float, turn: float) -> "Pose":
        """After driving this far while turning evenly."""
        return Pose(self.at + cmath.rect(metres, self.yaw + turn / 2), self.yaw + turn)

    def local(self, at: complex) -> complex:
        """A point in the frame that begins at this pose."""
        return (at - self.at) * cmath.rect(1, -self.yaw)

    def as_numbers(self) -> tuple[float, float, float]:
        return self.at.real, self.at.imag, math.remainder(self.yaw, math.tau)


class Body:
    def __init__(self, start: Pose, settings: BuildingSettings) -> None:
        self._settings = settings
        self.pose = start
        self.linear = 0.0
        self.angular = 0.0
        self.metres = 0.0
        self.collisions = 0
        self._last_bump: complex | None = None

    def command(self, linear: float, angular: float) -> None:
        """Gets as near to these speeds as the motors can in one period."""
        if math.isnan(linear) or math.isnan(angular):
            raise ValueError(f"the robot was commanded to move at ({linear}, {angular})")
        limits = self._settings
        gain = _within(linear, limits.max_speed) - self.linear
        self.linear += _within(gain, limits.max_acceleration * PERIOD_S)
        gain = _within(angular, limits.max_turn_rate) - self.angular
        self.angular += _within(gain, limits.max_turn_acceleration * PERIOD_S)

    def drive(self, ground: Ground, crowd: Crowd) -> None:
        """For one period. A robot that is blocked still turns."""
        turn = self.angular * PERIOD_S
        if self.linear != 0:
            goal = self.pose.after(self.linear * PERIOD_S, turn).at
            if self._is_blocked(goal, ground, crowd):
                self.linear = 0.0
                self.collisions += self._last_bump is None
                self._last_bump = self.pose.at
            elif self._last_bump is not None and abs(goal - self._last_bump) > _SAME_BUMP_M:
                self._last_bump = None
        self.pose = self.pose.after(self.linear * PERIOD_S, turn)
        self.metres += abs(self.linear) * PERIOD_S

    def _is_blocked(self, goal: complex, ground: Ground, crowd: Crowd) -> bool:
        radius_m = self._settings.robot_radius
        way = goal - self.pose.at
        # A fast robot must not hop over a thin wall.
        checks = 1 + int(2 * abs(way) / radius_m)
        for check in range(1, checks + 1):
            at = self.pose.at + way * check / checks
            if not ground.fits(at, radius_m) or len(crowd.near(at, radius_m + PERSON_RADIUS_M)):
                return True
        return False


def _within(value: float, limit: float) -> float:
    return min(max(float(value), -limit), limit)
