"""A level in metres and seconds. Keys, doors, people and the exit obey rescue-gridworld's code."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrms_ros.errors import InputError
from pbrms_ros.gazebo.scene import Walls
from pbrms_ros.geometry import Pose
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import NO_ID, Cell, Frame
from pbrms_ros.robot.grid import cell_of, centre
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.floorplan import FloorPlan
from pbrms_ros.worlds.gridworld import Gridworld
from pbrms_ros.worlds.nav2_map import load_map
from pbrms_ros.worlds.world import WorldOptions, make_world, world_class

ELBOW_ROOM = 0.1  # Metres. On a map, nobody stands where the robot has less than this to spare.
MAX_BOXES = 5000


class Thing(NamedTuple):
    tile: str
    id: int
    cell: Cell


class DrivenFloorPlan(FloorPlan):
    on_centres = True


class Building:
    """`options` are those of the gridworld, or of a floor plan if they name a map."""

    def __init__(self, options: WorldOptions, people_speed: float) -> None:
        self.world = _rules(options)
        self.vocabulary = load_mission(self.world.mission).vocabulary
        if self.vocabulary.turns:
            raise InputError("the world 'gazebo' needs rescue-gridworld 1.1.0")
        self.env: Any = self.world.env
        self.step_limit, self.env.max_steps = self.env.max_steps, math.inf
        self.frame, self._map = Frame(options.cell_size), options.map
        self.notes: list[str] = []
        if isinstance(self.world, FloorPlan):
            self.frame = self.world.floor.frame
            self.walls = _walls_of(options, self.world.indoors)
            self.notes = self.world.notes
        elif options.cell_size < 2 * (options.robot_radius + ELBOW_ROOM):
            raise InputError(
                f"cell_size: a robot_radius of {options.robot_radius:g} m needs doors of "
                f"{2 * (options.robot_radius + ELBOW_ROOM):g} m, and a door is one cell wide"
            )
        self._stride = options.cell_size / people_speed

    def reset(self, seed: int) -> None:
        _, self.outcome = self.world.reset(seed)
        if not self._map:
            self.walls = Walls.around(
                self.env.grid != self.vocabulary.tiles["wall"].code, self.frame
            )
        self.start = Pose(centre(self.frame, self.env.agent_pos), self.frame.yaw)
        self._strides, self._phase = 0, 0.0
        self._came_from = [person.pos for person in self.env.people]
        self._list_things()

    def follow(self, seconds: float, robot: complex) -> None:
        """Brings the rules up to the time and the robot's true place."""
        env, cell = self.env, cell_of(self.frame, robot)
        strides, self._phase = divmod(seconds / self._stride, 1)
        while self._strides < strides:
            self._strides += 1
            self._came_from = [person.pos for person in env.people]
            with self.world._own_draws():
                for _ in range(self.vocabulary.tiles["person"].moves_every or 0):
                    env._move_people()
            self._list_things()
        if cell == env.exit_pos and not self.outcome.ended:
            env.agent_pos = cell[0] + 1, cell[1]  # The simulator judges only a step onto it.
            self.act("up")
        elif 0 < cell[0] < env.height - 1 and 0 < cell[1] < env.width - 1:
            env.agent_pos = cell

    def act(self, action: str) -> bool:
        """Returns whether it had an effect."""
        self.env._person_move_step_count = 0  # People go by the clock, not by the robot's steps.
        _, self.outcome = self.world.step(self.vocabulary.actions[action].code)
        self._list_things()
        return self.outcome.reward > 0

    def people(self) -> dict[int, complex]:
        """Where to draw those who still wander. Each walks into the cell that they count as in."""
        share = min(2 * self._phase, 1)
        return {
            number: centre(self.frame, before) * (1 - share) + centre(self.frame, who.pos) * share
            for number, (who, before) in enumerate(
                zip(self.env.people, self._came_from, strict=True)
            )
            if not who.following
        }

    def _list_things(self) -> None:
        tiles, names, grid = self.vocabulary.tiles, self.vocabulary.names, self.env.grid
        cells = np.argwhere((grid != tiles["floor"].code) & (grid != tiles["wall"].code)).tolist()
        self.things = [
            Thing(names[grid.item(r, c)], max(self.env.chain_id_grid.item(r, c), NO_ID), (r, c))
            for r, c in cells
        ]


def _rules(options: WorldOptions) -> Gridworld:
    for field in ("slip", "window", "fire", "level", "world_config"):
        if getattr(options, field) != WorldOptions.model_fields[field].default:
            raise InputError(f"the world 'gazebo' has no use for the option {field!r}")
    if options.map:
        plan = override(options, world="floorplan", robot_radius=options.robot_radius + ELBOW_ROOM)
        world_class(plan)  # Refuses the options that a floor plan has no use for.
        return DrivenFloorPlan(plan)
    unset = WorldOptions()
    world = make_world(
        override(
            options, world="gridworld", cell_size=unset.cell_size, robot_radius=unset.robot_radius
        )
    )
    assert isinstance(world, Gridworld)
    return world


def _walls_of(options: WorldOptions, free: NDArray[np.bool_]) -> Walls:
    spec = load_map(options.map or "").spec
    walls = Walls.of_pixels(free, spec.resolution, spec.origin)
    # Each box has at least one top left corner of its own, and these are quick to count.
    solid = np.pad(walls.solid, ((1, 0), (1, 0)))
    if (solid[1:, 1:] & ~solid[:-1, 1:] & ~solid[1:, :-1]).sum() > MAX_BOXES:
        raise InputError(f"{options.map}: its walls pass the limit of {MAX_BOXES:,} boxes")
    return walls
