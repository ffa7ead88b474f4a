"""Carries out the agent's actions on a robot, and says when it is time for the next one."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import FAILED, Context, Observation, Outcome
from pbrms_ros.robot.driving import Driving
from pbrms_ros.robot.gait import Aim, Gait
from pbrms_ros.robot.navigation import Navigation, NavigationGoal
from pbrms_ros.robot.safety import Safety
from pbrms_ros.robot.senses import Senses
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.robot.stepping import Stepping
from pbrms_ros.specs.vocabulary import Vocabulary

# Slower than this by its odometry, and by three times the odometry's noise, the robot stands.
STANDING = Twist(speed=0.03, turn=0.1)


@dataclass(frozen=True)
class Command:
    """What the base is to do now."""

    linear: float = 0.0
    angular: float = 0.0
    skill: str | None = None  # Start it. It is named once.
    finished: bool = False  # The mission is over.
    may_move: bool = False  # The inputs are fresh, and the agent answers.
    cancel_skill: bool = False  # A more urgent task waits for the running skill to end.
    goal: NavigationGoal | None = None  # For a navigator, which then drives.

    @property
    def twist(self) -> Twist:
        return Twist(self.linear, self.angular)


@dataclass
class RunningSkill:
    name: str
    began_s: float
    pre_empted: bool = False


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
        self.navigation = Navigation(hands_over=vocabulary.drives)
        self.trouble = ""  # Why it stands still, if it should not.
        self.pose = Pose()
        self.aim: Aim | None = None
        self.skill: RunningSkill | None = None
        # For the agent. A skill that failed was not done, so it cannot have helped anyone.
        self.last_action: int | None = None
        self._state: Literal["moving", "asking", "settling"] = "moving"
        self._asked_s = 0.0
        self._asked_during_skill = False
        self._actions = {action.code: (name, action) for name, action in vocabulary.actions.items()}
        self._helped = 0
        self._finished = False

    @property
    def outcome(self) -> Outcome:
        """As far as the robot itself can tell."""
        return Outcome(terminated=self._finished or self.gait.at_exit, rescued=self._helped)

    @property
    def steers(self) -> bool:
        """Whether the commands' velocities count, and not a navigator's."""
        return self.settings.drive == "cmd_vel" or self.navigation.policy_drives

    def sense(self, now: float) -> None:
        """Takes in the senses, and sets `trouble`."""
        if stale := self.senses.stale(now):
            self.trouble = f"nothing fresh on {', '.join(stale)}"
            return
        self.pose = self.senses.track.at(now)
        self.gait.sense(now, self.pose, self.senses.sweep())
        self.trouble = self.gait.trouble

    def observe(self, now: float) -> Observation | None:
        """Takes in the senses. Returns an observation if it is time to ask the agent."""
        if self.skill and now > self.skill.began_s + self.settings.skill_timeout:
            self.skill_ended(now, False)
        self.sense(now)
        if self.trouble or self._state != "moving" or not self.gait.ready:
            return None
        if self.skill and not self.gait.observes_during_skills:
            return None
        self._state = "asking"
        self._asked_s = now
        self._asked_during_skill = self.skill is not None
        return self._with_activity(self.gait.observe(now))

    def follow(self, context: Context) -> None:
        """Takes the controller's answer to the last observation. Only navigators and skills with
        a target need it."""
        self.aim = self.gait.aim(context)

    def drop_aim(self) -> None:
        """The controller has changed its mind. A navigator stops until the next context."""
        self.aim = None

    def perform(self, now: float, code: int) -> None:
        name, action = self._actions[code]
        self.last_action = code
        self._state = "moving"
        if self._asked_during_skill:
            # The skill may have ended since, and must not be started a second time.
            if self.skill and name != self.skill.name:
                self.skill.pre_empted = True
        elif action.motion:
            self.gait.move(now, action)
        else:
            self._state = "settling"
            self._due_skill = name
            self._ends_mission = action.ends

    def command(self, now: float, may_move: bool = True) -> Command:
        late = self._state == "asking" and now > self._asked_s + self.settings.sensor_timeout
        if self.trouble or late or not may_move or self._finished:
            self.stop(now)
            return Command(finished=self.outcome.terminated)
        skill = self._start_skill(now) if self._state == "settling" else None
        standing = Command(
            skill=skill,
            finished=self.outcome.terminated,
            may_move=True,
            cancel_skill=bool(self.skill and self.skill.pre_empted),
        )
        if self.settings.drive != "cmd_vel":
            wants_to_stand = self._state == "settling" or self.skill or self._finished
            self.navigation.choose(now, None if wants_to_stand else self.aim, self.pose)
            if not self.steers:
                self.safety.stop(now)
                return replace(standing, goal=self.navigation.goal)
        speed, turn = self.safety.limit(now, *self.gait.steer(now))
        return replace(standing, linear=speed, angular=turn)

    def stop(self, now: float) -> None:
        self.gait.interrupt()
        self.safety.stop(now)
        self.navigation.choose(now, None, self.pose)

    def skill_ended(self, now: float, succeeded: bool | None) -> None:
        """`succeeded` is None for a skill that was cancelled, which counts against nobody."""
        if self.skill:
            self.skill = None
            if not succeeded:
                self.last_action = FAILED
            self._helped += self.gait.skill_ended(now, succeeded)

    def _with_activity(self, seen: Observation) -> Observation:
        navigating = self.navigation.goal is not None
        failed = self.navigation.take_failure()
        if not seen.reading or not (self.skill or navigating or failed):
            return seen
        reading = replace(
            seen.reading,
            skill_running=self.skill is not None,
            navigating=navigating,
            navigation_failed=failed,
        )
        return replace(seen, reading=reading)

    def _start_skill(self, now: float) -> str | None:
        if not self.gait.settle(now) or not self._stands():
            return None
        self._state = "moving"
        if self._ends_mission:
            self._finished = True  # One more observation tells the agent so.
            return None
        if self.settings.skills == "none":
            self.gait.skill_ended(now, True)  # The agent knows that this only marks the person.
            return None
        self.skill = RunningSkill(self._due_skill, now)
        return self._due_skill

    def _stands(self) -> bool:
        settings = self.settings
        measured = self.senses.track.twist
        return (
            self.safety.twist == Twist()
            and not self.navigation.busy
            and abs(measured.speed) <= STANDING.speed + 3 * settings.pose_noise
            and abs(measured.turn) <= STANDING.turn + 3 * math.radians(settings.heading_noise)
        )

    def _gait_for(self, vocabulary: Vocabulary) -> Gait:
        settings = self.settings
        if vocabulary.drives:
            if settings.drive == "goal_pose":
                raise InputError("drive: a search must hear how each goal ends, so use nav2")
            return Driving(settings, self.senses)
        if settings.time_budget:
            raise InputError("time_budget: a mission in cells takes a step_budget instead")
        if settings.skills == "none":
            raise InputError("skills: a mission in cells cannot do without them; use `search`")
        return Stepping(settings, vocabulary, self.senses, self.safety)
