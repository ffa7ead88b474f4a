"""A world's words: its tiles, its actions, and what states of a given name mean there."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.messages import HEADINGS, UNKNOWN, Cell
from pbrms_ros.specs.documents import Document, Strict, read
from pbrms_ros.specs.guards import Guard

COMPASS = ("up", "right", "down", "left")
Motion = Literal["up", "right", "down", "left", "forward", "turn_left", "turn_right", "drive"]


class Tile(Strict):
    code: int = Field(ge=0, le=UNKNOWN)
    cost: int = Field(0, ge=0, le=100, description="Steps to cross it; 0 blocks.")
    roam: bool = Field(False, description="People walk on it. Other tiles divide rooms.")
    ends: bool = Field(False, description="Entering it ends the episode.")
    carried: bool = Field(False, description="If it goes while in reach, the agent holds it.")
    uses: str | None = Field(None, description="The held tile that is spent when it goes.")
    opened_by: str | None = Field(None, description="The action to take before entering it.")
    hides: int = Field(0, ge=0, description="Cells of unseen floor that usually lie beyond it.")
    moves_every: int | None = Field(None, ge=1, description="Steps between a person's moves.")
    sought: bool = Field(False, description="A robot that drives searches for it, as for a person.")
    reading_of: str | None = Field(None, description="The tile that shows as this when probed.")
    labels: tuple[str, ...] = Field(
        (), description="What a reward machine's text file calls it, besides by its name."
    )
    symbol: str = Field("?", min_length=1, max_length=1)
    colour: str = Field("#888888", pattern="^#[0-9a-fA-F]{6}$")


class Action(Strict):
    code: int = Field(ge=0)
    motion: Motion | None = None
    speed: float = Field(0.0, ge=0, le=1, description="For `drive`: a share of the top speed.")
    turn: float = Field(0.0, ge=-1, le=1, description="The same of the top turn rate, to the left.")
    ends: bool = Field(False, description="On a robot, it ends the mission.")

    def offset(self, heading: int | None) -> Cell | None:
        """The move that it makes on open floor, if it makes one."""
        if self.motion in COMPASS:
            return HEADINGS[COMPASS.index(self.motion)]
        return HEADINGS[heading or 0] if self.motion == "forward" else None


class Probe(Strict):
    """A test of the shut tile ahead, for a hazard behind it. The answer shows for one step."""

    action: str
    alarm: str = Field(description="The reading if the hazard is near. It is remembered.")
    all_clear: str = Field(description="The reading if it is not.")
    ahead: int = Field(ge=1, le=32, description="Cells that it covers in front of the agent.")
    side: int = Field(0, ge=0, le=32, description="Cells that it covers to either side of those.")
    flare: int = Field(0, ge=0, le=32, description="Spreads set off by opening after an alarm.")


class Hazard(Strict):
    """A tile that spreads to its four neighbours. One that stays put is just a tile that blocks."""

    tile: str
    spreads_every: int = Field(ge=10, le=10**6, description="It spreads at multiples of this step.")
    stopped_by: tuple[str, ...] = Field((), description="Tiles that it cannot take.")
    probe: Probe | None = None


class Walls(Strict):
    """What a wall on each side of a cell adds to the code of the cell's tile."""

    up: int = Field(0, ge=0, lt=UNKNOWN)
    right: int = Field(0, ge=0, lt=UNKNOWN)
    down: int = Field(0, ge=0, lt=UNKNOWN)
    left: int = Field(0, ge=0, lt=UNKNOWN)

    def combinations(self) -> Iterator[tuple[int, int]]:
        """Each set of sides that can be shown, with a bit for each heading, and what it adds."""
        amounts = [getattr(self, side) for side in COMPASS]
        for sides in range(16):
            added = [amount for way, amount in enumerate(amounts) if sides >> way & 1]
            if all(added):
                yield sides, sum(added)


class StateFields(Strict):
    """What a machine may say about a state, and a vocabulary may say in its place."""

    target: str | tuple[str, ...] | None = Field(
        None, description="A tile, a list of tiles of which any will do, or a place."
    )
    avoid: str | tuple[str, ...] | None = Field(
        None, description="A tile, or a list of tiles, that no path of this state crosses."
    )
    when: Guard | None = Field(None, description="When the belief entails the state.")
    primitive: str | None = Field(None, pattern=r"^\w[\w -]{0,63}$")
    actions: tuple[str, ...] | None = Field(None, min_length=1)
    peak: float | None = Field(None, gt=0)
    sigma: float | None = Field(None, gt=0)
    entry: bool | None = Field(None, description="The controller may enter here without an edge.")

    @field_validator("target", "avoid", mode="before")
    @classmethod
    def _are_names(cls, value: Any) -> Any:
        """Says what is wrong once, and not for each side of the union."""
        names = value if isinstance(value, list | tuple) else [value]
        if value is not None and not all(type(name) in (str, int, float) for name in names):
            raise ValueError("should be a name, or a list of names")
        return value


class Vocabulary(Strict):
    world: str
    tiles: dict[str, Tile] = Field(min_length=1)
    actions: dict[str, Action] = Field(min_length=1)
    hazard: Hazard | None = None
    walls: Walls | None = Field(None, description="How the world shows walls between cells.")
    fully_visible: bool = Field(
        False, description="The world shows its whole map, so a mission need not explore."
    )
    states: dict[str, StateFields] = Field(default_factory=dict)

    @cached_property
    def names(self) -> dict[int, str]:
        """Tile names by code."""
        return {tile.code: name for name, tile in self.tiles.items()}

    @cached_property
    def costs(self) -> NDArray[np.uint8]:
        """Cost by tile code. No path crosses a tile that ends the episode."""
        return self.table({n: 0 if tile.ends else tile.cost for n, tile in self.tiles.items()})

    @cached_property
    def walkable(self) -> list[str]:
        """The tiles of the map on which the agent can stand."""
        return [name for name, tile in self.tiles.items() if tile.cost and not tile.moves_every]

    @cached_property
    def bare_codes(self) -> NDArray[np.uint8]:
        """By the code that the world shows: the tile's own, without what walls have added."""
        table = np.arange(UNKNOWN + 1).astype(np.uint8)
        for shown, code, _ in self.codes_with_walls():
            table[shown] = code
        return table

    @cached_property
    def wall_sides(self) -> NDArray[np.uint8]:
        """By the code that the world shows: a bit for each heading in which the cell has a wall."""
        table = np.zeros(UNKNOWN + 1, np.uint8)
        for shown, _, sides in self.codes_with_walls():
            table[shown] = sides
        return table

    @cached_property
    def added_by_walls(self) -> NDArray[np.uint8]:
        """By those bits: what the walls add to a code."""
        added = dict(self.walls.combinations()) if self.walls else {}
        return np.array([added.get(sides, 0) for sides in range(16)], np.uint8)

    def labels_of(self, tile: str) -> set[str]:
        """The propositions that hold while the agent stands on it."""
        return {tile, *self.tiles[tile].labels}

    def codes_with_walls(self) -> Iterator[tuple[int, int, int]]:
        """Each code that a world with walls can show, with its tile's own code and its sides."""
        for sides, added in self.walls.combinations() if self.walls else ():
            for code in self.names.keys() - {UNKNOWN}:
                yield code + added, code, sides

    @cached_property
    def turns(self) -> bool:
        """Whether the agent has to face a cell to step into it."""
        return any(action.motion == "forward" for action in self.actions.values())

    @cached_property
    def drives(self) -> bool:
        """Whether its moves are a robot's velocities. Its belief is then in metres."""
        return any(action.motion == "drive" for action in self.actions.values())

    @cached_property
    def ground(self) -> tuple[int, int]:
        """The codes of open floor and of wall: the first tiles that can be crossed and cannot."""
        tiles = [tile for tile in self.tiles.values() if tile.code != UNKNOWN]
        floor = [tile.code for tile in tiles if tile.cost]
        wall = [tile.code for tile in tiles if not tile.cost]
        if not floor or not wall:
            raise InputError(f"a robot needs tiles for floor and wall, which {self.world!r} lacks")
        return floor[0], wall[0]

    def table(self, values: dict[str, int]) -> NDArray[np.uint8]:
        """A look-up table by tile code, for kernels. Tiles left out get 0."""
        table = np.zeros(UNKNOWN + 1, np.uint8)
        for name, value in values.items():
            table[self.tiles[name].code] = value
        return table


def as_names(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """The value of a key that takes one name or a list of them."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given or ()))


def load_vocabulary(path: Path) -> Vocabulary:
    document = read(path)
    vocabulary = document.validate(Vocabulary)
    tiles, actions = vocabulary.tiles, vocabulary.actions
    if "unknown" not in tiles or tiles["unknown"].code != UNKNOWN or tiles["unknown"].cost:
        raise document.error(["tiles"], f"needs a tile 'unknown' with code {UNKNOWN} and no cost")
    for section, words in (("tiles", tiles), ("actions", actions)):
        owners: dict[int, str] = {}
        for name, word in words.items():
            if (owner := owners.setdefault(word.code, name)) != name:
                raise document.error([section, name], f"code {word.code} belongs to {owner!r}")
    for name, tile in tiles.items():
        for field, other in (("uses", tile.uses), ("reading_of", tile.reading_of)):
            if other is not None and other not in tiles:
                raise document.error(["tiles", name, field], unknown("tile", other, tiles))
        if tile.reading_of and not (vocabulary.hazard and vocabulary.hazard.probe):
            raise document.error(["tiles", name, "reading_of"], "needs a hazard with a probe")
        if tile.opened_by is not None and tile.opened_by not in actions:
            cause = unknown("action", tile.opened_by, actions)
            raise document.error(["tiles", name, "opened_by"], cause)
        if tile.moves_every and not any(each.roam for each in tiles.values()):
            raise document.error(["tiles", name], "it moves, but no tile has 'roam: true'")
    if vocabulary.hazard:
        _check_hazard(document, vocabulary, vocabulary.hazard)
    if vocabulary.walls:
        _check_walls(document, vocabulary)
    for name, action in actions.items():
        if action.motion != "drive" and (action.speed or action.turn):
            raise document.error(["actions", name], "speed and turn need 'motion: drive'")
        if vocabulary.drives and action.motion not in (None, "drive"):
            raise document.error(["actions", name], "a robot that drives has no moves in cells")
    if vocabulary.drives:
        if vocabulary.hazard:
            raise document.error(["hazard"], "a robot that drives forecasts no hazard")
        return vocabulary
    # The surface counts its steps in one of these two sets.
    needed = ("forward", "turn_left", "turn_right") if vocabulary.turns else COMPASS
    motions = {action.motion for action in actions.values()}
    if missing := [motion for motion in needed if motion not in motions]:
        raise document.error(["actions"], f"no action has the motion {missing[0]!r}")
    return vocabulary


def _check_walls(document: Document, vocabulary: Vocabulary) -> None:
    if vocabulary.drives or vocabulary.hazard:
        cause = "a robot that drives" if vocabulary.drives else "the forecast of a hazard"
        raise document.error(["walls"], f"{cause} knows no walls between cells")
    owners: dict[int, str] = {}
    for shown, code, _ in vocabulary.codes_with_walls():
        name = vocabulary.names[code]
        if shown >= UNKNOWN:
            cause = f"with walls, {name!r} would have the code {shown}; the most is {UNKNOWN - 1}"
            raise document.error(["walls"], cause)
        if shown in owners:
            cause = f"the code {shown} could be {owners[shown]!r}, or {name!r} with other walls"
            raise document.error(["walls"], cause)
        owners[shown] = name


def _check_hazard(document: Document, vocabulary: Vocabulary, hazard: Hazard) -> None:
    tiles, actions, probe = vocabulary.tiles, vocabulary.actions, hazard.probe
    named = [(["tile"], hazard.tile), *((["stopped_by"], name) for name in hazard.stopped_by)]
    readings = [("alarm", probe.alarm), ("all_clear", probe.all_clear)] if probe else []
    for place, name in named + [(["probe", field], name) for field, name in readings]:
        if name not in tiles:
            raise document.error(["hazard", *place], unknown("tile", name, tiles))
    if tiles[hazard.tile].cost:
        raise document.error(["tiles", hazard.tile, "cost"], "a hazard must block: leave it out")
    for field, name in readings:
        if not tiles[name].reading_of:
            raise document.error(["hazard", "probe", field], f"{name!r} needs a 'reading_of'")
    if probe and probe.action not in actions:
        cause = unknown("action", probe.action, actions)
        raise document.error(["hazard", "probe", "action"], cause)
    if probe and not vocabulary.turns:
        raise document.error(["hazard", "probe"], "needs a heading: no action moves 'forward'")
