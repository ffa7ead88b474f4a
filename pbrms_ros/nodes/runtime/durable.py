"""A controller whose every input is journalled, so that a new process can take over from it."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pbrms import msg
from rclpy.serialization import serialize_message

from pbrms_ros.control.controller import Controller
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import Limits, Mission
from pbrms_ros.messages import Context, Observation
from pbrms_ros.nodes.runtime.journal import Entry, Journal, Record
from pbrms_ros.nodes.wire.checks import deserialise
from pbrms_ros.nodes.wire.conversions import Orders, from_observation, from_values, to_values
from pbrms_ros.nodes.wire.turns import Turn
from pbrms_ros.specs.documents import Strict, override

SNAPSHOT_EVERY = 5000  # Steps. A snapshot's cost grows with the map; replaying these takes 1 s.
DAMAGE = (OSError, ValueError, KeyError, RuntimeError)  # What a damaged journal can raise.


class Origin(Strict):
    """The files that `load_mission` was given. Empty ones were not set."""

    mission: str = ""
    choices: str = ""


def obey(controller: Controller, orders: Orders) -> None:
    controller.aborted = orders.aborted
    controller.limits = override(Limits(), risk=orders.risk, step_budget=orders.step_budget or None)


def play_back(
    controller: Controller,
    records: Iterable[Record],
    read: Callable[[bytes, Any], Any] = deserialise,
) -> Iterator[tuple[Observation, bool, Context]]:
    """Gives each step's observation, whether that is the episode's last, and the answer.

    `read` makes a message of the given type from a record's content.
    """
    for kind, content in records:
        if kind == Entry.SNAPSHOT:
            controller.restore(content)
        elif kind == Entry.ORDERS:
            obey(controller, from_values(read(content, msg.Orders), Orders)[1])
        elif kind != Entry.ORIGIN:
            seen, final = from_observation(read(content, msg.Observation))
            yield seen, final, controller.step(seen)


class DurableController:
    """The episode goes on if the journal cannot be written or read. `complain` is told."""

    def __init__(
        self,
        mission: Mission,
        path: Path,
        complain: Callable[[str], None],
        choices: str | None = None,
    ) -> None:
        """`choices` is the file that the mission was loaded with, if any."""
        origin = Origin(
            mission=str(mission.path.resolve()),
            choices=str(Path(choices).expanduser().resolve()) if choices else "",
        )
        self.controller = Controller(mission)
        self.journal = Journal(path, origin.model_dump_json().encode())
        self.context: Context | None = None
        self._complain = complain

    @property
    def orders(self) -> Orders:
        limits = self.controller.limits
        return Orders(self.controller.aborted, limits.risk, min(limits.step_budget or 0, 2**63 - 1))

    def order(self, *, aborted: bool = False, limits: Limits | None = None) -> None:
        self.controller.aborted |= aborted
        self.controller.limits = limits or self.controller.limits
        self._note_orders()

    def step(self, seen: Observation, message: msg.Observation) -> Context:
        """`message` is what `seen` came in."""
        controller, journal = self.controller, self.journal
        begins = controller.episode != seen.episode
        if not begins and journal.length >= SNAPSHOT_EVERY:
            self._write(journal.begin, seen.episode, controller.save())
        self.context = controller.step(seen)
        if begins:
            self._write(journal.begin, seen.episode)
            self._note_orders()
        self._write(journal.append, Entry.OBSERVATION, serialize_message(message))
        return self.context

    def recover(self, episode: int) -> None:
        """Replays the journal, if it is of this episode. That sets `context`."""
        controller, before = self.controller, self.orders
        try:
            for _, _, context in play_back(controller, self.journal.resume(episode)):
                self.context = context
        except DAMAGE as error:
            self._complain(f"{self.journal.path}: cannot be used: {error}")
            self.context = None
            controller.reset()
            obey(controller, before)
        self.order(aborted=before.aborted)

    def _note_orders(self) -> None:
        message = to_values(Turn(0, 0), self.orders, 0)
        self._write(self.journal.append, Entry.ORDERS, serialize_message(message))

    def _write(self, write: Callable[..., None], *arguments: object) -> None:
        try:
            write(*arguments)
        except (OSError, InputError) as error:
            self._complain(f"no journal, so a restart would lose the map: {error}")
