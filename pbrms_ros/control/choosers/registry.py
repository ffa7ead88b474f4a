"""Which chooser serves which state."""

from functools import cache
from importlib.metadata import entry_points

from pbrms_ros.control.choosers import places
from pbrms_ros.control.choosers.base import TargetChooser
from pbrms_ros.control.choosers.instances import CheapestInstance
from pbrms_ros.control.choosers.tiles import CheapestTile
from pbrms_ros.errors import InputError
from pbrms_ros.machines.facts import PLACES_GROUP
from pbrms_ros.machines.machine import State
from pbrms_ros.machines.mission import Mission

OUR_PLACES: dict[str, type[TargetChooser]] = {
    "room_frontier": places.RoomFrontier,
    "next_room": places.NextRoom,
    "room_unseen": places.RoomUnseen,
    "unseen": places.Unseen,
    "detour": places.Detour,
}


def chooser_class(state: State, mission: Mission) -> type[TargetChooser]:
    if mission.machines[state.machine].instances != "one":
        return CheapestInstance
    if state.target in OUR_PLACES:
        return OUR_PLACES[state.target]
    return CheapestTile if state.target in mission.vocabulary.tiles else _added(state.target)


@cache
def _added(place: str) -> type[TargetChooser]:
    entry_point = entry_points(group=PLACES_GROUP)[place]
    chooser = entry_point.load()
    if not (isinstance(chooser, type) and issubclass(chooser, TargetChooser)):
        raise InputError(f"the place {place!r}: {entry_point.value} is not a TargetChooser")
    return chooser
