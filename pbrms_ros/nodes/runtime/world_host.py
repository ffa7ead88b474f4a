"""The world's side of the lock-step, for a simulator or a robot."""

import time
from collections.abc import Container
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

from pbrms import msg
from rclpy.timer import Timer

from pbrms_ros.messages import Observation, Outcome
from pbrms_ros.nodes.runtime.base import TICK, ManagedNode, Refused
from pbrms_ros.nodes.runtime.health import OK, WARN
from pbrms_ros.nodes.runtime.parameters import RunParameters
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import (
    Action,
    Heartbeat,
    Malformed,
    from_values,
    to_observation,
    to_values,
)
from pbrms_ros.nodes.wire.turns import Turn

Settings = TypeVar("Settings", bound=RunParameters)


class WorldHost(ManagedNode[Settings]):
    """A subclass answers each `begin` and `perform` with one `show`, at once or much later.

    The host numbers the turns, repeats an observation until its action comes, and performs that
    action once. The action for an episode's last observation only shows that it arrived.
    `frame_id` names the frame of the observation's places, and the pictures and report follow it.
    """

    LIVE: ClassVar[set[str]] = {"step_rate", "seed", "episodes", "keep_alive"}
    actions: Container[int]  # The codes that it can perform. Set it in `configure`.

    def __init__(self, name: str, model: type[Settings], **options: Any) -> None:
        super().__init__(name, model, **options)
        self._observations = self.create_publisher(*topics.OBSERVATION)
        self._outcomes = self.create_publisher(*topics.OUTCOME)
        self._heartbeats = self.create_publisher(*topics.HEARTBEAT)
        self.listen(topics.ACTION, self._on_action)
        for service in (self.pause, self.resume, self.step, self.reset):
            self.serve(service.__name__, service)
        self._pacer: Timer | None = None
        self.turn = self._due = Turn(0, 0)  # The last one shown, and the next to be.
        self._question: msg.Observation | None = None  # It awaits its action.
        self._action: int | None = None  # The action that awaits its moment.
        self._performed: int | None = None
        self._seed, self._began = 0, 0.0

    def begin(self, seed: int) -> None:
        """Starts an episode, and forgets any action that is under way."""
        raise NotImplementedError

    def perform(self, action: int) -> None:
        """Starts an action, whose code is among `actions`."""
        raise NotImplementedError

    def halt(self) -> None:
        """Stops any motion: on pause, reset, deactivation and shutdown. See also `may_move`."""

    def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
        """Called once the agent has taken in an episode's last observation."""
        self.get_logger().info(
            f"seed {seed}: {'success' if outcome.success else 'failure'}, "
            f"rescued {outcome.rescued} of {outcome.people} in {steps} steps"
        )

    @property
    def may_move(self) -> bool:
        """Whether an action that is under way may go on. A single step may, though paused."""
        return self.active and (not self.paused or self._single)

    def show(self, seen: Observation, outcome: Outcome) -> None:
        """Call it from the node's own thread. It fills in the episode, step and last action."""
        self.turn, self._outcome, self._single = self._due, outcome, False
        episode, step = self.turn
        seen = replace(seen, episode=episode, step=step, last_action=self._performed)
        stamp = self.stamp()
        self._question = to_observation(seen, outcome.ended, stamp, self.frame_id)
        self._action = None
        self._asked = time.monotonic()
        if self.active:
            self._observations.publish(self._question)
        self._outcomes.publish(to_values(self.turn, outcome, stamp))
        if step:
            self.health.stepped(self._began)

    def configure(self) -> None:
        self.paused, self._started = self.settings.paused, False
        self._absent = set((self.settings.wait_for or "").replace(",", " ").split())
        self._single, self._credit = False, 0
        self.retuned({"step_rate"})

    def activate(self) -> None:
        if not self._started:
            self.reset()
            self._started = True

    def deactivate(self) -> None:
        self.halt()

    def retuned(self, names: set[str]) -> None:
        if "step_rate" in names:
            # A new timer, since resetting one can flood rclpy's EventsExecutor with its events.
            if self._pacer:
                self.destroy_timer(self._pacer)
            rate = self.settings.step_rate
            self._pacer = self.every(min(1 / rate, 1e9), self._pace) if rate else None
            self._on_pace = True
        self._proceed()

    def pause(self) -> str:
        self.paused, self._single, self._credit = True, False, 0
        self.halt()
        return f"paused at step {self.turn.step}"

    def resume(self) -> str:
        self.paused, self._credit = False, 0
        self._proceed()
        return "running"

    def step(self) -> str:
        if not self.paused or self._over:
            raise Refused("the run is over; reset it" if self._over else "pause first")
        if self.turn != self._due and not self._single:
            self._single = True  # The action that the pause interrupted.
        else:
            self._credit += 1
        self._proceed()
        return "taking one step"

    def reset(self) -> str:
        self.halt()
        self._played, self._over, self._credit = 0, False, 0
        self._begin()
        return f"started again from seed {self._seed}"

    def tick(self) -> None:
        self._beat()
        if self._absent:
            listeners = self.get_subscriptions_info_by_topic(self._outcomes.topic_name)
            self._absent -= {each.node_name for each in listeners}
        # This also answers a repeated action. Answering at once would keep its echo going round.
        if self._question and time.monotonic() > self._asked + TICK / 2:
            self._observations.publish(self._question)
        self._proceed()

    def condition(self) -> tuple[bytes, str]:
        if self._absent:
            return WARN, f"waiting for {', '.join(sorted(self._absent))}"
        if self._question and time.monotonic() > self._asked + 1:
            return WARN, f"waiting for the agent's action at step {self.turn.step}"
        return OK, "finished" if self._over else "paused" if self.paused else "running"

    def _beat(self) -> None:
        beat = Heartbeat(self.paused, self._over)
        self._heartbeats.publish(to_values(self.turn, beat, self.stamp()))

    def _begin(self) -> None:
        self._question = self._action = self._performed = None
        self._seed = self.settings.seed + self._played
        self._due = Turn(max(self.turn.episode + 1, time.time_ns() // 10**6), 0)
        self.begin(self._seed)

    def _on_action(self, message: msg.Action) -> None:
        turn, command = from_values(message, Action)
        if turn == self.turn and self._question:
            if command.action not in self.actions:
                raise Malformed(f"this world has no action {command.action}")
            self._question, self._action = None, command.action
            self._proceed()
        elif self.turn in (turn, turn.following()):
            self.health.dropped["repeated"] += 1
        else:
            self.health.dropped["stale" if turn < self.turn else "early"] += 1

    def _pace(self) -> None:
        self._on_pace = True
        self._proceed()

    def _proceed(self) -> None:
        """Does the waiting action, if it may be done now."""
        if self._action is None or self._absent or not self.active:
            return
        if self._outcome.ended:
            self._end_episode()
            return
        if self.paused:
            if not self._credit:
                return
            self._credit, self._single = self._credit - 1, True
        elif self._pacer and not self._on_pace:
            return
        self._performed = action = self._action
        self._action, self._on_pace = None, False
        self._began, self._due = time.monotonic(), self.turn.following()
        self.perform(action)

    def _end_episode(self) -> None:
        self._action, self._played = None, self._played + 1
        self.ended(self._seed, self.turn.step, self._outcome)
        self._over = 0 < self.settings.episodes <= self._played
        if self._over:
            self._beat()
            self.finished = not self.settings.keep_alive
        else:
            self._begin()
