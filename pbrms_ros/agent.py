"""The three stages in one process."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pbrms_ros.control.controller import Controller
from pbrms_ros.machines.mission import Limits, Mission, load_mission
from pbrms_ros.messages import Cell, Observation
from pbrms_ros.plans import Chooser
from pbrms_ros.policies.loading import Policy, load_policy, motion_of
from pbrms_ros.specs.documents import override
from pbrms_ros.surface.surface import Surface
from pbrms_ros.worlds.release import default_mission
from pbrms_ros.worlds.window import read_window


class Agent:
    def __init__(
        self,
        mission: Mission,
        policy: Policy,
        limits: Limits | None = None,
        chooser: Chooser | None = None,
    ) -> None:
        self.mission, self.policy = mission, policy
        if motion := motion_of(policy):
            mission = mission.with_surface("learned")
        self.controller = Controller(mission, limits, chooser)
        self.surface = Surface(mission, motion)
        self._step = 0
        self._action: int | None = None

    @classmethod
    def load(
        cls,
        policies: str | Path | None = None,
        mission: str | Path | None = None,
        *,
        risk: float | None = None,
        step_budget: int | None = None,
        policy: str = "dqn",
        choices: str | Path | None = None,
    ) -> "Agent":
        """With no arguments, the shipped mission and DQNs for the installed rescue-gridworld."""
        loaded = load_mission(mission or default_mission(), choices)
        limits = override(loaded.limits, risk=risk, step_budget=step_budget)
        return cls(loaded, load_policy(loaded, policies, policy), limits)

    @property
    def expected_left(self) -> float:
        """How many people the agent expects to be inside and not following it."""
        return self.controller.belief.expected

    def reset(self) -> None:
        self.controller.reset()
        self.surface.reset()
        self._step, self._action = 0, None

    def act(self, obs: Mapping[str, Any], position: Cell, heading: int | None = None) -> int:
        """Takes rescue-gridworld's own observation, and the agent's pose in any fixed frame."""
        position = int(position[0]), int(position[1])
        cells, confidence = read_window(obs, position)
        seen = Observation(0, self._step, position, heading, cells, confidence, self._action)
        self._step, self._action = self._step + 1, self.step(seen)
        return self._action

    def step(self, seen: Observation) -> int:
        """Takes any world's observation."""
        return self.policy.act(self.surface.step(self.controller.step(seen)))
