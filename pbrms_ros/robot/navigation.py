"""Decides which goal a navigator such as Nav2 should have, and when the policy drives instead."""

import math
from typing import NamedTuple

from pbrms_ros.geometry import Pose
from pbrms_ros.robot.gait import Aim

# Nav2 stops up to 0.25 m from its goal, which is too far for a viewpoint or a talk. So the policy
# drives from this near, until the target is farther than the second figure again.
HANDOVER_M = 0.45
TAKE_BACK_M = 0.7
# Nav2 would drive over someone who lies below the lidar, so the policy drives near people too.
BESIDE_PERSON_M = 1.2
LEFT_PERSON_M = 1.4
SAME_PERSON_M = 0.5
LAST_STRETCH_M = 1.0  # A navigator that claims to have arrived from farther off has failed.
MOVED_M = 0.2  # A target that moves less keeps its goal.
RETRY_S = 1.0


class NavigationGoal(NamedTuple):
    pose: Pose
    task: str


class Navigation:
    def __init__(self, hands_over: bool) -> None:
        """With `hands_over`, the policy turns on the spot and drives the last stretch and past
        people."""
        self._hands_over = hands_over
        self.goal: NavigationGoal | None = None
        self.busy = False  # The host sets it while the navigator has not let go of the robot.
        self._near = False
        self._reached: complex | None = None  # The last goal, if the navigator got there.
        self._people: list[complex] = []
        self._failed = False
        self._retry_s = -math.inf

    @property
    def policy_drives(self) -> bool:
        return self._hands_over and self._near and not self.busy

    def choose(self, now: float, aim: Aim | None, robot: Pose) -> None:
        """Sets `goal`. With no aim, the robot is to stand."""
        if aim and aim.is_person:
            self._people = [at for at in self._people if abs(at - aim.subject) > SAME_PERSON_M]
            self._people.append(aim.subject)
        self._near = aim is not None and (self._is_near(aim, robot) or self._is_by_someone(robot))
        if aim is None or self._near or now < self._retry_s:
            self.goal = None
        elif not self.goal or self.goal.task != aim.task or _apart(self.goal.pose.at, aim):
            self.goal = NavigationGoal(aim.pose, aim.task)
            self._reached = None

    def ended(self, now: float, succeeded: bool | None, robot: Pose) -> None:
        """The navigator is done with the goal. None is an end that says nothing of the target."""
        if not self.goal:
            return
        if succeeded and abs(self.goal.pose.at - robot.at) < LAST_STRETCH_M:
            self._reached = self.goal.pose.at
        else:
            self._failed = succeeded is not None
            self._retry_s = now + RETRY_S
        self.goal = None

    def take_failure(self) -> bool:
        """Whether the navigator has failed since the last call."""
        failed = self._failed
        self._failed = False
        return failed

    def _is_near(self, aim: Aim, robot: Pose) -> bool:
        distance_m = abs(aim.pose.at - robot.at)
        if self._reached is not None and not _apart(self._reached, aim):
            return distance_m < LAST_STRETCH_M
        return self._hands_over and distance_m < (TAKE_BACK_M if self._near else HANDOVER_M)

    def _is_by_someone(self, robot: Pose) -> bool:
        within_m = LEFT_PERSON_M if self._near else BESIDE_PERSON_M
        return any(abs(at - robot.at) < within_m for at in self._people)


def _apart(point: complex, aim: Aim) -> bool:
    return abs(point - aim.pose.at) > MOVED_M
