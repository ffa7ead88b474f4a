"""Carries out the agent's actions on a robot, and says when it is time for the next one."""

from dataclasses import dataclass
from typing import Literal

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import FAILED, Observation, Outcome
from pbrms_ros.robot.driving import Driving
from pbrms_ros.robot.gait import Gait
from pbrms_ros.robot.safety import Safety
from pbrms_ros.robot.senses import Senses
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.robot.stepping import Stepping
from pbrms_ros.specs.vocabulary import Vocabulary


@dataclass(frozen=True)
class Command:
    """What the base is to do now."""

    linear: float = 0.0
    angular: float = 0.0
    skill: str | None = None  # Start it. It is named once.
    finished: bool = False  # The mission is over.
    may_move: bool = False  # The inputs are fresh, and the agent answers.

    @property
    def twist(self) -> Twist:
        return Twist(self.linear, self.angular)


class Pilot:
    """One episode. Feed `senses`. At each scan and in between, call `observe` and then `command`.
    Answer each observation with `perform`. All times are seconds of one clock."""

    def __init__(
        self, settings: RobotSettings, vocabulary: Vocabulary, senses: Senses | None = None
    ) -> None:
        self.settings = settings
        self.senses = senses or Senses(settings)
        self.safety = Safety(settings)
        self.gait = self._gait_for(vocabulary)
        self.trouble = ""  # Why it stands still, if it should not.
        self.pose = Pose()
        self.state: Literal["moving", "asking", "settling", "acting"] = "moving"
        self._since = 0.0
        self._actions = {action.code: (name, action) for name, action in vocabulary.actions.items()}
        # For the agent. A skill that failed was not done, so it cannot have helped anyone.
        self.last_action: int | None = None
        self._helped = 0
        self._finished = False

    @property
    def outcome(self) -> Outcome:
        """As far as the robot itself can tell."""
        return Outcome(terminated=self._finished or self.gait.at_exit, rescued=self._helped)

    def observe(self, now: float) -> Observation | None:
        """Takes in the senses. Returns an observation if it is time to ask the agent."""
        if self.state == "acting" and now > self._since + self.settings.skill_timeout:
            self.skill_ended(now, False)
        if stale := self.senses.stale(now):
            self.trouble = f"nothing fresh on {', '.join(stale)}"
            return None
        self.pose = self.senses.track.at(now)
        self.gait.sense(now, self.pose, self.senses.sweep())
        self.trouble = self.gait.trouble
        if self.trouble or self.state != "moving" or not self.gait.ready:
            return None
        self.state, self._since = "asking", now
        return self.gait.observe(now)

    def perform(self, now: float, code: int) -> None:
        self._name, self._action = self._actions[code]
        self.last_action = code
        self._since = now
        self.state = "moving" if self._action.motion else "settling"
        if self._action.motion:
            self.gait.move(now, self._action)

    def command(self, now: float, may_move: bool = True) -> Command:
        unanswered = self.state == "asking" and now > self._since + self.settings.sensor_timeout
        if self.trouble or unanswered or not may_move or self._finished:
            self.stop(now)
            return Command(finished=self.outcome.terminated)
        skill = self._start_skill(now) if self.state == "settling" else None
        speed, turn = self.safety.limit(now, *self.gait.steer(now))
        return Command(speed, turn, skill, self.outcome.terminated, may_move=True)

    def stop(self, now: float) -> None:
        self.gait.interrupt()
        self.safety.stop(now)

    def skill_ended(self, now: float, succeeded: bool) -> None:
        if self.state == "acting":
            if not succeeded:
                self.last_action = FAILED
            self._helped += self.gait.skill_ended(now, succeeded)
            self.state = "moving"

    def _start_skill(self, now: float) -> str | None:
        if not self.gait.settle(now) or self.safety.twist.speed:
            return None
        if self._action.ends:
            self._finished = True
            self.state = "moving"  # One more observation tells the agent so.
            return None
        self.state, self._since = "acting", now
        return self._name

    def _gait_for(self, vocabulary: Vocabulary) -> Gait:
        settings = self.settings
        if not vocabulary.drives:
            if settings.time_budget:
                raise InputError("time_budget: a mission in cells takes a step_budget instead")
            return Stepping(settings, vocabulary, self.senses, self.safety)
        if settings.drive != "cmd_vel":
            raise InputError("drive: this mission's DQNs choose the velocity, so it needs cmd_vel")
        return Driving(settings, self.senses)
