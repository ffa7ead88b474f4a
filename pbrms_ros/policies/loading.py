"""The choice between the trained DQNs and the scripted climber."""

from pathlib import Path
from typing import Protocol

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import PolicyInput
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.greedy import GreedyDriver, GreedyPolicy
from pbrms_ros.policies.weights import load_motion
from pbrms_ros.surface.motion import MotionModel


class Policy(Protocol):
    def act(self, given: PolicyInput) -> int:
        """An action code of the world. A policy keeps nothing between steps."""


def load_policy(mission: Mission, policies: str | Path | None = None, kind: str = "dqn") -> Policy:
    """`policies` is a folder of weights; the mission names the default one."""
    folder = weights_folder(mission, policies)
    if kind == "greedy":
        if mission.vocabulary.drives:
            return GreedyDriver(mission)
        return GreedyPolicy(mission, load_motion(folder, mission))
    if kind != "dqn":
        raise InputError(unknown("policy", kind, ["dqn", "greedy"]))
    if folder is None:
        raise InputError(f"{mission.path}: names no policies; train some with 'pbrms train'")
    return DqnPolicy.load(folder, mission)


def weights_folder(mission: Mission, policies: str | Path | None) -> Path | None:
    return Path(policies).expanduser() if policies else mission.policies


def motion_of(policy: Policy) -> MotionModel | None:
    """The model of the surface that a policy acts on. A policy of the user's own need have none."""
    return getattr(policy, "motion", None)
