"""Converts the stages' dataclasses to stamped standard messages, and back.

Cells travel as a PointCloud2 with named fields, one point per cell. The robot is the first point,
and what holds for the whole step is repeated in each. A few numbers travel as a JointState, by
name. Every `from_` function raises Malformed on a message that its twin could not have made.
A `to_` function takes its stamp in nanoseconds, and gives the serialised message.
"""

import math
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import NO_ID, UNKNOWN, Context, Frame, Observation, PolicyInput
from pbrms_ros.nodes.wire import points, robot_wire
from pbrms_ros.nodes.wire.serialised import (
    Cloud,
    CloudLayout,
    Malformed,
    Values,
    ValuesLayout,
    require,
)
from pbrms_ros.nodes.wire.turns import Turn

NONE = -1  # For a heading or an action.
MAX_COORDINATE = 2**24
MAX_REACH = 1024  # Cells from the robot to anything that it observes.

Record = TypeVar("Record")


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


def to_values(turn: Turn, record: Any, stamp: int) -> bytes:
    """Takes any dataclass of numbers and flags, such as Action or Outcome."""
    layout, kinds = _values_layout(record.__class__)
    return layout.pack([*turn, *map(record.__getattribute__, kinds)], stamp)


def from_values(message: Values, kind: type[Record]) -> tuple[Turn, Record]:
    layout, kinds = _values_layout(kind)  # type: ignore[arg-type]
    episode, step, *values = layout.unpack(message)
    for index, (name, cast) in enumerate(kinds.items()):
        value = values[index]
        if not (math.isfinite(value) and cast(value) == value):
            raise Malformed(f"{name} cannot be {value}")
        values[index] = cast(value)
    return _turn(episode, step), kind(*values)


@cache
def _values_layout(kind: type) -> tuple[ValuesLayout, dict[str, Any]]:
    kinds = get_type_hints(kind)
    return ValuesLayout([*Turn._fields, *kinds]), kinds


_TURN = ("d", "episode"), ("i", "step")
_OBSERVATION = CloudLayout(
    *_TURN,
    ("i", "row column tile id heading last_action final"),
    ("f", "confidence x y z"),
    ("d", "cell_size origin_x origin_y origin_yaw"),
)
_CONTEXT = CloudLayout(*_TURN, ("i", "row column tile cost heading mission state completed"))


def to_observation(seen: Observation, final: bool, stamp: int) -> bytes:
    """`final` marks an episode's last observation."""
    if seen.reading:
        numbers = np.array([seen.episode, seen.step, _number(seen.last_action), final], np.int64)
        return robot_wire.pack(robot_wire.from_reading(seen.reading) | {"turn": numbers}, stamp)
    frame = seen.frame
    robot = _OBSERVATION.scalars.pack(
        *(seen.episode, seen.step, *seen.position, UNKNOWN, NO_ID),
        *(_number(seen.heading), _number(seen.last_action), final, 1, 0, 0, 0),
        *(frame.cell_size, frame.x, frame.y, frame.yaw),
    )
    cloud = points.with_cells(_words(robot), 1, seen.cells)
    points.place(cloud, seen.confidence, frame.x, frame.y, *frame.along)
    return _OBSERVATION.pack(cloud.tobytes(), stamp)


def from_observation(message: Cloud) -> tuple[Observation, bool]:
    if robot_wire.LAYOUT.fits(message):
        with _of_a_robot():
            arrays = robot_wire.unpack(message)
            episode, step, action, final = arrays["turn"].astype(np.int64).tolist()
            seen = Observation.of_robot(robot_wire.to_reading(arrays))
        turn, last_action = _turn(episode, step), None if action == NONE else action
        return replace(seen, episode=turn[0], step=turn[1], last_action=last_action), bool(final)
    robot, cloud = _OBSERVATION.unpack(message, 1)
    episode, step, row, column, _, _, heading, action, final = robot[:9]
    cells, reach, _, _ = points.cells_of(cloud, 1, row, column)
    confidence, valid = points.confidence_of(cloud)
    require(max(abs(row), abs(column)) < MAX_COORDINATE, "a position out of range")
    require(reach <= MAX_REACH, "a cell out of reach")
    require(valid, "a confidence outside 0 to 1")
    seen = Observation(
        *_turn(episode, step),
        (row, column),
        _heading(heading),
        cells,
        confidence,
        None if action == NONE else action,
        _frame(robot[-4:]),
    )
    return seen, bool(final)


class Codec:
    """The messages that name a state or a primitive, which travels as its index in the mission."""

    def __init__(self, mission: Mission) -> None:
        self._states, self._primitives = list(mission.states), list(mission.primitives)
        self._mission = _checksum([*self._states, *self._primitives])
        self._shape = mission.input_shape
        scalars = *_TURN, ("i", "mission primitive completed"), ("d", "reward")
        size = math.prod(self._shape)
        self._input = CloudLayout(*scalars, crop=size, bootstrap=size)

    def to_context(self, context: Context, stamp: int) -> bytes:
        """The second point is the target."""
        if context.steering:
            numbers = [context.episode, context.step, *context.position, *context.target]
            numbers += [self._mission, self._states.index(context.state), context.completed]
            arrays = robot_wire.from_steering(context.steering)
            arrays["turn"] = np.array(numbers, np.int64)
            arrays["changes"] = context.changes
            return robot_wire.pack(arrays, stamp)
        robot = _CONTEXT.scalars.pack(
            *(context.episode, context.step, *context.position, UNKNOWN, 0),
            *(_number(context.heading), self._mission, self._states.index(context.state)),
            context.completed,
        )
        cloud = points.with_cells(_words(robot), 2, context.changes)
        cloud[1, points.ROW], cloud[1, points.COLUMN] = context.target
        return _CONTEXT.pack(cloud.tobytes(), stamp)

    def from_context(self, message: Cloud) -> Context:
        if robot_wire.LAYOUT.fits(message):
            return self._from_robots_context(message)
        robot, cloud = _CONTEXT.unpack(message, 2)
        episode, step, row, column, _, _, heading, mission, state, completed = robot
        changes, reach, tiles, costs = points.cells_of(cloud, 2, 0, 0)
        require(reach < MAX_COORDINATE, "a cell out of range")
        require(not (tiles | costs) >> 8, "a tile or cost outside 0 to 255")
        return Context(
            *_turn(episode, step),
            (row, column),
            _heading(heading),
            changes,
            self._name(mission, self._states, state),
            (cloud.item(1, points.ROW), cloud.item(1, points.COLUMN)),
            bool(completed),
        )

    def to_policy_input(self, given: PolicyInput, stamp: int) -> bytes:
        """One point, whose descriptors are the two crops."""
        primitive = self._primitives.index(given.primitive)
        scalars = self._input.scalars.pack(
            given.episode, given.step, self._mission, primitive, given.completed, given.reward
        )
        return self._input.pack(scalars + given.crop.tobytes() + given.bootstrap.tobytes(), stamp)

    def from_policy_input(self, message: Cloud) -> PolicyInput:
        (episode, step, mission, primitive, completed, reward), cloud = self._input.unpack(
            message, 1
        )
        crops = np.ndarray((2, *self._shape), np.float32, cloud, self._input.scalars.size)
        require(math.isfinite(np.vdot(crops, crops)), "a crop that is not finite")
        primitive = self._name(mission, self._primitives, primitive)
        return PolicyInput(
            *_turn(episode, step), primitive, crops[0], reward, bool(completed), crops[1]
        )

    def _from_robots_context(self, message: Cloud) -> Context:
        with _of_a_robot():
            arrays = robot_wire.unpack(message)
            numbers = arrays["turn"].astype(np.int64).tolist()
            episode, step, row, column, target_row, target_column, mission, state, done = numbers
            changes = arrays["changes"].astype(np.int32).reshape(-1, 4)
            steering = robot_wire.to_steering(arrays)
        require(np.abs(changes).max(initial=0) < MAX_COORDINATE, "a cell out of range")
        require(max(map(abs, numbers[2:6])) < MAX_COORDINATE, "a position out of range")
        name, target = self._name(mission, self._states, state), (target_row, target_column)
        turn = _turn(episode, step)
        return Context(*turn, (row, column), None, changes, name, target, bool(done), steering)

    def _name(self, mission: int, names: list[str], index: int) -> str:
        require(mission == self._mission, "its sender runs another mission")
        require(0 <= index < len(names), "an unknown state or primitive")
        return names[index]


@contextmanager
def _of_a_robot() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
        raise Malformed(f"not a robot's message: {error}") from None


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


def _words(point: bytes) -> NDArray[np.int32]:
    return np.ndarray((1, len(point) // 4), np.int32, point)


@lru_cache(maxsize=1)
def _frame(place: tuple[float, ...]) -> Frame:
    require(math.isfinite(sum(place)) and place[0] > 0, "an impossible frame")
    return Frame(*place)
