"""Small buildings drawn in metres, and a Robot driven through them by the simulator."""

import cmath
import os

import numpy as np

from pbrms_ros import Robot
from pbrms_ros.worlds.building.layout import FloorMap
from pbrms_ros.worlds.building.people import Place
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.simulator import Simulator
from pbrms_ros.worlds.building.site import Scene
from pbrms_ros.worlds.building.world import TOLD

PIXEL = 0.02


def paint(*boxes):
    """Each box is left, bottom, right and top."""
    mask = np.zeros((800, 1500), bool)
    for box in boxes:
        left, bottom, right, top = (round(side / PIXEL) for side in box)
        mask[bottom:top, left:right] = True
    return mask


def two_rooms(door=0.9):
    """Of 4 x 4 m, with a door in the middle of the wall between them, at x = 5.1 and y = 3."""
    return paint((1, 1, 5, 5), (5.2, 1, 9.2, 5), (4.9, 3 - door / 2, 5.3, 3 + door / 2))


class Trial:
    def __init__(self, free, start, people=(), seed=0, dark=None, world=None, **parameters):
        settings = BuildingSettings(**{"walkers": 0} | (world or {}))
        places = [it if isinstance(it, Place) else Place(it, walks=False) for it in people]
        scene = Scene(start=start, people=places, dark=dark)
        self.sim = Simulator(FloorMap(free, PIXEL), settings, seed, scene)
        parameters.setdefault("policy", os.environ.get("POLICY", "dqn"))
        self.robot = Robot.load(**settings.model_dump(include=set(TOLD)) | parameters)
        self.tamper = lambda senses: senses
        self.commands, self.path = [], []
        self._talk_ends = None

    @property
    def belief(self):
        return self.robot.agent.controller.belief

    @property
    def talks(self):
        return sum(command.skill == "talk" for command in self.commands)

    @property
    def finished(self):
        return bool(self.commands) and self.commands[-1].finished

    def step(self, **more):
        sim, result = self.sim, None
        if self._talk_ends is not None and sim.time >= self._talk_ends:
            result, self._talk_ends = self.talk(), None
        command = self.robot.step(sim.time, skill_result=result, **self.tamper(sim.sense()), **more)
        if command.skill:
            self._talk_ends = sim.time + 2
        sim.move(command.linear, command.angular)
        self.commands.append(command)
        self.path.append(sim.at)
        return command

    def talk(self):
        return self.sim.talk()

    def run(self, seconds=400, until=lambda: False):
        end = self.sim.time + seconds
        while self.sim.time < end and not self.finished and not until():
            self.step()
        return self.robot.report()

    def cell(self, point):
        """The belief's cell for a point of the building."""
        return self.belief.grid.index(self.sim.in_map(point))

    def bearing(self, point):
        return cmath.phase((point - self.sim.at) / cmath.rect(1, self.sim.yaw))

    def assert_clean_finish(self):
        assert self.finished
        assert self.sim.is_home
        assert self.sim.collisions == 0

    def assert_met_everyone(self):
        self.assert_clean_finish()
        listed = [complex(person.x, person.y) for person in self.robot.report().people]
        assert len(listed) == len(self.sim.people)
        for person in self.sim.people:
            assert person.met_at is not None
            assert min(abs(self.sim.in_map(person.at) - it) for it in listed) < 0.5
