"""The choice between the trained DQNs and the scripted climber."""

from pathlib import Path
from typing import Protocol

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import PolicyInput
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.greedy import GreedyDriver, GreedyPolicy


class Policy(Protocol):
    def act(self, given: PolicyInput) -> int:
        """An action code of the world. A policy keeps nothing between steps."""


def load_policy(mission: Mission, policies: str | Path | None = None, kind: str = "dqn") -> Policy:
    """`policies` is a folder of weights; the mission names the default one."""
    if kind == "greedy":
        return GreedyDriver(mission) if mission.vocabulary.drives else GreedyPolicy(mission)
    if kind != "dqn":
        raise InputError(unknown("policy", kind, ["dqn", "greedy"]))
    folder = policies or mission.policies
    if folder is None:
        raise InputError(f"{mission.path}: names no policies; train some with 'pbrms train'")
    return DqnPolicy.load(Path(folder).expanduser(), mission)
