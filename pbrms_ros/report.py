"""The mission report: who was found, what stayed locked, and the risk that someone is left.

It is drawn from the agent's belief alone, so a real robot can give it too.
"""

import json
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import NO_ID, Cell, Frame
from pbrms_ros.text import one_line

FORMAT = 1  # Of the JSON.
MARKED = "MARKED"  # The state of someone whom a robot with no skills has been to.
LISTED = 20  # Lines in the text for people who were helped, and for locks.


@dataclass(frozen=True)
class Place:
    cell: Cell
    x: float
    y: float

    @classmethod
    def of(cls, cell: Cell, frame: Frame) -> "Place":
        return cls(cell, *(round(metres, 2) for metres in frame.point(*cell)))

    def __str__(self) -> str:
        return f"x {self.x:g}, y {self.y:g} (cell {self.cell[0]}, {self.cell[1]})"


@dataclass(frozen=True)
class Person:
    name: str
    place: Place  # Where they were first seen. For a robot: where they were met, or last seen.
    found_step: int
    helped_step: int | None  # When their machine ended with its deed done.
    state: str
    given_up_step: int | None = None  # When it ended in any other way.

    @property
    def x(self) -> float:
        return self.place.x

    @property
    def y(self) -> float:
        return self.place.y

    def __str__(self) -> str:
        if self.helped_step is not None:
            fate = f"helped at step {self.helped_step}"
        elif self.state == MARKED:
            fate = "marked, NOT helped"
        elif self.given_up_step is not None:
            fate = f"NOT helped, given up at step {self.given_up_step} in {self.state}"
        else:
            fate = f"NOT helped, left in {self.state}"
        return f"{self.name}: found at step {self.found_step} at {self.place}, {fate}"


@dataclass(frozen=True)
class Lock:
    tile: str
    id: int | None
    place: Place

    def __str__(self) -> str:
        return f"{self.tile}{'' if self.id is None else f' {self.id}'} at {self.place}"


@dataclass(frozen=True)
class Opening:
    place: Place
    floor_seen_m2: float  # Behind it.

    def __str__(self) -> str:
        return (
            f"could not pass the opening at {self.place}; "
            f"{self.floor_seen_m2:g} m² of floor were seen behind it"
        )


@dataclass(frozen=True)
class Floor:
    """The ground that a robot could reach, as far as it knows. The risk is for this ground."""

    reachable_m2: float
    searched_m2: float
    localised: bool  # False if it had only odometry.

    def __str__(self) -> str:
        text = f"searched {self.searched_m2:g} of {self.reachable_m2:g} m² of reachable floor"
        return text if self.localised else f"{text}, with no localiser, so places may be wrong"


@dataclass(frozen=True)
class Report:
    steps: int
    people: list[Person]
    locked: list[Lock]
    expected_left: float
    risk: float  # The chance that anyone is left, besides those who were marked.
    aborted: bool
    unfinished: str | None = None  # Why this is only the report so far, as in "interrupted".
    floor: Floor | None = None  # These two are a robot's.
    openings: list[Opening] = field(default_factory=list)

    @property
    def helped(self) -> int:
        return sum(person.helped_step is not None for person in self.people)

    @property
    def headline(self) -> str:
        remarks = [self.unfinished] if self.unfinished else []
        remarks += ["aborted"] if self.aborted else []
        barred = f"{len(self.locked)} still locked"
        if self.floor:
            barred = f"{len(self.openings)} opening{'s' * (len(self.openings) != 1)} not passed"
        marked = any(person.state == MARKED for person in self.people)
        counts = (
            f"{self.steps} steps: {len(self.people)} found, {self.helped} helped, {barred}; "
            f"the risk that someone is left{' unmarked' * marked} is {self.risk:.1%}"
        )
        return ", ".join([*remarks, counts])

    def __str__(self) -> str:
        lines = [f"Mission report: {self.headline}"]
        lines += [f"  {self.floor}"] if self.floor else []
        # Rescuers need every place at which someone waits, however many there are.
        lines += [f"  {person}" for person in self.people if person.helped_step is None]
        helped = [person for person in self.people if person.helped_step is not None]
        for items in (helped, self.locked, self.openings):
            lines += [f"  {item}" for item in items[:LISTED]]
            lines += [f"  and {len(items) - LISTED} more"] * (len(items) > LISTED)
        return "\n".join(map(one_line, lines))

    def to_json(self) -> str:
        counts = {"format": FORMAT, "found": len(self.people), "helped": self.helped}
        return json.dumps(counts | asdict(self))


def make_report(controller: Controller, unfinished: str | None = None) -> Report:
    belief = controller.belief
    account = belief.account()
    people = _people(controller, account.places)
    if not account.can_help:
        people = [_only_marked(person) for person in people]
    someone_waits = any(it.helped_step is None and it.state != MARKED for it in people)
    report = Report(
        steps=belief.step,
        people=people,
        locked=_locked(controller),
        expected_left=account.expected,
        risk=1.0 if someone_waits else account.risk,
        aborted=controller.aborted,
        unfinished=unfinished,
    )
    if not (covered := account.coverage):
        return report
    floor = Floor(round(covered.reachable_m2, 1), round(covered.searched_m2, 1), covered.localised)
    openings = [Opening(Place.of(cell, controller.frame), m2) for cell, m2 in covered.gaps]
    return replace(report, floor=floor, openings=openings)


def _people(controller: Controller, places: dict[str, Cell | None]) -> list[Person]:
    machines = controller.mission.machines
    words = controller.mission.vocabulary
    helping = {name for name, machine in machines.items() if machine.helps_people(words)}
    return [
        Person(
            name=instance.name,
            place=Place.of(cell, controller.frame),
            found_step=instance.born,
            helped_step=instance.entered if instance.succeeded else None,
            state=instance.state,
            given_up_step=instance.entered if instance.succeeded is False else None,
        )
        for instance in controller.belief.instances.all.values()
        if instance.machine in helping and (cell := places.get(instance.name, instance.found_at))
    ]


def _only_marked(person: Person) -> Person:
    if person.helped_step is None:
        return person
    return replace(person, helped_step=None, state=MARKED)


def _locked(controller: Controller) -> list[Lock]:
    grid = controller.belief.grid
    if not isinstance(grid, BeliefMap):
        return []
    words = controller.mission.vocabulary
    locks = words.table({name: tile.uses is not None for name, tile in words.tiles.items()})
    return [
        Lock(
            words.names[grid.tiles.item(index)],
            None if grid.ids.item(index) == NO_ID else grid.ids.item(index),
            Place.of(grid.cell(index), controller.frame),
        )
        for index in np.flatnonzero(locks[grid.tiles]).tolist()
    ]
