"""The `controller` node: belief and controller, with a journal to survive a restart."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, cast

import numpy as np
from pbrms import msg
from rclpy.parameter import Parameter

from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import Limits
from pbrms_ros.messages import UNKNOWN, Observation
from pbrms_ros.nodes.display.dashboard import Dashboard
from pbrms_ros.nodes.display.reporter import Reporter
from pbrms_ros.nodes.runtime.durable import DurableController
from pbrms_ros.nodes.runtime.parameters import ControllerParameters
from pbrms_ros.nodes.runtime.stage import StageNode
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import (
    Malformed,
    Resync,
    from_observation,
    from_values,
    to_values,
)
from pbrms_ros.nodes.wire.fields import MAP_FRAME
from pbrms_ros.nodes.wire.turns import Turn
from pbrms_ros.specs.documents import override

# Importing it compiles a robot's kernels, which other missions should not wait for.
if TYPE_CHECKING:
    from pbrms_ros.belief.metric.belief import MetricBelief

RESYNC_PAUSE = 1.0  # Seconds. A large map takes a while to arrive.


class ControllerNode(StageNode[ControllerParameters]):
    LIVE: ClassVar[set[str]] = {"risk", "step_budget", "picture_rate", "world_timeout"}

    def __init__(self, **options: Any) -> None:
        super().__init__("controller", ControllerParameters, topics.CONTEXT, **options)
        self._orders = self.create_publisher(*topics.ORDERS)
        self._whole_maps = self.create_publisher(*topics.WHOLE_MAP)
        self.listen(topics.OBSERVATION, self._on_observation)
        self.listen(topics.RESYNC, self._on_resync)
        self.serve("abort", self.abort)
        self._dashboard = Dashboard(self)
        self.reporter = Reporter(self)

    def configure(self) -> None:
        super().configure()
        journal = self.state_file(".journal")
        self.durable = DurableController(
            self.mission, journal, self.complain, self.settings.choices
        )
        self.controller = self.durable.controller
        self._dashboard.watch(self.controller)
        self.reporter.watch(self.controller)
        self.durable.order(limits=self._limits())
        vocabulary = self.mission.vocabulary
        self._tiles = {tile.code for tile in vocabulary.tiles.values()}
        self._tiles |= {shown for shown, _, _ in vocabulary.codes_with_walls()}
        self._announced: Any = None
        self._resynced = -RESYNC_PAUSE
        self._retuned = False

    def cleanup(self) -> None:
        self.durable.journal.close()
        self.reporter.cut_short("interrupted")

    def tick(self) -> None:
        self.durable.journal.sync_soon()
        self._dashboard.refresh(self.settings.picture_rate)
        if self.world_is_silent:
            self.reporter.cut_short("the world is silent")
        self.reporter.refresh(self.settings.picture_rate)

    def retuned(self, names: set[str]) -> None:
        super().retuned(names)
        if names & {"risk", "step_budget"}:
            self._retuned = True
            self.durable.order(limits=self._limits())

    def abort(self) -> str:
        self.durable.order(aborted=True)
        if self.turn:  # At once, so that a robot need not finish its step first.
            self._announce_orders(self.turn.following())
        self.get_logger().info("aborted: heading for the exit")
        return "heading for the exit"

    def _limits(self) -> Limits:
        settings = self.settings
        return override(self.mission.limits, risk=settings.risk, step_budget=settings.step_budget)

    def may_leave_for(self, turn: Turn) -> bool:
        return self.reporter.ended

    def _on_observation(self, message: msg.Observation) -> None:
        seen, final = from_observation(message)
        turn = Turn(seen.episode, seen.step)
        if not self._tiles.issuperset(seen.cells[:, 2].tolist()):
            raise Malformed(f"a tile that the mission {self.mission.name!r} does not have")
        if self.turn is None and self.judge(turn) != "early":
            self._recover(seen, message)
        if self.take(turn, lambda: self._step(seen, message)):
            # The next stage need not wait for these.
            self._dashboard.follow(seen)
            self.reporter.follow(final)

    def _recover(self, seen: Observation, message: msg.Observation) -> None:
        limits = self.controller.limits
        self.durable.recover(seen.episode)
        if not (last := self.durable.context):
            return
        self._adopt_frame(seen, message)
        self.turn = Turn(last.episode, last.step)
        self.answer = self.codec.to_context(last, self.stamp())
        self.get_logger().info(f"recovered the episode up to step {last.step}")
        if last.step == seen.step:
            self._dashboard.follow(seen)
        self.reporter.follow(message.final and last.step == seen.step)
        if self._retuned:  # What the operator told this process is newer than the journal.
            self.durable.order(limits=self._limits())
        elif changed := [
            (name, it) for name, it in self.controller.limits if it != getattr(limits, name)
        ]:
            self.set_parameters_atomically([Parameter(name, value=it) for name, it in changed])

    def _step(self, seen: Observation, message: msg.Observation) -> msg.Context:
        if self.controller.episode != seen.episode:
            self.reporter.cut_short("the world started again")
        if seen.step and self.controller.episode != seen.episode:
            self.complain(f"joined at step {seen.step} with no journal, so the map starts empty")
        try:
            context = self.durable.step(seen, message)
        except InputError as error:
            raise Malformed(str(error)) from None
        self._adopt_frame(seen, message)
        self._announce_orders(Turn(seen.episode, seen.step))
        return self.codec.to_context(context, self.stamp())

    def _announce_orders(self, turn: Turn) -> None:
        """`turn` is the first at which they hold."""
        news = turn.episode, self.controller.aborted, self.controller.limits
        if news != self._announced:
            self._announced = news
            self._orders.publish(to_values(turn, self.durable.orders, self.stamp()))

    def _adopt_frame(self, seen: Observation, message: msg.Observation) -> None:
        """Once a localiser has spoken, the belief stays in its frame even while it is silent."""
        belief = cast("MetricBelief", self.controller.belief)
        was_located = self.mission.vocabulary.drives and belief.locator.localised
        if not was_located or (seen.reading and seen.reading.located):
            self.frame_id = message.header.frame_id or MAP_FRAME

    def _on_resync(self, message: msg.Resync) -> None:
        turn, _ = from_values(message, Resync)
        context = self.durable.context
        if context and turn == self.turn and time.monotonic() > self._resynced + RESYNC_PAUSE:
            grid = self.controller.belief.grid
            known = grid.listing(np.flatnonzero(grid.tiles != UNKNOWN))
            whole = replace(context, changes=known)
            self._whole_maps.publish(self.codec.to_context(whole, self.stamp()))
            self._resynced = time.monotonic()
