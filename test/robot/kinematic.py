"""A robot with no mass in a Building, for testing the adapter without Gazebo."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.sensors import Sensors
from pbrms_ros.gazebo.settings import BEAMS, LEVEL_CELL_SIZE, PERIOD, ROBOT
from pbrms_ros.geometry import Twist
from pbrms_ros.robot.pilot import Pilot
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.worlds.world import WorldOptions

NOISY = {
    "pose_noise": 0.05,
    "heading_noise": 2,
    "missed_detections": 0.2,
    "false_detections": 0.01,
}
RANGE = 5.0
_BEAMS = np.exp(1j * math.tau * (np.arange(BEAMS) / BEAMS - 0.5))
_RIM = _BEAMS[::10]


def robot_settings(**changes):
    fitted = {name: value for name, value in ROBOT.items() if name in RobotSettings.model_fields}
    return RobotSettings(**fitted | {"cell_size": LEVEL_CELL_SIZE} | changes)


class Kinematic:
    def __init__(self, seed=0, world=None, lidar_noise=0.0, people_speed=0.3, **changes):
        options = WorldOptions(**{"cell_size": LEVEL_CELL_SIZE} | (world or {}))
        self.building = building = Building(options, people_speed)
        building.reset(seed)
        size, *origin = (getattr(building.frame, it) for it in ("cell_size", "x", "y", "yaw"))
        grid = dict(zip(("grid_x", "grid_y", "grid_yaw"), origin, strict=True))
        self.settings = robot_settings(cell_size=size, **grid, **changes)
        self.sensors = Sensors(building, self.settings, lidar_noise, seed)
        self.pilot = Pilot(self.settings, building.vocabulary)
        self.pose, self.twist, self.now, self.collisions = building.start, Twist(), 0.0, 0
        self.silent = set()  # Inputs that have died.
        self.solid = self.sensors.solid

    def scan(self):
        beams, coarse = _BEAMS * self.pose.facing, np.arange(0.04, RANGE, 0.04)
        solid = self.solid(self.pose.at + beams[:, None] * coarse)
        ranges = np.where(solid.any(axis=1), coarse[solid.argmax(axis=1)] - 0.02, np.inf)
        return Scan(self.now, -math.pi, math.tau / BEAMS, 0.0, RANGE, ranges)

    def advance(self, may_move=True):
        """One period: moves, senses, and lets the pilot tick."""
        moved = self.pose.after(self.twist, PERIOD)
        if self.solid(moved.at + _RIM * self.settings.robot_radius).any():
            self.collisions += 1
            moved, self.twist = moved._replace(at=self.pose.at), self.twist._replace(speed=0)
        self.pose, self.now = moved, self.now + PERIOD
        now, senses, sensors = self.now, self.pilot.senses, self.sensors
        self.building.follow(now, self.pose.at)
        if "scan" not in self.silent:
            senses.take_scan(now, sensors.scan(self.scan()))
        if "odom" not in self.silent:
            senses.take_odometry(now, sensors.odometry(Odometry(now, self.pose, self.twist)))
        if "detections" not in self.silent:
            senses.take_detections(now, now, sensors.detections(self.pose))
        seen = self.pilot.observe(now)
        command = self.pilot.command(now, may_move)
        tick = SimpleNamespace(seen=seen, twist=command.twist, skill=command.skill)
        self.twist = tick.twist
        if tick.skill and "skills" not in self.silent:
            self.pilot.skill_ended(now, self.building.act(tick.skill))
        return tick

    def observe(self):
        for _ in range(500):
            if seen := self.advance().seen:
                return seen
        raise AssertionError(f"no observation: {self.pilot.trouble}")

    def do(self, action):
        self.pilot.perform(self.now, self.building.vocabulary.actions[action].code)
        return self.observe()

    def play(self, agent, watch=lambda seen, action: None):
        """Returns the steps taken."""
        agent.reset()
        for step in range(self.building.step_limit):
            seen = replace(self.observe(), step=step, last_action=self.pilot.last_action)
            if self.building.outcome.ended:
                break
            action = agent.step(seen)
            watch(seen, action)
            self.pilot.perform(self.now, action)
        return step
