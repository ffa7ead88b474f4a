"""A building given as a Nav2 map, under rescue-gridworld's own rules."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from pbrms_ros.errors import InputError
from pbrms_ros.messages import Observation
from pbrms_ros.worlds.floor import Cutting
from pbrms_ros.worlds.gridworld import Gridworld, rescue_gridworld
from pbrms_ros.worlds.nav2_map import load_map
from pbrms_ros.worlds.placement import Placement, Placer
from pbrms_ros.worlds.reach import Reach
from pbrms_ros.worlds.world import WorldOptions

STEPS_PER_CELL = 10

simulator = rescue_gridworld.env


class FloorPlanEnv(simulator.RescueGridworldEnv):  # type: ignore[name-defined]
    """The simulator, with its level generation replaced."""

    def __init__(self, placer: Placer, **settings: Any) -> None:
        super().__init__(num_people=placer.people, **settings)
        self.placer = placer

    def _generate_level(self) -> None:
        layout = self.placer.layout(self._rng)
        self.height, self.width = layout.free.shape
        self._reset_class_variables(self.height, self.width)
        self.grid[layout.free] = simulator.EMPTY
        self.grid[layout.exit] = simulator.EXIT
        self.agent_pos = self.start_pos = layout.start
        self.exit_pos = layout.exit
        self.people = [simulator.Person(cell) for cell in layout.people]
        # Release 2 keeps what each person stands on.
        self.previous_traversable_code = [simulator.EMPTY] * len(self.people)
        for cell in layout.people:
            self.grid[cell] = simulator.PERSON_TILE


class FloorPlan(Gridworld):
    uses: ClassVar[Collection[str]] = (
        "map",
        "cell_size",
        "robot_radius",
        "placement",
        "people",
        "slip",
        "window",
    )
    env_class: ClassVar[type[FloorPlanEnv]] = FloorPlanEnv
    # Whether a robot with a body drives straight between the centres of the cells.
    on_centres: ClassVar[bool] = False

    def _make_env(self, options: WorldOptions) -> FloorPlanEnv:
        if options.map is None:
            raise InputError("the world 'floorplan' needs the option 'map': a Nav2 map's YAML file")
        placement = Placement(options.placement)
        listed = list(placement.points.values())
        reach = Reach(load_map(options.map), options.cell_size, options.robot_radius, listed)
        cutting = Cutting(reach, options.cell_size, self.on_centres)
        placer = Placer(cutting, options.people, placement)
        self.floor = cutting.floor
        # The map's free pixels, less those outdoors.
        self.indoors = reach.indoors
        self.notes = [cutting.describe(placer.free)]
        self.people = placer.people
        cells = int(placer.free.sum())
        if cells < self.people + 2:
            raise InputError(
                f"{options.map}: with cells of {self.floor.frame.cell_size:g} m and a radius of "
                f"{options.robot_radius:g} m the robot can reach {cells} cells, too few for a "
                f"start, an exit and {self.people} people"
            )
        return self.env_class(
            placer,
            max_steps=options.max_steps or STEPS_PER_CELL * cells,
            stochastic_transition_chance=options.slip,
            obs_window_size=options.window,
        )

    def _observe(self, obs: Mapping[str, Any], action: int | None) -> Observation:
        return replace(super()._observe(obs, action), frame=self.floor.frame)
