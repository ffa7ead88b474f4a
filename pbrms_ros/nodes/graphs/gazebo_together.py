"""Gazebo, the robot adapter and the agent's three nodes in one process."""

import os
from collections.abc import Mapping
from typing import Any

from rclpy.parameter import Parameter

from pbrms_ros.episodes import Episode
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.controller import ControllerNode
from pbrms_ros.nodes.gazebo import GazeboNode
from pbrms_ros.nodes.policy import PolicyNode
from pbrms_ros.nodes.robot import RobotNode
from pbrms_ros.nodes.runtime.process import spin
from pbrms_ros.nodes.surface import SurfaceNode


def play_in_gazebo(values: Mapping[str, Any]) -> list[tuple[Episode, int]]:
    """Returns the episodes that ended, each with its collisions.

    The graph keeps to a namespace of its own, so it cannot command a real robot by accident.
    """
    played: list[tuple[Episode, int]] = []

    def options(**more: Any) -> dict[str, Any]:
        given = [Parameter(name, value=value) for name, value in {**values, **more}.items()]
        remap = ["--ros-args", "-r", "/clock:=clock"]
        return {
            "parameter_overrides": given,
            "namespace": f"gazebo{os.getpid()}",
            "cli_args": remap,
        }

    class ScoredRobot(RobotNode):
        def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
            super().ended(seed, steps, outcome)
            episode = Episode.of(seed, steps, outcome, controller.controller)
            played.append((episode, gazebo.simulation.collisions))

    gazebo, controller = GazeboNode(**options()), ControllerNode(**options())
    stages = controller, SurfaceNode(**options()), PolicyNode(**options())
    spin([gazebo, *stages, ScoredRobot(**options(use_sim_time=True))])
    return played
