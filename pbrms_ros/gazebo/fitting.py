"""Fits the adapter's parameters to the robot and the building that Gazebo will have."""

from collections.abc import Collection
from typing import Any

from pbrms_ros.errors import InputError
from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.search_site import check_options
from pbrms_ros.gazebo.settings import LEVEL_CELL_SIZE, ROBOT, SEARCH_ROBOT
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.world import WorldOptions

_ONLY_IN_A_SEARCH = {"walkers", "wheel_error"}
_ONLY_IN_A_LEVEL = {"people_speed", "pose_noise", "heading_noise"}


def is_search(mission: str | None) -> bool:
    return bool(mission and load_mission(mission).vocabulary.drives)


def fitted(options: WorldOptions, mission: str | None, chosen: Collection[str]) -> dict[str, Any]:
    """The values for the parameters that the user has not `chosen`."""
    if is_search(mission):
        check_options(options)
        _refuse(_ONLY_IN_A_LEVEL.intersection(chosen), "a search")
        values = dict(SEARCH_ROBOT)
    else:
        _refuse(_ONLY_IN_A_SEARCH.intersection(chosen), "a gridworld's mission")
        values = _for_a_level(options, chosen)
    return {name: value for name, value in values.items() if name not in chosen}


def _refuse(names: Collection[str], mission: str) -> None:
    if names:
        raise InputError(f"{mission} in Gazebo has no use for the parameter {min(names)!r}")


def _for_a_level(options: WorldOptions, chosen: Collection[str]) -> dict[str, Any]:
    if not options.map and "cell_size" not in chosen:
        options = override(options, cell_size=LEVEL_CELL_SIZE)
    building = Building(options, people_speed=1)
    frame = building.frame
    grid = {"grid_x": frame.x, "grid_y": frame.y, "grid_yaw": frame.yaw}
    return {**ROBOT, **grid, "cell_size": frame.cell_size, "mission": building.world.mission}
