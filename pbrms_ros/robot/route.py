"""Follows a route of cell centres."""

import cmath
import math

import numpy as np

from pbrms_ros.geometry import Points, Pose, Twist
from pbrms_ros.grids.runs import free_runs
from pbrms_ros.robot.safety import HOLD, stoppable
from pbrms_ros.robot.settings import RobotSettings

COMFORT = 0.1  # Metres from obstacles, if there is room.
ARRIVED = 0.15  # Cells from the last centre.
_SWERVES = np.radians([0, 10, -10, 20, -20, 30, -30, 45, -45, 60, -60])


class Route:
    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings
        self._patience = 1 + math.pi / settings.max_turn_rate + 1 / settings.max_acceleration
        self.follow([])

    def follow(self, centres: list[complex]) -> None:
        self.centres = centres
        self._nearest = math.inf
        self._gained_at = math.inf

    def stuck(self, now: float) -> bool:
        return bool(self.centres) and now > self._gained_at + self._patience

    def pursue(self, now: float, robot: Pose, obstacles: Points) -> Twist:
        settings, size = self.settings, self.settings.cell_size
        # A centre is dropped only from inside its cell, so no corner is cut through a third cell.
        while self.centres and abs(self.centres[0] - robot.at) < size * (
            0.5 if len(self.centres) > 1 else ARRIVED
        ):
            self.follow(self.centres[1:])
        if not self.centres:
            return Twist()
        distance, bearing = cmath.polar((self.centres[0] - robot.at) / robot.facing)
        if distance < self._nearest - 0.02 * size:
            self._nearest, self._gained_at = distance, now
        free = free_runs(obstacles, bearing + _SWERVES, settings.robot_radius + COMFORT)
        gains = np.minimum(free, distance) * np.cos(_SWERVES)
        if gains.max() > 0.2 * distance:
            bearing += _SWERVES[gains.argmax()]
        turn = stoppable(abs(bearing), settings.max_turn_acceleration)
        turn = min(turn, settings.max_turn_rate)
        askew = min(abs(bearing) - turn * HOLD / 2, math.pi / 2)
        onward = distance + size / 2 * (len(self.centres) > 1)
        speed = min(settings.max_speed, stoppable(onward, settings.max_acceleration))
        return Twist(speed * math.cos(askew) ** 2, math.copysign(turn, bearing))
