"""The four nodes in one process. They still talk only through their topics."""

import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from rclpy.exceptions import InvalidNamespaceException
from rclpy.parameter import Parameter
from rclpy.utilities import get_default_context

from pbrms_ros.episodes import Episode, Trail
from pbrms_ros.errors import InputError
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.controller import ControllerNode
from pbrms_ros.nodes.policy import PolicyNode
from pbrms_ros.nodes.runtime.claims import claim_graph
from pbrms_ros.nodes.runtime.process import spin
from pbrms_ros.nodes.surface import SurfaceNode
from pbrms_ros.nodes.world import WorldNode
from pbrms_ros.text import one_line


def play_together(
    values: Mapping[str, Any], namespace: str, keep_report: Callable[..., None]
) -> list[Episode]:
    """Returns the episodes that ended, which is all of them unless a signal came.

    At any ending, `keep_report` is given the report, the controller and the agent's path.
    """
    own, claim = claim_graph(get_default_context().get_domain_id(), namespace)
    if own != namespace:
        taken = f"the namespace {namespace or '/'} has a graph already"
        print(one_line(f"pbrms: {taken}, so this one runs in {own}"), file=sys.stderr)
    with closing(claim):
        return _play(values, own, keep_report)


def _play(
    values: Mapping[str, Any], namespace: str, keep_report: Callable[..., None]
) -> list[Episode]:
    played: list[Episode] = []
    trail = Trail(lambda: controller.controller)
    options = {
        "namespace": namespace,
        "parameter_overrides": [Parameter(name, value=value) for name, value in values.items()],
    }

    class ScoredWorld(WorldNode):
        def perform(self, action: int) -> None:
            self._note_place()
            super().perform(action)

        def _note_place(self) -> None:
            trail.note(first=self.turn.step == 0)

        def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
            self._note_place()
            episode = Episode.of(seed, steps, outcome, controller.controller)
            played.append(episode.with_figures_of(self.world))

    try:
        controller = ControllerNode(**options)
    except InvalidNamespaceException:
        raise InputError(f"--namespace: {namespace!r} is not a valid ROS name") from None
    try:
        spin([controller, SurfaceNode(**options), PolicyNode(**options), ScoredWorld(**options)])
    finally:
        if trail.points:
            keep_report(controller.reporter.report, controller.controller, trail.points)
    return played
