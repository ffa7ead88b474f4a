"""What a world must offer, and how one is chosen."""

from collections.abc import Collection
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol

from pydantic import Field, field_validator

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.specs.documents import Model, Strict, load, override
from pbrms_ros.specs.machine_text import is_machine_text

if TYPE_CHECKING:  # They need NumPy, which `pbrms --help` should not wait for.
    from pbrms_ros.messages import Observation, Outcome

GROUP = "pbrms.worlds"
# Every world takes these.
COMMON = ("world", "max_steps")
FILES = ("map", "placement", "world_config")


class WorldOptions(Strict):
    """Every field is an option of the command line and a parameter of the world node."""

    world: str | None = Field(
        None,
        description="gridworld, building, floorplan, casualty, minigrid, office, ice, smoke, or "
        "one that another package adds. If left out: floorplan with a map, minigrid with a level, "
        "office with a task, else gridworld.",
    )
    rooms: int = Field(3, ge=2, le=2000, description="Rooms in the building.")
    people: int | None = Field(
        None,
        ge=0,
        le=10_000,
        description="People inside. One per room, or 10 on a map, if left out.",
    )
    lock: float = Field(0.8, ge=0, le=1, description="The chance that a door is locked.")
    cupboard_lock: float | None = Field(
        None, ge=0, le=1, description="The same for a cupboard; as for a door, if left out."
    )
    slip: float = Field(0.0, ge=0, le=1, description="The chance that a random action runs.")
    window: int = Field(7, ge=3, le=31, description="The side of the sensor's window, in cells.")
    max_steps: int | None = Field(
        None,
        ge=1,
        description="The time limit. If left out: 250 per room and at least 1,000, or 10 per free "
        "cell of a map.",
    )
    fire: bool = Field(False, description="Light a fire (rescue-gridworld 2).")
    level: str | None = Field(None, description="A MiniGrid environment id.")
    task: str | None = Field(
        None,
        description="What Office World asks for, and the mission to run: a reward machine's text "
        "file, a mission file, or a shipped mission's name.",
    )
    map: Path | None = Field(None, description="A Nav2 map's YAML file.")
    cell_size: float = Field(
        0.5,
        ge=0.01,
        le=100,
        description="A map cell's side, in metres. A floor plan gets smaller cells if these would "
        "leave ground out.",
    )
    robot_radius: float = Field(0.2, ge=0, le=100, description="The robot's radius, in metres.")
    placement: Path | None = Field(
        None, description="A file that places the start, the exit and people on the map."
    )
    world_config: Path | None = Field(
        None, description="A YAML file of options for a world that another package adds."
    )

    @field_validator("window")
    @classmethod
    def _is_odd(cls, window: int) -> int:
        if window % 2 == 0:
            raise ValueError(f"should be odd, so that the agent is at its centre, not {window}")
        return window

    @property
    def name(self) -> str:
        """The world that these options choose."""
        implied = {"floorplan": self.map, "minigrid": self.level, "office": self.task}
        return self.world or next((name for name, it in implied.items() if it), "gridworld")

    def for_mission(self, mission: str | None) -> "WorldOptions":
        """A world that takes a task judges by the mission that the user named, if by no other.
        A reward machine's text file is for Office World, unless another world was chosen."""
        if not mission or self.task:
            return self
        is_default = self.name == "gridworld" and not self.world
        if self.name == "office" or (is_default and is_machine_text(Path(mission).expanduser())):
            return override(self, task=mission)
        return self

    def anchored(self, folder: Path) -> "WorldOptions":
        """With the files that it names as absolute paths, relative ones taken from `folder`."""
        files = {name: path for name in FILES if (path := getattr(self, name))}
        paths = {name: folder.absolute() / path.expanduser() for name, path in files.items()}
        task = folder.absolute() / Path(self.task or "").expanduser()
        return override(self, **paths, task=str(task) if task.is_file() else None)

    def own(self, model: type[Model]) -> Model:
        """A world's own options, from `world_config`. The model needs a default for each."""
        return load(self.world_config, model) if self.world_config else model()


class World(Protocol):
    """A class that an entry point in the group `pbrms.worlds` names."""

    mission: ClassVar[str]  # To run if the user names none: a shipped name, or a file.
    uses: ClassVar[Collection[str]]  # The fields of WorldOptions that it reads, besides COMMON.

    def __init__(self, options: WorldOptions) -> None: ...

    def reset(self, seed: int) -> tuple["Observation", "Outcome"]:
        """Starts the next episode at step 0. One seed always gives one episode."""

    def step(self, action: int) -> tuple["Observation", "Outcome"]:
        """Takes an action code of the world's vocabulary."""


def world_class(options: WorldOptions, named: Collection[str] = ()) -> type[World]:
    """Imports the chosen world, and refuses options that would have no effect on it: those that
    differ from their defaults, and those that the user has `named` at any value."""
    registered = entry_points(group=GROUP)
    if options.name not in registered.names:
        raise InputError(unknown("world", options.name, registered.names))
    chosen: type[World] = registered[options.name].load()
    for name, field in WorldOptions.model_fields.items():
        given = name in named or getattr(options, name) != field.default
        if given and name not in (*COMMON, *chosen.uses):
            raise InputError(
                f"the world {options.name!r} has no use for the option {name!r}; "
                f"it takes {', '.join(sorted([*chosen.uses, 'max_steps']))}"
            )
    if options.task:  # Every host asks the class for the mission to run.
        return type(chosen.__name__, (chosen,), {"mission": options.task})
    return chosen


def is_registered(name: str) -> bool:
    return name in entry_points(group=GROUP).names


def mission_of(options: WorldOptions) -> str:
    """The chosen world's own mission, without building a level."""
    return world_class(options).mission


def make_world(options: WorldOptions) -> World:
    return world_class(options)(options)
