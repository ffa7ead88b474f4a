"""Fits the adapter's parameters to the robot and the building that Gazebo will have."""

from collections.abc import Collection
from typing import Any

from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.settings import LEVEL_CELL_SIZE, ROBOT
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.world import WorldOptions


def fitted(options: WorldOptions, chosen: Collection[str]) -> dict[str, Any]:
    """The values for the parameters that the user has not `chosen`."""
    if not options.map and "cell_size" not in chosen:
        options = override(options, cell_size=LEVEL_CELL_SIZE)
    building = Building(options, people_speed=1)
    frame = building.frame
    grid = {"grid_x": frame.x, "grid_y": frame.y, "grid_yaw": frame.yaw}
    values = {**ROBOT, **grid, "cell_size": frame.cell_size, "mission": building.world.mission}
    return {name: value for name, value in values.items() if name not in chosen}
