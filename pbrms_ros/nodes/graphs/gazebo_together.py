"""Gazebo, the robot adapter and the agent's three nodes in one process."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rclpy.exceptions import InvalidNamespaceException
from rclpy.parameter import Parameter

from pbrms_ros.episodes import Episode, Trail
from pbrms_ros.errors import InputError
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.controller import ControllerNode
from pbrms_ros.nodes.gazebo import GazeboNode
from pbrms_ros.nodes.policy import PolicyNode
from pbrms_ros.nodes.robot import RobotNode
from pbrms_ros.nodes.runtime.process import spin
from pbrms_ros.nodes.surface import SurfaceNode


def play_in_gazebo(
    values: Mapping[str, Any], namespace: str | None, keep_report: Callable[..., None]
) -> list[tuple[Episode, dict[str, int]]]:
    """Returns the episodes that ended, each with the judge's counts.

    At any ending, `keep_report` is given the report, the controller and the agent's path.
    With no `namespace` the graph takes one of its own, so that it cannot command a real robot.
    """
    played: list[tuple[Episode, dict[str, int]]] = []
    trail = Trail(lambda: controller.controller)

    def options(**more: Any) -> dict[str, Any]:
        given = [Parameter(name, value=value) for name, value in {**values, **more}.items()]
        return {
            "parameter_overrides": given,
            "namespace": f"gazebo{os.getpid()}" if namespace is None else namespace,
            "cli_args": ["--ros-args", "-r", "/clock:=clock"],
        }

    class ScoredRobot(RobotNode):
        def perform(self, action: int) -> None:
            trail.note(first=self.turn.step == 0)
            super().perform(action)

        def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
            super().ended(seed, steps, outcome)
            assert gazebo.episode
            trail.note(first=steps == 0)
            episode = Episode.of(seed, steps, outcome, controller.controller)
            counts = gazebo.episode.counts(controller.reporter.report.risk)
            played.append((replace(episode, figures=gazebo.episode.figures()), counts))

    try:
        gazebo = GazeboNode(**options())
    except InvalidNamespaceException:
        raise InputError(f"--namespace: {namespace!r} is not a valid ROS name") from None
    controller = ControllerNode(**options())
    stages = controller, SurfaceNode(**options()), PolicyNode(**options())
    try:
        spin([gazebo, *stages, ScoredRobot(**options(use_sim_time=True))])
    finally:
        if trail.points:
            keep_report(controller.reporter.report, controller.controller, trail.points)
    return played
