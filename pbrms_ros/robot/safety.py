"""The last word on the robot's velocity. It may slow the robot or stop it, and nothing else."""

import math

import numpy as np

from pbrms_ros.geometry import Points, Twist
from pbrms_ros.grids.runs import free_runs
from pbrms_ros.robot.settings import RobotSettings

HOLD = 0.2  # Seconds for which a command may stay in force before the next one acts.
GUARD_M = 0.02  # The robot stays this far from obstacles,
GUARD_S = 0.02  # and farther by what it drives in this time.


class Safety:
    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings
        self.twist = Twist()  # The last command.
        self.commands = 0
        self.interventions = 0  # Commands that it slowed for an obstacle.
        self._time = -math.inf

    def stop(self, now: float) -> Twist:
        """At once, whatever the acceleration limit."""
        self.twist = Twist()
        self._time = now
        return self.twist

    def limit(self, now: float, wanted: Twist, obstacles: Points) -> Twist:
        """Keeps to the base's accelerations, and to a speed from which it can brake in time.
        `obstacles` are in the robot's frame."""
        settings = self.settings
        seconds = min(max(now - self._time, 0), HOLD)
        self._time = now
        speed = _toward(self.twist.speed, wanted.speed, settings.max_acceleration * seconds)
        turn = _toward(self.twist.turn, wanted.turn, settings.max_turn_acceleration * seconds)
        headings = np.array([0, turn * HOLD / 2, turn * HOLD])
        radius = settings.robot_radius + GUARD_M + GUARD_S * settings.max_speed
        safe = stoppable(free_runs(obstacles, headings, radius).min(), settings.max_acceleration)
        self.commands += 1
        self.interventions += safe < speed
        self.twist = Twist(min(speed, safe), turn)
        return self.twist


def stoppable(distance: float, braking: float) -> float:
    """The speed that can be held for HOLD and then braked away within the distance."""
    return math.sqrt((braking * HOLD) ** 2 + 2 * braking * distance) - braking * HOLD


def _toward(value: float, wanted: float, most: float) -> float:
    return value + min(max(wanted - value, -most), most)
