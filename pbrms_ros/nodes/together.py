"""The four nodes in one process. They still talk only through their topics."""

from collections.abc import Mapping
from typing import Any

from rclpy.exceptions import InvalidNamespaceException
from rclpy.parameter import Parameter

from pbrms_ros.episodes import Episode
from pbrms_ros.errors import InputError
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.controller import ControllerNode
from pbrms_ros.nodes.policy import PolicyNode
from pbrms_ros.nodes.process import spin
from pbrms_ros.nodes.surface import SurfaceNode
from pbrms_ros.nodes.world import WorldNode


def play_together(values: Mapping[str, Any], namespace: str) -> list[Episode]:
    """Returns the episodes that ended, which is all of them unless a signal came."""
    played: list[Episode] = []
    options = {
        "namespace": namespace,
        "parameter_overrides": [Parameter(name, value=value) for name, value in values.items()],
    }

    class ScoredWorld(WorldNode):
        def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
            played.append(Episode.of(seed, steps, outcome, controller.controller))

    try:
        controller = ControllerNode(**options)
    except InvalidNamespaceException:
        raise InputError(f"--namespace: {namespace!r} is not a valid ROS name") from None
    spin([controller, SurfaceNode(**options), PolicyNode(**options), ScoredWorld(**options)])
    return played
