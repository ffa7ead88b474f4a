"""Converts the stages' dataclasses to stamped standard messages, and back.

Cells travel as a PointCloud2 with named fields, one point per cell. The robot is the first point,
and what holds for the whole step is repeated in each. A few numbers travel as a JointState, by
name. Every `from_` function raises Malformed on a message that its twin could not have made.
"""

import array
import math
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import CHANNELS, NO_ID, UNKNOWN, Context, Frame, Observation, PolicyInput
from pbrms_ros.nodes.clouds import Cloud, Layout, Malformed, require
from pbrms_ros.nodes.turns import Turn

NONE = -1  # For a heading or an action.
MAX_COORDINATE = 2**24
MAX_REACH = 1024  # Cells from the robot to anything that it observes.

Record = TypeVar("Record")
_kinds: Callable[[type], dict[str, Any]] = cache(get_type_hints)


@dataclass(frozen=True, slots=True)
class Action:
    action: int


@dataclass(frozen=True, slots=True)
class Heartbeat:
    paused: bool
    finished: bool  # The last episode has ended, so silence is no fault.


@dataclass(frozen=True, slots=True)
class Resync:
    """Asks the controller for its whole map."""


@dataclass(frozen=True, slots=True)
class Orders:
    """What the operator has told the controller. It holds from its turn on."""

    aborted: bool
    risk: float
    step_budget: int  # 0 for none.


def to_values(turn: Turn, record: Any, header: Header) -> JointState:
    """Takes any dataclass of numbers and flags, such as Action or Outcome."""
    kinds = _kinds(record.__class__)
    values = array.array("d", [*turn, *(getattr(record, name) for name in kinds)])
    return JointState(header=header, name=[*Turn._fields, *kinds], position=values)


def from_values(message: JointState, kind: type[Record]) -> tuple[Turn, Record]:
    given, kinds = dict(zip(message.name, message.position, strict=False)), _kinds(kind)
    try:
        turn = _turn(given["episode"], given["step"])
        values = {name: cast(given[name]) for name, cast in kinds.items()}
    except KeyError as error:
        raise Malformed(f"no value named {error}") from None
    except (ValueError, OverflowError) as error:
        raise Malformed(str(error)) from None
    for name, value in values.items():
        require(value == given[name], f"{name} cannot be {given[name]}")
    return turn, kind(**values)


def _layout(*columns: tuple[Any, ...]) -> Layout:
    return Layout(("episode", "<f8"), ("step", "<i4"), *columns)


def _cells(points: NDArray[Any]) -> NDArray[np.int32]:
    """The four fields after the step, which lie side by side."""
    return points.view(np.int32).reshape(len(points), -1)[:, 3:7]


def _ints(names: str) -> list[tuple[str, str]]:
    return [(name, "<i4") for name in names.split()]


_OBSERVATION = _layout(
    *_ints("row column tile id heading last_action final"),
    *((name, "<f4") for name in ("confidence", "x", "y", "z")),
    *((name, "<f8") for name in ("cell_size", "origin_x", "origin_y", "origin_yaw")),
)
_CONTEXT = _layout(*_ints("row column tile cost heading mission state completed"))


def to_observation(seen: Observation, final: bool, header: Header) -> bytes:
    """`final` marks an episode's last observation."""
    frame, points = seen.frame, np.empty(1 + len(seen.cells), _OBSERVATION.dtype)
    points[:] = (
        *(seen.episode, seen.step, *seen.position, UNKNOWN, NO_ID),
        *(_number(seen.heading), _number(seen.last_action), final, 1, 0, 0, 0),
        *(frame.cell_size, frame.x, frame.y, frame.yaw),
    )
    _cells(points)[1:] = seen.cells
    points["confidence"][1:] = seen.confidence
    points["x"], points["y"] = frame.point(points["row"], points["column"])  # type: ignore[arg-type]
    return _OBSERVATION.pack(points, header)


def from_observation(cloud: Cloud) -> tuple[Observation, bool]:
    points = _OBSERVATION.unpack(cloud, 1)
    episode, step, row, column, _, _, heading, action, final, *rest = points.item(0)
    place, cells, sure = rest[-4:], _cells(points), points["confidence"]
    require(max(abs(row), abs(column)) < MAX_COORDINATE, "a position out of range")
    require(np.abs(cells[:, :2] - (row, column)).max() <= MAX_REACH, "a cell out of reach")
    require(sure.min() >= 0 and sure.max() <= 1, "a confidence outside 0 to 1")
    require(math.isfinite(sum(place)) and place[0] > 0, "an impossible frame")
    seen = Observation(
        *_turn(episode, step),
        (row, column),
        _heading(heading),
        cells[1:].copy(),
        sure[1:].copy(),
        None if action == NONE else action,
        Frame(*place),
    )
    return seen, bool(final)


class Codec:
    """The messages that name a state or a primitive, which travels as its index in the mission."""

    def __init__(self, mission: Mission) -> None:
        self._states, self._primitives = list(mission.states), list(mission.primitives)
        self._mission = _checksum([*self._states, *self._primitives])
        shape = CHANNELS, mission.surface.crop, mission.surface.crop
        self._input = _layout(
            *_ints("mission primitive completed"),
            ("reward", "<f8"),
            ("crop", "<f4", shape),
            ("bootstrap", "<f4", shape),
        )

    def to_context(self, context: Context, header: Header) -> bytes:
        """The second point is the target."""
        points = np.empty(2 + len(context.changes), _CONTEXT.dtype)
        points[:] = (
            *(context.episode, context.step, *context.position, UNKNOWN, 0),
            *(_number(context.heading), self._mission, self._states.index(context.state)),
            context.completed,
        )
        cells = _cells(points)
        cells[1, :2], cells[2:] = context.target, context.changes
        return _CONTEXT.pack(points, header)

    def from_context(self, cloud: Cloud) -> Context:
        points = _CONTEXT.unpack(cloud, 2)
        episode, step, row, column, _, _, heading, mission, state, completed = points.item(0)
        cells = _cells(points)
        require(np.abs(cells, dtype=np.int64).max() < MAX_COORDINATE, "a cell out of range")
        require(not (cells[:, 2:] >> 8).any(), "a tile or cost outside 0 to 255")
        return Context(
            *_turn(episode, step),
            (row, column),
            _heading(heading),
            cells[2:].copy(),
            self._name(mission, self._states, state),
            (cells.item(1, 0), cells.item(1, 1)),
            bool(completed),
        )

    def to_policy_input(self, given: PolicyInput, header: Header) -> bytes:
        """One point, whose descriptors are the two crops."""
        primitive, points = self._primitives.index(given.primitive), np.empty(1, self._input.dtype)
        points[0] = (
            *(given.episode, given.step, self._mission, primitive, given.completed),
            *(given.reward, given.crop, given.bootstrap),
        )
        return self._input.pack(points, header)

    def from_policy_input(self, cloud: Cloud) -> PolicyInput:
        point = self._input.unpack(cloud, 1).item(0)
        episode, step, mission, primitive, completed, reward, crop, bootstrap = point
        require(math.isfinite(crop.sum() + bootstrap.sum()), "a crop that is not finite")
        primitive = self._name(mission, self._primitives, primitive)
        return PolicyInput(
            *_turn(episode, step), primitive, crop.copy(), reward, bool(completed), bootstrap.copy()
        )

    def _name(self, mission: int, names: list[str], index: int) -> str:
        require(mission == self._mission, "its sender runs another mission")
        require(0 <= index < len(names), "an unknown state or primitive")
        return names[index]


def _checksum(names: Iterable[str]) -> int:
    return zlib.crc32("\n".join(names).encode()) >> 1


def _turn(episode: float, step: float) -> Turn:
    whole = 0 <= episode < 2**53 and 0 <= step < 2**31 and episode % 1 == step % 1 == 0
    require(whole, "an impossible episode or step")
    return Turn(int(episode), int(step))


def _heading(number: int) -> int | None:
    require(NONE <= number < 4, "a heading outside 0 to 3")
    return None if number == NONE else number


def _number(value: int | None) -> int:
    return NONE if value is None else value
