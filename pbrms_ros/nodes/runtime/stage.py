"""The agent's side of the lock-step, shared by controller, surface and policy."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pbrms_ros.machines.mission import load_mission
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.runtime.health import ERROR, OK, WARN
from pbrms_ros.nodes.runtime.memory import ParameterMemory
from pbrms_ros.nodes.runtime.parameters import StageParameters
from pbrms_ros.nodes.runtime.state_files import state_file
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Codec, Heartbeat, from_values
from pbrms_ros.nodes.wire.turns import Turn, Verdict, judge
from pbrms_ros.policies.loading import weights_folder
from pbrms_ros.policies.weights import load_motion
from pbrms_ros.worlds.release import default_mission

Settings = TypeVar("Settings", bound=StageParameters)


class StageNode(ManagedNode[Settings]):
    """Answers each turn once, and sends the same answer again if the turn is repeated.

    It never sends unasked, so the commands stop when the world does.
    """

    def __init__(
        self, name: str, model: type[Settings], output: topics.Topic, **options: Any
    ) -> None:
        super().__init__(name, model, **options)
        self._output = self.create_publisher(*output)
        self.listen(topics.HEARTBEAT, self._on_heartbeat)

    def configure(self) -> None:
        self.mission = load_mission(
            self.settings.mission or default_mission(), self.settings.choices
        )
        # Weights may bring a model of the world's motion, which then holds while the node runs.
        weights = weights_folder(self.mission, self.settings.policies)
        self.motion = load_motion(weights, self.mission)
        if self.motion:
            self.mission = self.mission.with_surface("learned")
        self.codec = Codec(self.mission)
        self.turn: Turn | None = None
        self.answer: Any = None
        self._memory = ParameterMemory(self, self.state_file(".parameters"))
        self._own_world_heard = 0.0  # When the episode of `turn` last showed a sign of life.

    def state_file(self, suffix: str) -> Path:
        name = self.get_fully_qualified_name()
        return state_file(self.settings.state_dir, self.context.get_domain_id(), name, suffix)

    def retuned(self, names: set[str]) -> None:
        self._memory.note(names)

    def activate(self) -> None:
        self._world: Turn | None = None
        self._heard: float | None = None
        self._beat = Heartbeat(paused=False, finished=False)

    @property
    def world_is_silent(self) -> bool:
        timeout = self.settings.world_timeout
        return self._heard is not None and time.monotonic() > self._heard + timeout

    def condition(self) -> tuple[bytes, str]:
        if self._heard is None:
            return WARN, "waiting for the world"
        if self._beat.finished:
            return OK, "finished"
        if self.world_is_silent:
            return ERROR, "the world is silent"
        return OK, "paused" if self._beat.paused else "running"

    def judge(self, turn: Turn) -> Verdict:
        if self._memory.undecided or self._is_of_another_world(turn):
            return "early"
        return judge(turn, self.turn, self._world)

    def may_leave_for(self, turn: Turn) -> bool:
        """Whether a turn of another episode may be taken while this one's world lives."""
        return turn.step == 0

    def _is_of_another_world(self, turn: Turn) -> bool:
        """A world on another machine may reach this node before it learns that it came second."""
        if self.turn is None or turn.episode == self.turn.episode or self.may_leave_for(turn):
            return False
        return time.monotonic() < self._own_world_heard + self.settings.world_timeout

    def take(self, turn: Turn, work: Callable[[], Any]) -> bool:
        """If the turn is due, runs `work`, publishes the message that it gives, and says so."""
        verdict, began = self.judge(turn), time.monotonic()
        if verdict in ("next", "rejoin"):
            self.answer, self.turn = work(), turn
            self._output.publish(self.answer)
            self.health.stepped(began)
            self._heard = self._own_world_heard = time.monotonic()
            return True
        self.health.dropped[verdict] += 1
        if verdict == "repeated" and self.condition()[0] != ERROR:
            self._output.publish(self.answer)
        return False

    def _on_heartbeat(self, message: Any) -> None:
        self._world, self._beat = from_values(message, Heartbeat)
        self._heard = time.monotonic()
        if self.turn and self.turn.episode == self._world.episode:
            self._own_world_heard = self._heard
        self._memory.heard_world(self._world.episode)
