"""What the controller shows an operator: pictures, and its status."""

from collections import deque
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path

from pbrms_ros.control.controller import Choice, Switch
from pbrms_ros.messages import UNKNOWN, Cell, Frame, Observation
from pbrms_ros.nodes.display import markers
from pbrms_ros.nodes.display.pictures import Pictures
from pbrms_ros.nodes.runtime.health import OK, WARN, status
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import to_values
from pbrms_ros.nodes.wire.geometry import occupancy, pose, transform
from pbrms_ros.nodes.wire.turns import Turn
from pbrms_ros.report import Place

if TYPE_CHECKING:
    from pbrms_ros.nodes.controller import ControllerNode

TRAIL_LENGTH = 500  # Cells.
UNKNOWN_SHADE, DEAR_SHADE = -1, 50


class Dashboard:
    def __init__(self, node: "ControllerNode") -> None:
        self._node = node
        self._frames = node.create_publisher(*topics.FRAME)
        drawings: list[tuple[topics.Topic, Any]] = [
            (topics.MAP, self._map),
            (topics.UNSEEN, lambda: markers.unseen(node.controller, node.header())),
            (topics.MARKERS, lambda: markers.things(node.controller, node.header())),
            (topics.MACHINES, lambda: markers.machines(node.controller, node.header())),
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
        self._shown_frame: Frame | None = None
        self._choice: Choice | None = None
        self._switch: Switch | None = None
        self._stalls = 0

    @property
    def _frame(self) -> Frame:
        return self._node.controller.frame

    def follow(self, seen: Observation) -> None:
        """Call it once the controller has taken the step."""
        node, controller, last = self._node, self._node.controller, self._seen
        position, frame = controller.belief.position, controller.frame
        self._seen = seen
        if frame != self._shown_frame:
            self._shown_frame = frame
            self._frames.publish(to_values(Turn(seen.episode, seen.step), frame, node.stamp()))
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
        if self._seen and self._node.controller.choice:
            self._pictures.refresh(self._version(), rate)

    def _version(self) -> tuple[Any, ...]:
        controller = self._node.controller
        return controller.episode, controller.belief.step, controller.aborted, controller.limits

    def _map(self) -> OccupancyGrid:
        belief = self._node.controller.belief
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
        belief = self._node.controller.belief
        where = pose(self._frame, belief.position, belief.heading)
        return PoseStamped(header=self._node.header(), pose=where)

    def _target(self) -> PoseStamped:
        choice = self._node.controller.choice
        assert choice
        return PoseStamped(header=self._node.header(), pose=pose(self._frame, choice.target.cell))

    def _tf(self) -> tuple[topics.Topic, Any]:
        from tf2_msgs.msg import TFMessage

        # Not base_link, which on a real robot has a parent already.
        child = f"{self._node.get_namespace()}/agent".lstrip("/")
        topic = topics.Topic(TFMessage, "/tf", topics.RELIABLE)
        return topic, lambda: TFMessage(transforms=[transform(self._pose(), child)])

    def _status(self) -> DiagnosticArray:
        controller = self._node.controller
        choice, state, switch = controller.choice, controller.state, controller.switch
        assert choice and state
        values = {
            "episode": controller.episode,
            "step": controller.belief.step,
            "task": state.key,
            "instance": choice.target.instance or "",
            "target": Place.of(choice.target.cell, self._frame),
            "last_task": "" if switch.rank is None else controller.mission.ranks[switch.rank].state,
            "last_task_was": switch.cause,
            "switched_at": switch.step,
            "expected_left": f"{controller.belief.expected:.5f}",
            "risk": controller.limits.risk,
            "aborted": controller.aborted,
            "stalls": controller.progress.stalls,
        }
        level = WARN if controller.progress.stalled else OK
        mine = status("task", level, controller.why(), values)
        return DiagnosticArray(header=self._node.header(), status=[mine])
