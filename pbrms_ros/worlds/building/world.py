"""The `building` world: the simulator, behind the same adapter that a real robot has."""

from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Observation, Outcome
from pbrms_ros.robot.feeding import feed
from pbrms_ros.robot.pilot import Pilot
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.building.layout import FloorMap, generate_building, load_floor_map
from pbrms_ros.worlds.building.settings import PERIOD_S, BuildingSettings
from pbrms_ros.worlds.building.simulator import Simulator
from pbrms_ros.worlds.world import WorldOptions

TALK_S = 2.0
STUCK_S = 60.0  # An adapter that gives no observation for this long has ended the episode.
# What the adapter is told of the simulated robot, as a robot's owner would tell it.
TOLD = (
    "robot_radius",
    "max_speed",
    "max_acceleration",
    "max_turn_rate",
    "max_turn_acceleration",
    "detector_range",
    "detector_fov",
    "missed_detections",
    "time_budget",
)


class BuildingConfig(BuildingSettings):
    """The world's `world_config` file."""

    time_budget: float | None = Field(
        None, gt=0, description="Seconds of battery, after which the robot stops dead."
    )
    given_map: bool = Field(False, description="Give the robot the building's map at the start.")


class Building:
    mission: ClassVar[str] = "search"
    uses: ClassVar[Collection[str]] = ("rooms", "people", "map", "world_config")

    def __init__(self, options: WorldOptions) -> None:
        self._options = options
        self._config = config = override(options.own(BuildingConfig), people=options.people)
        self._robot = override(RobotSettings(), **config.model_dump(include=set(TOLD)))
        self._vocabulary = load_mission(self.mission).vocabulary
        self._map = load_floor_map(options.map) if options.map else None
        self._episode = -1

    def reset(self, seed: int) -> tuple[Observation, Outcome]:
        self.simulator = Simulator(self._floor_map(seed), self._config, seed)
        self.pilot = Pilot(self._robot, self._vocabulary)
        self._episode += 1
        self._step = 0
        self._met = 0
        self._talk_ends_s: float | None = None
        self._limit_s = self._config.time_budget or self.simulator.time_limit_s
        if (seen := self._sense(first=True)) is None:
            raise InputError(f"seed {seed}: the robot cannot start: {self.pilot.trouble}")
        self._seen = seen
        return self._show(None, stuck=False)

    def step(self, action: int) -> tuple[Observation, Outcome]:
        simulator, began_s = self.simulator, self.simulator.time
        self.pilot.perform(simulator.time, action)
        seen = None
        while seen is None and simulator.time < began_s + STUCK_S:
            command = self.pilot.command(simulator.time)
            if command.skill:
                self._talk_ends_s = simulator.time + TALK_S - PERIOD_S / 2
            simulator.move(command.linear, command.angular)
            seen = self._sense(first=False)
        self._seen = seen or self._seen
        self._step += 1
        return self._show(action, stuck=seen is None)

    def figures(self) -> dict[str, float]:
        simulator, safety = self.simulator, self.pilot.safety
        return {
            "minutes": simulator.time / 60,
            "floor_seen": simulator.floor_seen,
            "collisions": simulator.collisions,
            "safety_share": safety.interventions / max(safety.commands, 1),
        }

    def _floor_map(self, seed: int) -> FloorMap:
        return self._map or generate_building(self._options.rooms, np.random.default_rng(seed))

    def _sense(self, first: bool) -> Observation | None:
        simulator, pilot = self.simulator, self.pilot
        given_map = simulator.plan() if first and self._config.given_map else None
        feed(pilot.senses, self._vocabulary, simulator.time, **simulator.sense(), map=given_map)
        if self._talk_ends_s is not None and simulator.time > self._talk_ends_s:
            self._talk_ends_s = None
            pilot.skill_ended(simulator.time, simulator.talk())
        return pilot.observe(simulator.time)

    def _show(self, action: int | None, stuck: bool) -> tuple[Observation, Outcome]:
        simulator, most_steps = self.simulator, self._options.max_steps
        met = simulator.met
        finished = self.pilot.outcome.terminated
        out_of_time = simulator.time >= self._limit_s or self._step == most_steps
        outcome = Outcome(
            reward=float(met - self._met),
            terminated=finished,
            truncated=(out_of_time or stuck) and not finished,
            success=finished and simulator.is_home and met == len(simulator.people),
            rescued=met,
            people=len(simulator.people),
        )
        self._met = met
        seen = replace(self._seen, episode=self._episode, step=self._step, last_action=action)
        return seen, outcome
