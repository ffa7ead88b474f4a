"""Converts the stages' dataclasses to the messages of msg/, and back.

Every `from_` function raises Malformed on a message that its twin could not have made. A `to_`
function takes its stamp in nanoseconds. It casts every number, since rclpy aborts the process on
one of the wrong type.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pbrms import msg

from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import Cell, Context, Frame, Observation, Outcome, PolicyInput
from pbrms_ros.nodes.wire.checks import Malformed, require
from pbrms_ros.nodes.wire.fields import (
    MAP_FRAME,
    field_types,
    flat,
    header,
    plain_values,
    table,
    turn_of,
)
from pbrms_ros.nodes.wire.readings import from_reading, from_steering, to_reading, to_steering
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


@dataclass(frozen=True, slots=True)
class Start:
    seed: int


@dataclass(frozen=True, slots=True)
class Verdict(Outcome):
    step_limit: int = 0  # 0 for none.


# The message for each record of plain numbers. Its fields have the record's names.
_MESSAGES: dict[type, Any] = {
    Action: msg.Action,
    Frame: msg.Frame,
    Heartbeat: msg.Heartbeat,
    Orders: msg.Orders,
    Outcome: msg.Outcome,
    Resync: msg.Resync,
    Start: msg.EpisodeStart,
    Verdict: msg.Verdict,
}


def to_values(turn: Turn, record: Any, stamp: int, frame_id: str = "") -> Any:
    kind = _MESSAGES[type(record)]
    values = plain_values(record)
    return kind(header=header(stamp, frame_id), episode=turn.episode, step=turn.step, **values)


def from_values(message: Any, kind: type[Record]) -> tuple[Turn, Record]:
    values = [getattr(message, name) for name in field_types(kind)]
    require(all(map(math.isfinite, values)), "a number that is not finite")
    return turn_of(message), kind(*values)


def to_observation(
    seen: Observation, final: bool, stamp: int, frame_id: str = MAP_FRAME
) -> msg.Observation:
    """`final` marks an episode's last observation."""
    rows, columns, tiles, ids = seen.cells.T.tolist()
    return msg.Observation(
        header=header(stamp, frame_id),
        episode=int(seen.episode),
        step=int(seen.step),
        final=bool(final),
        last_action=_number(seen.last_action),
        row=int(seen.position[0]),
        column=int(seen.position[1]),
        heading=_number(seen.heading),
        rows=rows,
        columns=columns,
        tiles=tiles,
        ids=ids,
        confidence=flat(seen.confidence, "f"),
        cell_size=float(seen.frame.cell_size),
        origin_x=float(seen.frame.x),
        origin_y=float(seen.frame.y),
        origin_yaw=float(seen.frame.yaw),
        reading=[to_reading(seen.reading)] if seen.reading else [],
    )


def from_observation(message: msg.Observation) -> tuple[Observation, bool]:
    episode, step = turn_of(message)
    last_action = None if message.last_action == NONE else message.last_action
    if message.reading:
        seen = Observation.of_robot(from_reading(message.reading[0]))
        return replace(seen, episode=episode, step=step, last_action=last_action), message.final
    position = _cell(message.row, message.column)
    cells = table(message.rows, message.columns, message.tiles, message.ids)
    confidence = np.array(message.confidence, np.float32)
    require(len(confidence) == len(cells), "not one confidence for each cell")
    is_number = math.isfinite(sum(message.confidence))
    require(is_number and _within(message.confidence, 0, 1), "a confidence outside 0 to 1")
    for places, own in ((message.rows, message.row), (message.columns, message.column)):
        require(_within(places, own - MAX_REACH, own + MAX_REACH), "a cell out of reach")
    frame = _frame(message.cell_size, message.origin_x, message.origin_y, message.origin_yaw)
    heading = _heading(message.heading)
    seen = Observation(episode, step, position, heading, cells, confidence, last_action, frame)
    return seen, message.final


class Codec:
    """The messages that mean something only within one mission."""

    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        self._checksum = zlib.crc32("\n".join([*mission.states, *mission.primitives]).encode())
        self._shape = mission.input_shape

    def to_context(self, context: Context, stamp: int) -> msg.Context:
        rows, columns, tiles, costs = context.changes.T.tolist()
        return msg.Context(
            header=header(stamp),
            episode=context.episode,
            step=context.step,
            mission_checksum=self._checksum,
            state=context.state,
            target_row=int(context.target[0]),
            target_column=int(context.target[1]),
            completed=bool(context.completed),
            row=int(context.position[0]),
            column=int(context.position[1]),
            heading=_number(context.heading),
            rows=rows,
            columns=columns,
            tiles=tiles,
            costs=costs,
            steering=[to_steering(context.steering)] if context.steering else [],
        )

    def from_context(self, message: msg.Context) -> Context:
        self._require_same_mission(message)
        require(message.state in self._mission.states, "an unknown state")
        changes = table(message.rows, message.columns, message.tiles, message.costs)
        places = message.rows + message.columns
        require(_within(places, -MAX_COORDINATE, MAX_COORDINATE), "a cell out of range")
        require(_within(message.tiles + message.costs, 0, 255), "a tile or cost outside 0 to 255")
        return Context(
            *turn_of(message),
            position=_cell(message.row, message.column),
            heading=_heading(message.heading),
            changes=changes,
            state=message.state,
            target=_cell(message.target_row, message.target_column),
            completed=message.completed,
            steering=from_steering(message.steering[0]) if message.steering else None,
        )

    def to_policy_input(self, given: PolicyInput, stamp: int) -> msg.PolicyInput:
        return msg.PolicyInput(
            header=header(stamp),
            episode=given.episode,
            step=given.step,
            mission_checksum=self._checksum,
            primitive=given.primitive,
            reward=float(given.reward),
            completed=bool(given.completed),
            crop=flat(given.crop, "f"),
            bootstrap=flat(given.bootstrap, "f"),
        )

    def from_policy_input(self, message: msg.PolicyInput) -> PolicyInput:
        self._require_same_mission(message)
        require(message.primitive in self._mission.primitives, "an unknown primitive")
        return PolicyInput(
            *turn_of(message),
            primitive=message.primitive,
            crop=self._crop(message.crop),
            reward=message.reward,
            completed=message.completed,
            bootstrap=self._crop(message.bootstrap),
        )

    def _require_same_mission(self, message: Any) -> None:
        if message.mission_checksum != self._checksum:
            raise Malformed("its sender runs another mission")

    def _crop(self, numbers: Any) -> NDArray[np.float32]:
        crop = np.frombuffer(numbers, np.float32)
        require(len(crop) == math.prod(self._shape), "a crop of the wrong size")
        require(math.isfinite(crop @ crop), "a crop that is not finite")
        return crop.reshape(self._shape)


def _cell(row: int, column: int) -> Cell:
    require(max(abs(row), abs(column)) < MAX_COORDINATE, "a position out of range")
    return row, column


def _within(numbers: Sequence[float], least: float, most: float) -> bool:
    """On a step's few cells, this is much quicker than NumPy."""
    return not numbers or (least <= min(numbers) and max(numbers) <= most)


def _heading(number: int) -> int | None:
    require(NONE <= number < 4, "a heading outside 0 to 3")
    return None if number == NONE else number


def _number(value: int | None) -> int:
    return NONE if value is None else int(value)


@lru_cache(maxsize=1)
def _frame(cell_size: float, x: float, y: float, yaw: float) -> Frame:
    require(math.isfinite(cell_size + x + y + yaw) and cell_size > 0, "an impossible frame")
    return Frame(cell_size, x, y, yaw)
