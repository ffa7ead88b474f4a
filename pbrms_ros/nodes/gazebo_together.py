"""Gazebo, the robot adapter and the agent's three nodes in one process."""

from collections.abc import Mapping
from typing import Any

from rclpy.parameter import Parameter

from pbrms_ros.episodes import Episode
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.controller import ControllerNode
from pbrms_ros.nodes.gazebo import GazeboNode
from pbrms_ros.nodes.policy import PolicyNode
from pbrms_ros.nodes.process import spin
from pbrms_ros.nodes.robot import RobotNode
from pbrms_ros.nodes.surface import SurfaceNode


def play_in_gazebo(values: Mapping[str, Any]) -> list[tuple[Episode, int]]:
    """Returns the episodes that ended, each with its collisions."""
    played: list[tuple[Episode, int]] = []

    def options(**more: Any) -> dict[str, Any]:
        given = [Parameter(name, value=value) for name, value in {**values, **more}.items()]
        return {"parameter_overrides": given}

    class ScoredRobot(RobotNode):
        def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
            super().ended(seed, steps, outcome)
            episode = Episode.of(seed, steps, outcome, controller.controller)
            played.append((episode, gazebo.simulation.collisions))

    gazebo, controller = GazeboNode(**options()), ControllerNode(**options())
    stages = controller, SurfaceNode(**options()), PolicyNode(**options())
    spin([gazebo, *stages, ScoredRobot(**options(use_sim_time=True))])
    return played
