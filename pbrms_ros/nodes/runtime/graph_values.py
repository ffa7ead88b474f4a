"""Works out what to start a whole graph with, from arguments and a file. This needs no ROS."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.parameter_file import read_sections, values_for
from pbrms_ros.nodes.runtime.parameter_review import review_parameters
from pbrms_ros.nodes.runtime.parameters import (
    MODELS,
    GazeboParameters,
    GraphParameters,
    RobotParameters,
    WorldParameters,
)
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.world import world_class

# The launch files choose their nodes by these, have defaults for them, or tell Nav2 and SLAM.
_ASKED_BY_LAUNCH = {
    *("world", "mission", "drive"),
    *("step_rate", "keep_alive", "wait_for", "wait_for_start"),
    *("robot_radius", "max_speed", "max_turn_rate", "stamped"),
    *("global_frame", "odom_frame", "robot_base_frame", "use_tf", "localiser_timeout"),
}
_SHARED = {"policies"}  # A file may give it to the policy alone, and every stage needs it.


def for_graph(
    given: Mapping[str, Any], file: Path | None = None, namespace: str = ""
) -> dict[str, Any]:
    """Checks the given values and the file's. Returns the given ones with their proper types,
    and what one node's parameters imply for another's."""
    given = {name: value for name, value in given.items() if value is not None}
    filed = read_parameters(file, namespace) if file else {}
    checked = override(GraphParameters(), **filed | given)
    values = checked.model_dump(mode="json")
    implied = _for_world(checked, given, filed) | {"max_steps": checked.step_budget}
    implied = {name: it for name, it in implied.items() if it is not None and name not in filed}
    passed_on = filed.keys() & (_ASKED_BY_LAUNCH | _SHARED)
    return implied | {name: values[name] for name in [*given, *passed_on]}


def read_parameters(file: Path, namespace: str = "") -> dict[str, Any]:
    """The values that the file gives to the graph's nodes, under their usual names."""
    for finding in review_parameters(file):
        if finding.fatal:
            raise InputError(finding.message)
    sections = read_sections(file)
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    return {
        name: value
        for node, models in MODELS.items()
        if node not in ("trainer", "stand_in")
        for name, value in values_for(sections, f"{prefix}/{node}").items()
        if value is not None and any(name in model.model_fields for model in models)
    }


def _for_world(
    checked: GraphParameters, given: Mapping[str, Any], filed: Mapping[str, Any]
) -> dict[str, Any]:
    """The robot adapter serves two worlds that have no class of their own."""
    if checked.world == "gazebo":
        from pbrms_ros.gazebo.fitting import fitted

        return fitted(checked.world_options(), checked.mission, {*given, *filed})
    own = RobotParameters if checked.world == "robot" else WorldParameters
    for name in given.keys() & GazeboParameters.model_fields.keys() - {"world", "mission"}:
        if name not in own.model_fields:
            raise InputError(f"the world {checked.name!r} has no use for the parameter {name!r}")
    if own is RobotParameters:
        return {"mission": "rescue"}
    return {"mission": world_class(checked.world_options(), named=given).mission}
