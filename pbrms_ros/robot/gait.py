"""How the adapter speaks a mission's vocabulary: what a move is, and what an observation holds."""

from typing import NamedTuple, Protocol

from pbrms_ros.geometry import Points, Pose, Twist
from pbrms_ros.messages import Context, Observation
from pbrms_ros.robot.scan import Sweep
from pbrms_ros.specs.vocabulary import Action


class Aim(NamedTuple):
    """What the controller is after, in the frame of the robot's pose."""

    task: str
    pose: Pose  # Where the robot is to stand.
    subject: complex  # What a skill would act on.
    is_person: bool = False


class Gait(Protocol):
    at_exit: bool
    observes_during_skills: bool  # Only then can a more urgent task pre-empt a skill.

    @property
    def trouble(self) -> str:
        """Why the robot must not move, if it must not."""

    @property
    def ready(self) -> bool:
        """Whether the last move is far enough along, and enough was seen, to ask for the next."""

    def sense(self, now: float, robot: Pose, sweep: Sweep) -> None:
        """Called at each tick at which the inputs are fresh."""

    def observe(self, now: float) -> Observation: ...

    def aim(self, context: Context) -> Aim:
        """Reads the controller's answer to the last observation."""

    def move(self, now: float, action: Action) -> None: ...

    def settle(self, now: float) -> bool:
        """Comes to rest for a skill. Returns whether there is no more driving to do."""

    def skill_ended(self, now: float, succeeded: bool | None) -> bool:
        """Returns whether it helped a person."""

    def steer(self, now: float) -> tuple[Twist, Points]:
        """The velocity that the move asks for, and the obstacles in the robot's frame."""

    def interrupt(self) -> None:
        """The robot was stopped. The move goes on when it may."""
