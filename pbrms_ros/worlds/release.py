"""Which release of rescue-gridworld is installed. This needs no simulator to be imported."""

from functools import cache
from importlib.metadata import version


@cache
def has_fire() -> bool:
    """Release 2 brought the fire, and with it a heading and doors that must be opened."""
    return int(version("rescue-gridworld").partition(".")[0]) >= 2


def default_mission() -> str:
    return "fire" if has_fire() else "rescue"
