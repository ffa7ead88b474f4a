"""The robot adapter and the three stages in one process, without ROS."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pbrms_ros.agent import Agent
from pbrms_ros.errors import InputError, unknown
from pbrms_ros.report import Report, make_report
from pbrms_ros.robot.feeding import feed
from pbrms_ros.robot.pilot import Command, Pilot
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.specs.documents import override


class Robot:
    """One mission. Call `step` at each scan, five times a second or more."""

    def __init__(self, agent: Agent, settings: RobotSettings) -> None:
        self.agent = agent
        self.pilot = Pilot(settings, agent.mission.vocabulary)
        self._steps = 0

    @classmethod
    def load(
        cls,
        mission: str | Path = "search",
        *,
        policies: str | Path | None = None,
        policy: str = "dqn",
        risk: float | None = None,
        step_budget: int | None = None,
        choices: str | Path | None = None,
        **parameters: Any,
    ) -> "Robot":
        """`parameters` are those of the `robot` node, such as `robot_radius` and `time_budget`."""
        for name in parameters.keys() - RobotSettings.model_fields:
            raise InputError(unknown("parameter", name, RobotSettings.model_fields))
        settings = override(RobotSettings(), **parameters)
        if settings.drive != "cmd_vel":
            raise InputError("drive: only the `robot` node can reach Nav2")
        agent = Agent.load(
            policies, mission, risk=risk, step_budget=step_budget, policy=policy, choices=choices
        )
        return cls(agent, settings)

    def step(
        self,
        time: float,
        *,
        odom: Sequence[float] | None,
        twist: Sequence[float] | None = None,
        pose: Sequence[float] | None = None,
        scan: Any,
        detections: Iterable[Sequence[Any]] | None,
        skill_result: bool | None = None,
        map: Any = None,
        battery: float | None = None,
    ) -> Command:
        """docs/adapter.md describes each input. None stands for one that has nothing new."""
        pilot = self.pilot
        feed(
            pilot.senses,
            self.agent.mission.vocabulary,
            time,
            odom=odom,
            twist=twist,
            pose=pose,
            scan=scan,
            detections=detections,
            map=map,
        )
        if battery is not None:
            pilot.senses.battery.take(time, float(battery))
        if skill_result is not None:
            pilot.skill_ended(time, bool(skill_result))
        if not pilot.outcome.terminated and (seen := pilot.observe(time)):
            action = self.agent.step(replace(seen, step=self._steps, last_action=pilot.last_action))
            self._steps += 1
            pilot.perform(time, action)
        return pilot.command(time, may_move=not pilot.outcome.terminated)

    def abort(self) -> None:
        """Sends the robot home."""
        self.agent.controller.aborted = True

    def report(self) -> Report:
        """What it knows so far."""
        return make_report(self.agent.controller)
