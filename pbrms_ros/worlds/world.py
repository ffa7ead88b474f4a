"""What a world must offer, and how one is chosen."""

from typing import Protocol

from pydantic import Field, field_validator

from pbrms_ros.messages import Observation, Outcome
from pbrms_ros.specs.documents import Strict


class WorldOptions(Strict):
    """Every field is an option of the command line and a parameter of the world node."""

    world: str = Field("gridworld", description="The simulator.")
    rooms: int = Field(3, ge=2, le=2000, description="Rooms in the building.")
    people: int | None = Field(None, ge=0, le=10_000, description="One per room, if left out.")
    lock: float = Field(0.8, ge=0, le=1, description="The chance that a door is locked.")
    cupboard_lock: float | None = Field(
        None, ge=0, le=1, description="The same for a cupboard; as for a door, if left out."
    )
    slip: float = Field(0.0, ge=0, le=1, description="The chance that a random action runs.")
    window: int = Field(7, ge=3, le=31, description="The side of the sensor's window, in cells.")
    max_steps: int | None = Field(
        None, ge=1, description="The time limit; 250 per room and at least 1,000, if left out."
    )

    @field_validator("window")
    @classmethod
    def _is_odd(cls, window: int) -> int:
        if window % 2 == 0:
            raise ValueError(f"should be odd, so that the agent is at its centre, not {window}")
        return window


class World(Protocol):
    mission: str  # The mission to run if the user names none: a shipped name, or a file.

    def reset(self, seed: int) -> tuple[Observation, Outcome]:
        """Starts the next episode at step 0. One seed always gives one episode."""

    def step(self, action: int) -> tuple[Observation, Outcome]:
        """Takes an action code of the world's vocabulary."""


def make_world(options: WorldOptions) -> World:
    from pbrms_ros.worlds.gridworld import Gridworld

    return Gridworld(options)
