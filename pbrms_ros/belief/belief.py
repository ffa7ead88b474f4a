"""The paper's History block: brings each observation into every part of the belief."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.belief.hazard import Forecast
from pbrms_ros.belief.instances import Instances
from pbrms_ros.belief.knowledge import Account, Knowledge
from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.belief.things import Thing, in_reach
from pbrms_ros.belief.tracks import Tracks
from pbrms_ros.belief.unseen import Unseen
from pbrms_ros.errors import InputError
from pbrms_ros.grids.barring import Barring
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import HEADINGS, UNKNOWN, Cell, Observation
from pbrms_ros.snapshots import Array


class Belief(Knowledge):
    grid: BeliefMap
    forecast: Forecast
    unseen: Unseen
    tracks: Tracks
    instances: Instances
    windows: tuple[Array, ...]  # The cells of the last two observations, newest first.
    step: int
    position: Cell
    heading: int | None
    revision: int  # Counts the steps at which the map changed.
    closures: int  # Counts those at which a way got worse.
    moves: int  # Moves commanded onto open ground,
    slips: int  # and how many of them went wrong.

    def __init__(self, mission: Mission) -> None:
        self.vocabulary = vocabulary = mission.vocabulary
        self.grid = BeliefMap(vocabulary)
        self.barring = Barring(self.grid)
        self.forecast = Forecast(self.grid)
        self.unseen = Unseen(self.grid)
        self.tracks = Tracks(self.grid, self.unseen)
        self.instances = Instances(mission, self.grid)
        self.windows, self.step, self.position, self.heading = (), 0, (0, 0), None
        self.revision = self.closures = self.moves = self.slips = 0
        self._actions = {action.code: action for action in vocabulary.actions.values()}
        self._hazard = vocabulary.hazard and vocabulary.tiles[vocabulary.hazard.tile].code
        self._barred = mission.ever_barred
        self._things = {
            tile.code: name
            for name, tile in vocabulary.tiles.items()
            if name in self.instances.machines_of or tile.carried or tile.uses
        }

    @property
    def expected(self) -> float:
        """The number of people expected to be inside and not yet following."""
        return self.unseen.expected + self.tracks.expected

    @property
    def findable(self) -> float:
        return self.unseen.findable

    @property
    def area(self) -> float:
        return self.unseen.area

    @property
    def underfoot(self) -> str | None:
        grid = self.grid
        return self.vocabulary.names[grid.tiles.item(grid.at(self.position))]

    def clearance(self) -> float:
        return self.forecast.clearance(self.position)

    def count(self, tile: str) -> int:
        return self.grid.counts.item(self.vocabulary.tiles[tile].code)

    def account(self) -> Account:
        # The unseen are Poisson, and each track is one person who may or may not be there.
        nobody = math.exp(-self.unseen.expected)
        nobody *= math.prod(1 - track.exists for track in self.tracks.tracks.values())
        return Account(self.expected, 1 - nobody if self.windows else 1.0, {})

    def unsearched(self) -> NDArray[np.float32]:
        return self.grid.mass * self.grid.floor

    def people(self) -> list[tuple[str, str, Cell]]:
        return [(str(it.number), it.tile, it.likeliest) for it in self.tracks.tracks.values()]

    def update(self, seen: Observation) -> NDArray[np.int32]:
        if seen.reading:
            raise InputError(
                f"the mission's vocabulary {self.vocabulary.world!r} is in cells, and this world "
                "needs one that drives, as the mission 'search' has"
            )
        if seen.heading is None and self.vocabulary.turns:
            raise InputError(
                f"the mission's vocabulary {self.vocabulary.world!r} moves forward and turns, "
                "so each observation needs a heading"
            )
        self._count_slips(seen)
        if self.forecast.spec:
            seen = self.forecast.interpret(seen)
        changes, people = self.grid.observe(seen)
        self.step, self.position, self.heading = seen.step, seen.position, seen.heading
        self.windows = (seen.cells, *self.windows[:1])
        things = self._follow(changes) if changes.size else []
        self.unseen.spread(seen.position, seen.step)
        things += self.tracks.update(seen, people)
        self.unseen.clear(seen)
        if self.instances.watch_touches:
            self.instances.stand_on(self.underfoot, seen.step)
        self.instances.update(things, seen.step)
        if self.forecast.spec and (repriced := self.forecast.update(changes)).size:
            self.revision, self.closures = self.revision + 1, self.closures + 1
            return self._published(np.concatenate([changes[:, :4], repriced]))
        return self._published(changes)

    def reopen(self) -> NDArray[np.int32]:
        """Makes the obstacles that are out of view unknown again, and returns the changes."""
        grid = self.grid
        plain = [tile.code for tile in self.vocabulary.tiles.values() if not tile.cost]
        plain = [code for code in plain if code not in (*self._things, UNKNOWN, self._hazard)]
        in_view = {(row, column) for row, column in self.windows[0][:, :2].tolist()}
        cells = map(grid.cell, np.flatnonzero(np.isin(grid.tiles, plain)).tolist())
        changes = grid.forget([cell for cell in cells if cell not in in_view])
        self._follow(changes)
        return self._published(changes)

    def _published(self, changes: NDArray[np.int32]) -> NDArray[np.int32]:
        """In the form of Context.changes."""
        self.barring.follow(changes)
        return self.grid.add_walls(changes[:, :4].copy())

    def _restored(self) -> None:
        self.barring = Barring(self.grid)

    def _follow(self, changes: NDArray[np.int32]) -> list[Thing]:
        self.revision += 1
        self.unseen.follow(changes)
        things = []
        for row, column, code, cost, label, old_code, old_cost, old_label in changes.tolist():
            self.closures += old_cost > 0 and not 0 < cost <= old_cost
            if (code, label) == (old_code, old_label):  # Only its walls have changed.
                self.closures += 1
                continue
            self.closures += old_cost > 0 and code in self._barred
            if old_code in self._things:
                name = self._things[old_code]
                if reached := in_reach((row, column), self.position) and code != self._hazard:
                    self._use(name, old_label)
                things.append(Thing(name, old_label, f"{row},{column}", None, gone=reached))
            if code in self._things:
                things.append(Thing(self._things[code], label, f"{row},{column}", (row, column)))
        return things

    def _use(self, name: str, label: int) -> None:
        """Reads the inventory from what is seen to go, since another action may have run."""
        tile = self.vocabulary.tiles[name]
        if tile.carried:
            self.instances.hold(name, label, 1)
        if tile.uses:
            self.instances.hold(tile.uses, label, -1)

    def _count_slips(self, seen: Observation) -> None:
        action = self._actions.get(-1 if seen.last_action is None else seen.last_action)
        if self.windows and action and (offset := action.offset(self.heading)):
            intended = self.position[0] + offset[0], self.position[1] + offset[1]
            shut = self.grid.walled(self.position, HEADINGS.index(offset))
            if self.grid.floor.item(self.grid.at(intended)) and not shut:
                self.moves += 1
                self.slips += seen.position != intended
