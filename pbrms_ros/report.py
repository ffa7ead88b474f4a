"""The mission report: who was found, what stayed locked, and the risk that someone is left.

It is drawn from the agent's belief alone, so a real robot can give it too.
"""

import math
from dataclasses import dataclass

import numpy as np

from pbrms_ros.control.controller import Controller
from pbrms_ros.machines.machine import Machine
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import NO_ID, Cell, Frame

LISTED = 20  # Lines of each kind in the text.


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
    place: Place  # Where they were first seen,
    found_step: int  # and when.
    helped_step: int | None  # When their machine reached its goal.
    state: str

    def __str__(self) -> str:
        done = self.helped_step is not None
        fate = f"helped at step {self.helped_step}" if done else f"NOT helped, left in {self.state}"
        return f"{self.name}: found at step {self.found_step} at {self.place}, {fate}"


@dataclass(frozen=True)
class Lock:
    tile: str
    id: int | None
    place: Place

    def __str__(self) -> str:
        return f"{self.tile}{'' if self.id is None else f' {self.id}'} at {self.place}"


@dataclass(frozen=True)
class Report:
    steps: int
    people: list[Person]
    locked: list[Lock]
    expected_left: float
    risk: float  # The chance that anyone is left.
    aborted: bool

    @property
    def headline(self) -> str:
        helped = sum(person.helped_step is not None for person in self.people)
        return (
            f"{'aborted, ' * self.aborted}{self.steps} steps: {len(self.people)} found, "
            f"{helped} helped, {len(self.locked)} still locked; "
            f"the risk that someone is left is {self.risk:.1%}"
        )

    def __str__(self) -> str:
        lines = [f"Mission report: {self.headline}"]
        people = sorted(self.people, key=lambda person: person.helped_step is not None)
        for items in (people, self.locked):
            lines += [f"  {item}" for item in items[:LISTED]]
            lines += [f"  and {len(items) - LISTED} more"] * (len(items) > LISTED)
        return "\n".join(lines)


def make_report(controller: Controller) -> Report:
    mission, belief, frame = controller.mission, controller.belief, controller.frame
    grid, words = belief.grid, mission.vocabulary
    helping = {name for name, each in mission.machines.items() if _helps_people(each, mission)}
    people = [
        Person(
            it.name,
            Place.of(it.found_at, frame),
            it.born,
            None if it.state in mission.machines[it.machine].states else it.entered,
            it.state,
        )
        for it in belief.instances.all.values()
        if it.machine in helping
    ]
    locks = words.table({name: tile.uses is not None for name, tile in words.tiles.items()})
    locked = [
        Lock(
            words.names[grid.tiles.item(index)],
            None if grid.ids.item(index) == NO_ID else grid.ids.item(index),
            Place.of(grid.cell(index), frame),
        )
        for index in np.flatnonzero(locks[grid.tiles]).tolist()
    ]
    # The unseen are Poisson, and each track is one person who may or may not be there.
    nobody = math.exp(-belief.unseen.expected)
    nobody *= math.prod(1 - track.exists for track in belief.tracks.tracks.values())
    risk = 1.0 if any(person.helped_step is None for person in people) else 1 - nobody
    return Report(belief.step, people, locked, belief.expected, risk, controller.aborted)


def _helps_people(machine: Machine, mission: Mission) -> bool:
    """Machines that fetch and unlock are errands. Any other has one instance for each person."""
    tiles = [mission.vocabulary.tiles.get(state.target) for state in machine.states.values()]
    return not any(tile and (tile.carried or tile.uses or tile.opened_by) for tile in tiles)
