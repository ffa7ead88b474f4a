"""Brings back the controller of a mission that is over, from its journal or a bag."""

from dataclasses import dataclass
from pathlib import Path

from pbrms_ros.control.controller import Controller
from pbrms_ros.episodes import Trail
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.recordings.bags import Bag
from pbrms_ros.nodes.recordings.migration import migrate
from pbrms_ros.nodes.runtime.durable import DAMAGE, Origin, obey, play_back
from pbrms_ros.nodes.runtime.journal import Entry, read_journal
from pbrms_ros.nodes.runtime.late_report import report_of
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.checks import deserialise
from pbrms_ros.nodes.wire.conversions import Orders, from_observation, from_values
from pbrms_ros.nodes.wire.turns import Turn, judge
from pbrms_ros.report import Report
from pbrms_ros.worlds.release import default_mission

CUT_OFF = "cut off"


@dataclass(frozen=True)
class Aftermath:
    controller: Controller
    path: list[tuple[float, float]]
    ended: bool  # The episode's last observation is among those recorded.

    def report(self) -> Report:
        return report_of(self.controller, None if self.ended else CUT_OFF)


def from_journal(file: Path, mission: str | None) -> Aftermath:
    """A damaged record ends it there. `mission` overrides the one that it notes."""
    try:
        version, records = read_journal(file)
        notes = [content for kind, content in records if kind == Entry.ORIGIN]
        origin = Origin.model_validate_json(notes[0]) if notes else Origin()
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: not a readable journal: {error}") from None
    controller = _controller(mission, origin)
    trail = Trail(lambda: controller)
    read = migrate if version == 1 else deserialise
    ended = False
    try:
        for seen, final, _ in play_back(controller, records, read):
            trail(seen, Outcome())
            ended = final
    except DAMAGE as error:
        if not trail.points:
            raise InputError(f"{file}: cannot be used: {error}") from None
    if controller.episode is None:
        raise InputError(f"{file}: holds no step")
    return Aftermath(controller, trail.points, ended)


def from_bag(path: Path, mission: str | None) -> Aftermath:
    """Of the bag's last episode, as far as it was recorded without a gap."""
    bag = Bag(path)
    controller = _controller(mission, Origin(mission=bag.notes.mission, choices=bag.notes.choices))
    orders = dict(bag.read(topics.ORDERS, lambda it: from_values(it, Orders)))
    trail = Trail(lambda: controller)
    last: Turn | None = None
    ended = False
    for seen, final in bag.read(topics.OBSERVATION, from_observation):
        turn = Turn(seen.episode, seen.step)
        if judge(turn, last, None) != "next":
            continue
        if turn.step == 0:
            controller.reset()
        if turn in orders:
            obey(controller, orders[turn])
        controller.step(seen)
        trail(seen, Outcome())
        last = turn
        ended = final
    if last is None:
        raise InputError(f"{path}: no episode is recorded from its first step")
    return Aftermath(controller, trail.points, ended)


def _controller(mission: str | None, origin: Origin) -> Controller:
    name = mission or origin.mission or default_mission()
    return Controller(load_mission(name, None if mission else origin.choices or None))
