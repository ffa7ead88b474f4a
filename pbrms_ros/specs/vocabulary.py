"""A world's words: its tiles, its actions, and what states of a given name mean there."""

from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pbrms_ros.errors import unknown
from pbrms_ros.messages import HEADINGS, UNKNOWN, Cell
from pbrms_ros.specs.documents import Strict, read
from pbrms_ros.specs.guards import Guard

COMPASS = ("up", "right", "down", "left")


class Tile(Strict):
    code: int = Field(ge=0, le=UNKNOWN)
    cost: int = Field(0, ge=0, le=100, description="Steps to cross it; 0 blocks.")
    roam: bool = Field(False, description="People walk on it. Other tiles divide rooms.")
    ends: bool = Field(False, description="Entering it ends the episode.")
    carried: bool = Field(False, description="If it goes while in reach, the agent holds it.")
    uses: str | None = Field(None, description="The held tile that is spent when it goes.")
    opened_by: str | None = Field(None, description="The action to take before entering it.")
    moves_every: int | None = Field(None, ge=1, description="Steps between a person's moves.")
    symbol: str = Field("?", min_length=1, max_length=1)
    colour: str = Field("#888888", pattern="^#[0-9a-fA-F]{6}$")


class Action(Strict):
    code: int = Field(ge=0)
    motion: Literal["up", "right", "down", "left", "forward", "turn_left", "turn_right"] | None = (
        None
    )

    def offset(self, heading: int | None) -> Cell | None:
        """The move that it makes on open floor, if it makes one."""
        if self.motion in COMPASS:
            return HEADINGS[COMPASS.index(self.motion)]
        return HEADINGS[heading or 0] if self.motion == "forward" else None


class StateFields(Strict):
    """What a machine may say about a state, and a vocabulary may say in its place."""

    target: str | None = Field(None, description="A tile, or a place that the search picks.")
    when: Guard | None = Field(None, description="When the belief entails the state.")
    primitive: str | None = Field(None, pattern=r"^\w[\w -]{0,63}$")
    actions: tuple[str, ...] | None = Field(None, min_length=1)
    peak: float | None = Field(None, gt=0)
    sigma: float | None = Field(None, gt=0)
    entry: bool | None = Field(None, description="The controller may enter here without an edge.")


class Vocabulary(Strict):
    world: str
    tiles: dict[str, Tile] = Field(min_length=1)
    actions: dict[str, Action] = Field(min_length=1)
    states: dict[str, StateFields] = Field(default_factory=dict)

    @cached_property
    def names(self) -> dict[int, str]:
        """Tile names by code."""
        return {tile.code: name for name, tile in self.tiles.items()}

    @cached_property
    def costs(self) -> NDArray[np.uint8]:
        """Cost by tile code. No path crosses a tile that ends the episode."""
        return self.table({n: 0 if tile.ends else tile.cost for n, tile in self.tiles.items()})

    def table(self, values: dict[str, int]) -> NDArray[np.uint8]:
        """A look-up table by tile code, for kernels. Tiles left out get 0."""
        table = np.zeros(UNKNOWN + 1, np.uint8)
        for name, value in values.items():
            table[self.tiles[name].code] = value
        return table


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
        if tile.uses is not None and tile.uses not in tiles:
            raise document.error(["tiles", name, "uses"], unknown("tile", tile.uses, tiles))
        if tile.opened_by is not None and tile.opened_by not in actions:
            cause = unknown("action", tile.opened_by, actions)
            raise document.error(["tiles", name, "opened_by"], cause)
        if tile.moves_every and not any(each.roam for each in tiles.values()):
            raise document.error(["tiles", name], "it moves, but no tile has 'roam: true'")
    return vocabulary
