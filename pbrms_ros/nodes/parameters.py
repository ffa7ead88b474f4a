"""The nodes' parameters. Each field is also a launch argument. This needs no ROS."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.specs.documents import Document, Place, Strict, override, read
from pbrms_ros.worlds.world import WorldOptions, world_class


class NodeParameters(Strict):
    autostart: bool = Field(True, description="Configure and activate without being asked.")


class RunParameters(NodeParameters):
    """Those of any world, simulated or real."""

    seed: int = Field(0, ge=0, le=2**31 - 1, description="The first episode's seed.")
    episodes: int = Field(1, ge=0, description="Episodes on consecutive seeds; 0 for no end.")
    step_rate: float = Field(
        0.0, ge=0, le=1000, description="Steps per second at most; 0 for no limit."
    )
    paused: bool = Field(False, description="Start paused.")
    keep_alive: bool = Field(False, description="Stay up after the last episode.")
    wait_for: str | None = Field(
        None, description="Nodes that must listen to `outcome` before the first step, by commas."
    )


class WorldParameters(WorldOptions, RunParameters):
    def world_options(self) -> WorldOptions:
        return WorldOptions(**{name: getattr(self, name) for name in WorldOptions.model_fields})


class StageParameters(NodeParameters):
    mission: str | None = Field(
        None, description="A mission file, or a shipped mission's name. The world's, if left out."
    )
    choices: str | None = Field(
        None, description="Learned choices from `pbrms tune`. The mission's own, if left out."
    )
    world_timeout: float = Field(
        0.5, ge=0.2, le=60, description="Seconds of silence after which the world counts as lost."
    )
    state_dir: str | None = Field(
        None, description="The folder for what a restart needs; $ROS_HOME/pbrms, if left out."
    )


class PictureParameters(StageParameters):
    picture_rate: float = Field(5.0, gt=0, le=10, description="Pictures per second at most.")


class ControllerParameters(PictureParameters):
    risk: float | None = Field(
        None, gt=0, description="Leave when fewer people than this are expected to remain."
    )
    step_budget: int | None = Field(None, ge=1, description="Be out within this many steps.")


class AgentParameters(StageParameters):
    policy: Literal["dqn", "greedy"] = Field("dqn", description="dqn, or the scripted greedy.")
    policies: str | None = Field(
        None, description="A folder of trained weights. The mission's own, if left out."
    )


class PolicyParameters(AgentParameters):
    epsilon: float = Field(
        0.0, ge=0, le=1, description="The chance of a random action, for a trainer to learn from."
    )


class RecorderParameters(AgentParameters):
    bag: str | None = Field(None, description="A new folder; pbrms-DATE-TIME, if left out.")


class RobotParameters(RobotSettings, RunParameters):
    mission: str | None = Field(None, description="The mission, for its tiles and actions.")
    max_steps: int | None = Field(None, ge=1, description="The time limit; none, if left out.")


class GazeboParameters(WorldParameters, GazeboSettings):
    pass


class GraphParameters(GazeboParameters, ControllerParameters, PolicyParameters, RecorderParameters):
    world: str | None = Field(
        None,
        description="gazebo, robot for a real one, or a simulator: "
        + str(WorldOptions.model_fields["world"].description),
    )


def for_graph(given: Mapping[str, Any], file: Path | None = None) -> dict[str, Any]:
    """Checks the given values and the file's. Returns the given ones with their proper types,
    and what one node's parameters imply for another's."""
    given = {name: value for name, value in given.items() if value is not None}
    filed = read_parameters(file) if file else {}
    checked = override(GraphParameters(), **filed | given)
    values = checked.model_dump(mode="json")
    implied = _for_world(checked, given, filed) | {"max_steps": checked.step_budget}
    implied = {name: it for name, it in implied.items() if it is not None and name not in filed}
    # The launch file chooses its nodes by the world, wherever that was set.
    return implied | {name: values[name] for name in [*given, *filed.keys() & {"world"}]}


def _for_world(
    checked: GraphParameters, given: Mapping[str, Any], filed: Mapping[str, Any]
) -> dict[str, Any]:
    """The robot adapter serves two worlds that have no class of their own."""
    if checked.world == "gazebo":
        from pbrms_ros.gazebo.fitting import fitted

        return fitted(checked.world_options(), {*given, *filed})
    own = RobotParameters if checked.world == "robot" else WorldParameters
    for name in given.keys() & GazeboParameters.model_fields.keys() - {"world"}:
        if name not in own.model_fields:
            raise InputError(f"the world {checked.name!r} has no use for the parameter {name!r}")
    if own is RobotParameters:
        return {"mission": "rescue"}
    return {"mission": world_class(checked.world_options(), named=given).mission}


def misspelt(name: str, known: Collection[str]) -> str | None:
    """A parameter file is shared with other nodes, so only a near miss is surely a mistake."""
    near = name not in known and get_close_matches(name, known, cutoff=0.8)
    return unknown("parameter", name, known) if near else None


def read_parameters(file: Path) -> dict[str, Any]:
    document, values, known = read(file), {}, GraphParameters.model_fields
    for place, section in _sections(document, (), document.data):
        for name, value in section.items():
            if cause := misspelt(str(name), known):
                raise document.error([*place, name], cause)
            if name in known:
                try:
                    override(GraphParameters(), **{name: value})
                except InputError as error:
                    raise document.error([*place, name], str(error).partition(": ")[2]) from None
                values[name] = value
    return values


def _sections(document: Document, place: Place, data: Any) -> Iterator[tuple[Place, Any]]:
    if not isinstance(data, dict):
        raise document.error(place, "parameters belong under NODE: ros__parameters:")
    if place and place[-1] == "ros__parameters":
        yield place, data
    else:
        for key, inner in data.items():
            yield from _sections(document, (*place, key), inner)
