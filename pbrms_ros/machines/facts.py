"""What guards may ask, and the targets that are not tiles."""

import math
from collections.abc import Collection

from pbrms_ros.errors import unknown
from pbrms_ros.specs.guards import Guard

# Each fact, with the kind of its argument.
MISSION_FACTS: dict[str, str | None] = {
    "aborted": None,
    "area": None,
    "clearance": None,
    "done": None,
    "expected": None,
    "has": "tile",
    "known": "tile",
    "on_battery": None,
    "risk": None,
    "spare_steps": "tile",
    "spent": "state",
    "stalled": None,
    "step": None,
}
INSTANCE_FACTS: dict[str, str | None] = {
    "age": None,
    "done": None,
    "elapsed": None,
    "gone": "tile",
    "has": "tile",
    "id": None,
    "known": "tile",
    "visible": None,
}
# The facts that are numbers, with their bounds. The others are true or false.
NUMBERS = dict.fromkeys(
    ("age", "area", "elapsed", "expected", "risk", "spent", "step"), (0.0, math.inf)
) | {"id": (-1.0, math.inf), "spare_steps": (-math.inf, math.inf)}
TIMERS = ("age", "elapsed")
PLACES = ("room_frontier", "room_unseen", "unseen", "detour")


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
