"""The `surface` node. After a restart it asks the controller for the map."""

import math
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from nav_msgs.msg import OccupancyGrid
from pbrms import msg

from pbrms_ros.errors import InputError
from pbrms_ros.grids.grid import MARGIN
from pbrms_ros.messages import Context, Frame
from pbrms_ros.nodes.display.pictures import Pictures
from pbrms_ros.nodes.runtime.parameters import PictureParameters
from pbrms_ros.nodes.runtime.stage import StageNode
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Malformed, Resync, from_values, to_values
from pbrms_ros.nodes.wire.geometry import occupancy
from pbrms_ros.nodes.wire.turns import Turn
from pbrms_ros.surface.surface import Surface


class SurfaceNode(StageNode[PictureParameters]):
    LIVE: ClassVar[set[str]] = {"picture_rate", "world_timeout"}

    def __init__(self, **options: Any) -> None:
        super().__init__("surface", PictureParameters, topics.POLICY_INPUT, **options)
        self._resyncs = self.create_publisher(*topics.RESYNC)
        self.listen(topics.CONTEXT, self._on_context)
        self.listen(topics.WHOLE_MAP, self._on_whole_map, topics.RELIABLE)
        self._frame: Frame | None = None
        self.listen(topics.FRAME, self._on_frame, topics.LATCHED, always=True)
        self._pictures = Pictures(self, (topics.SURFACE, self._picture))

    def configure(self) -> None:
        super().configure()
        self.surface = Surface(self.mission, self.motion)

    def tick(self) -> None:
        if self.turn and self._frame:
            version = self.turn, self._frame, self.frame_id
            self._pictures.refresh(version, self.settings.picture_rate)

    def _picture(self) -> OccupancyGrid:
        """From 1, far away, to 98 at the target. 0 is where no path leads."""
        grid, part = self.surface.grid, self.surface.grid.seen()
        values = np.nan_to_num(np.ceil(98 * self.surface.heights()[part]))
        return occupancy(values, grid, part, self._frame or Frame(), self.header())

    def _on_frame(self, message: msg.Frame) -> None:
        self._frame = from_values(message, Frame)[1]
        self.frame_id = message.header.frame_id

    def _on_context(self, message: msg.Context) -> None:
        context = self.codec.from_context(message)
        turn = Turn(context.episode, context.step)
        if self.judge(turn) == "rejoin":
            self._resyncs.publish(to_values(turn, Resync(), self.stamp()))
        else:
            self.take(turn, lambda: self._step(self.surface, context))

    def _on_whole_map(self, message: msg.Context) -> None:
        context = self.codec.from_context(message)
        turn = Turn(context.episode, context.step)
        if self.judge(turn) == "rejoin":
            self.take(turn, lambda: self._step(Surface(self.mission, self.motion), context))
            self.get_logger().info(f"recovered the map at step {turn.step}")

    def _step(self, surface: Surface, context: Context) -> msg.PolicyInput:
        if not _holds_target(surface, context):
            raise Malformed("a target that is off the map")
        try:
            given = surface.step(context)
        except InputError as error:
            raise Malformed(str(error)) from None
        if surface is not self.surface:  # The last step's surface went with the last process.
            self.surface, given = surface, replace(given, reward=math.nan)
        return self.codec.to_policy_input(given, self.stamp())


def _holds_target(surface: Surface, context: Context) -> bool:
    """The surface's kernels check no bounds."""
    grid, rim = surface.grid, MARGIN // 3
    (row, column), (height, width) = grid.at(context.target), grid.tiles.shape
    on_map = rim <= row < height - rim and rim <= column < width - rim
    if on_map and context.episode == surface.episode:
        return True
    reach = np.abs(context.changes[:, :2] - context.position).max(initial=0)
    return np.abs(np.subtract(context.target, context.position)).max() <= reach + MARGIN - rim
