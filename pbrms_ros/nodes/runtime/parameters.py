"""The nodes' parameters. Each field is also a launch argument. This needs no ROS."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Literal

from pydantic import Field, field_validator

from pbrms_ros.errors import unknown
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.specs.documents import Strict
from pbrms_ros.worlds.world import WorldOptions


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
    policies: str | None = Field(
        None, description="A folder of trained weights. The mission's own, if left out."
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


class PolicyParameters(AgentParameters):
    epsilon: float = Field(
        0.0, ge=0, le=1, description="The chance of a random action, for a trainer to learn from."
    )


class RecorderParameters(AgentParameters):
    bag: str | None = Field(None, description="A new folder; pbrms-DATE-TIME, if left out.")


class FrameParameters(RobotSettings):
    """A robot's frames go by Nav2's names."""

    use_tf: bool = Field(
        False, description="Take the pose and the mounts from tf2, not from topics and parameters."
    )
    global_frame: str = Field(
        "map", min_length=1, description="The localiser's frame; odom_frame if there is none."
    )
    odom_frame: str = Field("odom", min_length=1, description="The odometry's frame.")
    robot_base_frame: str = Field(
        "base_link", min_length=1, description="The frame about which the robot turns."
    )
    transform_tolerance: float = Field(
        1.0, gt=0, le=10, description="The age in seconds at which a transform is stale."
    )

    @property
    def has_localiser(self) -> bool:
        return self.global_frame != self.odom_frame if self.use_tf else bool(self.localiser_timeout)

    def for_senses(self) -> RobotSettings:
        """On TF, a localiser speaks all the time, so the tolerance is its time limit."""
        if not self.use_tf:
            return self
        timeout = self.transform_tolerance if self.has_localiser else None
        return self.model_copy(update={"localiser_timeout": timeout})


class AdapterParameters(FrameParameters):
    use_map: bool = Field(True, description="Plan with `map` too, where our lidar has not been.")
    person_classes: str = Field(
        "person", description="The class names of a person in a Detection3DArray, by commas."
    )
    min_score: float = Field(0.5, ge=0, description="A detection with a lower score is ignored.")
    wait_for_start: bool = Field(
        False, description="Stand until the service world/start is called."
    )

    @field_validator("person_classes", mode="before")
    @classmethod
    def _number_is_a_name(cls, given: object) -> object:
        return str(given) if type(given) is int else given


class WatchdogParameters(FrameParameters, NodeParameters):
    pass


class StandInParameters(FrameParameters, NodeParameters):
    people: int | None = Field(
        None, ge=0, le=1000, description="People to place at random; one per 40 m², if left out."
    )
    people_at: str | None = Field(
        None, description="Their places on the map instead, as in `1.5 2; -3 0.5`."
    )
    seed: int = Field(0, ge=0, le=2**31 - 1, description="For their places and the misses.")


class RobotParameters(AdapterParameters, RunParameters):
    mission: str | None = Field(None, description="The mission, for its tiles and actions.")
    max_steps: int | None = Field(None, ge=1, description="The time limit; none, if left out.")


class GazeboParameters(WorldParameters, GazeboSettings, AdapterParameters):
    mission: str | None = Field(
        None, description="A mission file, or a shipped mission's name. The world's, if left out."
    )


class GraphParameters(GazeboParameters, ControllerParameters, PolicyParameters, RecorderParameters):
    world: str | None = Field(
        None,
        description="gazebo, robot for a real one, or a simulator: "
        + str(WorldOptions.model_fields["world"].description),
    )


class RobotGraphParameters(
    RobotParameters, ControllerParameters, PolicyParameters, RecorderParameters
):
    pass


class TrainerParameters(WorldOptions, NodeParameters):
    out: str | None = Field(None, description="The folder for weights, checkpoint and logs.")
    source: Literal["curriculum", "graph"] = Field(
        "curriculum", description="Play the curriculum here, or learn from a graph's topics."
    )
    seed: int | None = Field(None, ge=0, le=2**31 - 1, description="The run's seed; 0 if left out.")
    mission: str | None = Field(None, description="A mission file, or a shipped mission's name.")
    curriculum: str | None = Field(None, description="A curriculum file, or a preset's name.")
    policies: str | None = Field(None, description="Weights for a new run to start from.")
    resume: bool = Field(False, description="Go on from the folder's checkpoint.")
    overwrite: bool = Field(False, description="Replace the run that the folder holds.")
    device: str = Field("cpu", description="cpu, or cuda for a GPU.")
    paused: bool = Field(False, description="Wait for the start service.")
    keep_alive: bool = Field(False, description="Stay up after the last stage.")


# What each node takes, by its usual name. The robot adapter goes by the name `world`.
MODELS: dict[str, tuple[type[NodeParameters], ...]] = {
    "gazebo": (GazeboParameters,),
    "world": (WorldParameters, RobotParameters),
    "controller": (ControllerParameters,),
    "surface": (PictureParameters,),
    "policy": (PolicyParameters,),
    "recorder": (RecorderParameters,),
    "watchdog": (WatchdogParameters,),
    "stand_in": (StandInParameters,),
    "trainer": (TrainerParameters,),
}
KNOWN = {
    *GraphParameters.model_fields,
    *TrainerParameters.model_fields,
    *StandInParameters.model_fields,
}


def misspelt(name: str, known: Collection[str]) -> str | None:
    """A parameter file is shared with other nodes, so only a near miss is surely a mistake."""
    near = name not in known and get_close_matches(name, known, cutoff=0.8)
    return unknown("parameter", name, known) if near else None
