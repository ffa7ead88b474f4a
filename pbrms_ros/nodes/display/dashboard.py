"""What the controller shows an operator: pictures, and its status."""

from collections import deque
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from pbrms import msg

from pbrms_ros.control.controller import Choice, Controller, Switch
from pbrms_ros.messages import UNKNOWN, Cell, Frame, Observation
from pbrms_ros.nodes.display import markers, search_markers
from pbrms_ros.nodes.display.pictures import Pictures
from pbrms_ros.nodes.display.sheet import Page
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import to_values
from pbrms_ros.nodes.wire.geometry import occupancy, point, pose, transform
from pbrms_ros.nodes.wire.turns import Turn

TRAIL_LENGTH = 500  # Cells.
UNKNOWN_SHADE, DEAR_SHADE = -1, 50


class Dashboard:
    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._frames = node.create_publisher(*topics.FRAME)
        drawings: list[tuple[topics.Topic, Any]] = [
            (topics.MAP, self._map),
            (topics.UNSEEN, lambda: self._draw_ground(self._controller, node.header())),
            (topics.MARKERS, lambda: self._draw_things(self._controller, node.header())),
            (topics.MACHINES, lambda: markers.machines(self._controller, node.header())),
            (topics.TRAIL, self._path),
            (topics.POSE, self._pose),
            (topics.TARGET, self._target),
            (topics.STATUS, self._status),
        ]
        if find_spec("tf2_msgs"):  # The ROS wheels lack it.
            drawings.append(self._tf())
        self._pictures = Pictures(node, *drawings)
        self._trail: deque[Cell] = deque(maxlen=TRAIL_LENGTH)
        self._seen: Observation | None = None
        self._shown_frame: tuple[Frame, str] | None = None
        self._choice: Choice | None = None
        self._switch: Switch | None = None
        self._stalls = 0

    def watch(self, controller: Controller) -> None:
        self._controller = controller
        drives = controller.mission.vocabulary.drives
        self._draw_ground = search_markers.ground if drives else markers.unseen
        self._draw_things = search_markers.things if drives else markers.things

    @property
    def _frame(self) -> Frame:
        return self._controller.frame

    def follow(self, seen: Observation) -> None:
        """Call it once the controller has taken the step."""
        node = self._node
        controller = self._controller
        position = controller.belief.position
        last = self._seen
        self._seen = seen
        if self._shown_frame != (self._frame, node.frame_id):
            self._shown_frame = self._frame, node.frame_id
            turn = Turn(seen.episode, seen.step)
            self._frames.publish(to_values(turn, self._frame, node.stamp(), node.frame_id))
        if not last or last.episode != seen.episode:
            self._trail.clear()
            self._stalls = controller.progress.stalls
        if not self._trail or self._trail[-1] != position:
            self._trail.append(position)
        if controller.progress.stalls > self._stalls:
            self._stalls = controller.progress.stalls
            node.complain(f"stalled at step {seen.step} at cell {position}")
        # These two are not throttled: a planner follows each target, and a log needs each switch.
        if controller.choice != self._choice:
            self._choice = controller.choice
            self._pictures.show(topics.TARGET.name, self._version())
        if controller.switch is not self._switch:
            self._switch = controller.switch
            self._pictures.show(topics.STATUS.name, self._version())

    def refresh(self, rate: float) -> None:
        if self._seen and self._controller.choice:
            self._pictures.refresh(self._version(), rate)

    def _version(self) -> tuple[Any, ...]:
        controller = self._controller
        return controller.episode, controller.belief.step, controller.aborted, controller.limits

    def _map(self) -> OccupancyGrid:
        belief = self._controller.belief
        shades, part = np.full(UNKNOWN + 1, UNKNOWN_SHADE, np.int8), belief.grid.seen()
        for tile in belief.vocabulary.tiles.values():
            if tile.code != UNKNOWN:
                shades[tile.code] = {0: 100, 1: 0}.get(tile.cost, DEAR_SHADE)
        values = shades.take(belief.grid.tiles[part])
        return occupancy(values, belief.grid, part, self._frame, self._node.header())

    def _path(self) -> Path:
        header = self._node.header()
        poses = [PoseStamped(header=header, pose=pose(self._frame, cell)) for cell in self._trail]
        return Path(header=header, poses=poses)

    def _pose(self) -> PoseStamped:
        belief = self._controller.belief
        if belief.vocabulary.drives:
            where = search_markers.pose_of(self._controller)
        else:
            where = pose(self._frame, belief.position, belief.heading)
        return PoseStamped(header=self._node.header(), pose=where)

    def _target(self) -> PoseStamped:
        choice = self._controller.choice
        assert choice
        return PoseStamped(header=self._node.header(), pose=pose(self._frame, choice.target.cell))

    def _tf(self) -> tuple[topics.Topic, Any]:
        from tf2_msgs.msg import TFMessage

        prefix = f"{self._node.get_namespace()}/".lstrip("/")

        def draw() -> TFMessage:
            # Not base_link, which on a real robot has a parent already.
            agent = transform(self._pose(), f"{prefix}agent")
            return TFMessage(
                transforms=[agent, transform(self._middle(), f"{prefix}belief_centre")]
            )

        return topics.Topic(TFMessage, "/tf", topics.RELIABLE), draw

    def _middle(self) -> PoseStamped:
        """rviz2's view follows this, since a building may lie anywhere around the origin."""
        page = Page.around(self._controller)
        where = pose(page.frame, (page.height / 2, page.width / 2))
        return PoseStamped(header=self._node.header(), pose=where)

    def _status(self) -> msg.Status:
        controller = self._controller
        assert controller.choice and controller.state
        target = controller.choice.target
        switch = controller.switch
        return msg.Status(
            header=self._node.header(),
            episode=controller.episode,
            step=controller.belief.step,
            task=controller.state.key,
            instance=target.instance or "",
            target=point(self._frame, target.cell),
            why=controller.why(),
            last_task="" if switch.rank is None else controller.mission.ranks[switch.rank].state,
            last_task_was=switch.cause,
            switched_at=switch.step,
            expected_left=float(controller.belief.expected),
            risk=float(controller.limits.risk),
            aborted=controller.aborted,
            stalled=bool(controller.progress.stalled),
            stalls=controller.progress.stalls,
        )
