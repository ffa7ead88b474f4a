"""The building and the people of a search in Gazebo. They are the planar simulator's."""

import math
from dataclasses import replace

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.gazebo.robot_sdf import Wheels
from pbrms_ros.gazebo.scene import Walls
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.building.layout import generate_building, load_floor_map
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.site import Site
from pbrms_ros.worlds.world import WorldOptions

# These mean the same to the adapter and to the site.
_SHARED = {"robot_radius", "detector_range", "detector_fov", "missed_detections", "walkers"}
_USED_OPTIONS = ("world", "max_steps", "rooms", "people", "map", "robot_radius", "cell_size")


class SearchSite(Site):
    """A generated building stands at an angle to Gazebo's axes. A map stands where it says."""

    def __init__(self, options: WorldOptions, robot: GazeboSettings, seed: int) -> None:
        if options.map:
            floor_map = load_floor_map(options.map)
        else:
            rng = np.random.default_rng(seed)
            floor_map = generate_building(options.rooms, rng)
            floor_map = replace(floor_map, origin=(0.0, 0.0, rng.uniform(0, math.tau)))
        super().__init__(floor_map, _site_settings(options, robot), seed)
        self.robot = robot
        self.walls = Walls.of_pixels(floor_map.free[::-1], floor_map.resolution, floor_map.origin)
        self.wheels = Wheels.drawn(robot.wheel_error, self.drifting)

    def models(self) -> dict[str, complex]:
        """Where each person is who has not left, by their name in Gazebo."""
        return {f"person_{n}": person.at for n, person in enumerate(self.people) if person.present}


def check_options(options: WorldOptions) -> None:
    for name, field in WorldOptions.model_fields.items():
        if name not in _USED_OPTIONS and getattr(options, name) != field.default:
            raise InputError(f"a search in Gazebo has no use for the option {name!r}")


def _site_settings(options: WorldOptions, robot: GazeboSettings) -> BuildingSettings:
    # The adapter counts false detections per cell in view, and the site per look.
    in_view_m2 = math.radians(robot.detector_fov) / 2 * robot.detector_range**2
    per_look = min(robot.false_detections * in_view_m2 / robot.cell_size**2, 1.0)
    shared = robot.model_dump(include=_SHARED)
    return override(BuildingSettings(), people=options.people, false_detections=per_look, **shared)
