"""Drives along a route of cell centres, and never faster than it could stop in what it sees."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.robot.pose import Points, Pose, Twist
from pbrms_ros.robot.scan import Sweep
from pbrms_ros.robot.settings import RobotSettings

HOLD = 0.2  # Seconds for which a command may stay in force before the next one acts.
GUARD, COMFORT = 0.04, 0.1  # Metres from obstacles: never less, and more if there is room.
ARRIVED = 0.15  # Cells from the last centre.
_SWERVES = np.radians([0, 10, -10, 20, -20, 30, -30, 45, -45, 60, -60])
_FAN = np.linspace(-1, 1, 9)


class Driver:
    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings
        self.route: list[complex] = []
        self.twist = Twist()
        self._time = -math.inf
        self._patience = 1 + math.pi / settings.max_turn_rate + 1 / settings.max_acceleration
        self._nearest, self._gained_at = math.inf, math.inf

    def follow(self, route: list[complex]) -> None:
        self.route, self._nearest, self._gained_at = route, math.inf, math.inf

    def stuck(self, now: float) -> bool:
        return bool(self.route) and now > self._gained_at + self._patience

    def stop(self, now: float) -> Twist:
        """At once, whatever the acceleration limit. The route is kept."""
        self.follow(self.route)
        self.twist, self._time = Twist(), now
        return self.twist

    def steer(self, now: float, robot: Pose, sweep: Sweep) -> Twist:
        settings, (speed, turn) = self.settings, self.twist
        seconds, self._time = min(max(now - self._time, 0), HOLD), now
        obstacles = robot.inward(sweep.hits)
        wanted = self._pursue(now, robot, obstacles)
        speed = _toward(speed, wanted.speed, settings.max_acceleration * seconds)
        turn = _toward(turn, wanted.turn, settings.max_turn_acceleration * seconds)
        self.twist = Twist(min(speed, self._safe_speed(robot, sweep, obstacles, speed, turn)), turn)
        return self.twist

    def _pursue(self, now: float, robot: Pose, obstacles: Points) -> Twist:
        settings, size = self.settings, self.settings.cell_size
        # A centre is dropped only from inside its cell, so no corner is cut through a third cell.
        while self.route and abs(self.route[0] - robot.at) < size * (
            0.5 if len(self.route) > 1 else ARRIVED
        ):
            self.follow(self.route[1:])
        if not self.route:
            return Twist()
        distance, bearing = cmath.polar((self.route[0] - robot.at) / robot.facing)
        if distance < self._nearest - 0.02 * size:
            self._nearest, self._gained_at = distance, now
        free = _free_run(obstacles, bearing + _SWERVES, settings.robot_radius + COMFORT)
        gains = np.minimum(free, distance) * np.cos(_SWERVES)
        if gains.max() > 0.2 * distance:
            bearing += _SWERVES[gains.argmax()]
        turn = _stoppable(abs(bearing), settings.max_turn_acceleration)
        turn = min(turn, settings.max_turn_rate)
        askew = min(abs(bearing) - turn * HOLD / 2, math.pi / 2)
        onward = distance + size / 2 * (len(self.route) > 1)
        speed = min(settings.max_speed, _stoppable(onward, settings.max_acceleration))
        return Twist(speed * math.cos(askew) ** 2, math.copysign(turn, bearing))

    def _safe_speed(
        self, robot: Pose, sweep: Sweep, obstacles: Points, speed: float, turn: float
    ) -> float:
        settings, radius = self.settings, self.settings.robot_radius + GUARD
        headings = np.array([0, turn * HOLD / 2, turn * HOLD])
        free = _free_run(obstacles, headings, radius).min()
        # Where the beams failed or do not point, there may be anything.
        ahead = radius + speed * HOLD + speed**2 / (2 * settings.max_acceleration)
        in_view = sweep.reaches(robot.outward(ahead + 1j * settings.robot_radius * _FAN))
        if free > ahead - radius and in_view.mean() < 0.5:
            return 0.0
        return _stoppable(float(free), settings.max_acceleration)


def _free_run(
    obstacles: Points, headings: NDArray[np.float64], radius: float
) -> NDArray[np.float64]:
    """How far a disc at the origin can go on each heading before it touches an obstacle."""
    turned = obstacles * np.exp(-1j * headings)[:, None]
    overlap = radius**2 - turned.imag**2
    runs = turned.real - np.sqrt(overlap.clip(0))
    return runs.min(axis=1, where=(overlap > 0) & (turned.real > 0), initial=1e6).clip(0)


def _stoppable(distance: float, braking: float) -> float:
    """The speed that can be held for HOLD and then braked away within the distance."""
    return math.sqrt((braking * HOLD) ** 2 + 2 * braking * distance) - braking * HOLD


def _toward(value: float, wanted: float, most: float) -> float:
    return value + min(max(wanted - value, -most), most)
