"""What guards may ask, and the targets that are not tiles."""

import math
from collections.abc import Collection
from functools import cache
from importlib.metadata import entry_points

from pbrms_ros.errors import unknown
from pbrms_ros.specs.guards import Guard
from pbrms_ros.specs.vocabulary import Vocabulary

# Each fact, with the kind of its argument.
MISSION_FACTS: dict[str, str | None] = {
    "aborted": None,
    "achieved": "tile",
    "area": None,
    "at": "tile",
    "at_home": None,
    "clearance": None,
    "count": "tile",
    "distance": "tile",
    "done": None,
    "expected": None,
    "findable": None,
    "has": "tile",
    "known": "tile",
    "lost": None,
    "on_battery": None,
    "risk": None,
    "spare_steps": "tile",
    "spent": "state",
    "stalled": None,
    "step": None,
}
INSTANCE_FACTS: dict[str, str | None] = {
    "age": None,
    "at": "tile",
    "done": None,
    "elapsed": None,
    "failures": None,
    "gone": "tile",
    "has": "tile",
    "id": None,
    "known": "tile",
    "near": None,
    "visible": None,
}
FLAGS = (
    "aborted",
    "achieved",
    "at",
    "at_home",
    "done",
    "gone",
    "has",
    "known",
    "lost",
    "near",
    "on_battery",
    "stalled",
    "visible",
)
COUNTS = (
    "age",
    "area",
    "clearance",
    "count",
    "distance",
    "elapsed",
    "expected",
    "failures",
    "findable",
    "risk",
    "spent",
    "step",
)
# The other facts are numbers too, of any sign.
NUMBERS = {
    name: (0 if name in COUNTS else -math.inf, math.inf)
    for name in MISSION_FACTS | INSTANCE_FACTS
    if name not in FLAGS
}
TIMERS = ("age", "elapsed")
PLACES = ("room_frontier", "next_room", "room_unseen", "unseen", "detour")
ROBOT_PLACES = ("viewpoint", "second_look", "view", "around", "home", "here")
PLACES_GROUP = "pbrms.places"  # The entry points by which other packages add to PLACES.


def places_in(vocabulary: Vocabulary) -> tuple[str, ...]:
    """A place of another package never hides a tile."""
    if vocabulary.drives:
        return ROBOT_PLACES
    return *PLACES, *sorted(_added_places() - {*PLACES, *vocabulary.tiles})


@cache
def _added_places() -> set[str]:
    return entry_points(group=PLACES_GROUP).names


def check_guard(
    guard: Guard,
    facts: dict[str, str | None],
    tiles: Collection[str],
    states: Collection[str],
) -> None:
    """Raises ValueError if the guard asks for something that will have no answer."""
    for name, argument in sorted(guard.facts, key=str):
        if name not in facts:
            if name in MISSION_FACTS:
                raise ValueError(f"{name} is not about one instance; ask it in the mission's rank")
            raise ValueError(unknown("fact", name, facts))
        kind = facts[name]
        if (kind is None) != (argument is None):
            raise ValueError(f"write {name}({kind.upper()})" if kind else f"{name} has no argument")
        known = tiles if kind == "tile" else states
        if kind and argument is not None and argument not in known:
            raise ValueError(unknown(kind, argument, known))
    for timer in TIMERS:
        guard.thresholds(timer)
