"""The `policy` node. It takes up new weights between episodes."""

import random
from pathlib import Path
from typing import Any, ClassVar

from pbrms import msg

from pbrms_ros.errors import InputError
from pbrms_ros.messages import PolicyInput
from pbrms_ros.nodes.runtime.health import OK, WARN
from pbrms_ros.nodes.runtime.parameters import PolicyParameters
from pbrms_ros.nodes.runtime.stage import StageNode
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Action, to_values
from pbrms_ros.nodes.wire.turns import Turn
from pbrms_ros.policies.loading import load_policy, motion_of
from pbrms_ros.surface.motion import is_learned


class PolicyNode(StageNode[PolicyParameters]):
    LIVE: ClassVar[set[str]] = {"policy", "policies", "epsilon", "world_timeout"}

    def __init__(self, **options: Any) -> None:
        super().__init__("policy", PolicyParameters, topics.ACTION, **options)
        self.listen(topics.POLICY_INPUT, self._on_input)

    def configure(self) -> None:
        super().configure()
        self._load()

    def condition(self) -> tuple[bytes, str]:
        level, message = super().condition()
        return (WARN, self._refusal) if level == OK and self._refusal else (level, message)

    def _on_input(self, message: msg.PolicyInput) -> None:
        given = self.codec.from_policy_input(message)
        self.take(Turn(given.episode, given.step), lambda: self._act(given))

    def _act(self, given: PolicyInput) -> msg.Action:
        # A successor's first step may come with parameters that it has just recalled.
        if (given.step == 0 or self.turn is None) and self._source() != self._tried:
            try:
                self._load()
                self.get_logger().info(f"now acting by {self._name()}")
            except InputError as error:
                self._refusal = f"keeping the old weights: {error}"
                self.get_logger().warning(self._refusal)
        if given.step == 0 and is_learned(given.crop) != (self.motion is not None):
            raise InputError("policies: the surface node has other weights; give it these")
        if random.random() < self.settings.epsilon:
            name = random.choice(self.mission.primitives[given.primitive])
            action = self.mission.vocabulary.actions[name].code
        else:
            action = self.policy.act(given)
        return to_values(Turn(given.episode, given.step), Action(action), self.stamp())

    def _load(self) -> None:
        self._tried, self._refusal = self._source(), ""
        policy = load_policy(self.mission, self.settings.policies, self.settings.policy)
        if self.settings.policy == "dqn" and motion_of(policy) != self.motion:
            raise InputError(f"{self._name()}: need another surface; restart the graph with them")
        self.policy = policy

    def _name(self) -> str:
        settings = self.settings
        scripted = settings.policy != "dqn"
        return settings.policy if scripted else str(settings.policies or self.mission.policies)

    def _source(self) -> list[Any]:
        """Changes when the parameters do, or the files that they name."""
        try:
            files = [file.stat() for file in sorted(Path(self._name()).expanduser().glob("*"))]
        except OSError:  # A trainer is replacing them; look again before the next episode.
            files = []
        return [self._name(), *((each.st_mtime_ns, each.st_size) for each in files)]
