"""The robot adapter: a `world` node for any base with a lidar, a pose and a detector."""

import math
import time
from dataclasses import fields, replace
from typing import Any

from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.duration import Duration
from rclpy.task import Future
from std_srvs.srv import Trigger

from pbrms_ros.geometry import Pose
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Observation, Outcome
from pbrms_ros.nodes.runtime.health import ERROR, WARN
from pbrms_ros.nodes.runtime.parameters import RobotParameters
from pbrms_ros.nodes.runtime.world_host import WorldHost
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Start, Verdict, from_values, to_values
from pbrms_ros.readings import GivenMap
from pbrms_ros.robot.pilot import Command, Pilot
from pbrms_ros.robot.senses import Senses
from pbrms_ros.robot.stepping import Stepping

CONTROL = 0.05  # Seconds between commands, when no scan brings one sooner.
LAST_STOPS = 5
DELIVERY = Duration(seconds=1)


class RobotNode(WorldHost[RobotParameters]):
    def __init__(self, **options: Any) -> None:
        super().__init__("world", RobotParameters, **options)
        self._starts = self.create_publisher(*topics.START)
        self._goals = self.create_publisher(*wire.GOAL)
        self.listen(wire.ODOMETRY, self._on_odometry)
        # AMCL latches its pose and is silent until the robot moves. Others do not latch.
        for qos in (topics.LATCHED, topics.PROMPT):
            self.listen(wire.LOCATION, self._on_location, qos, always=True)
        self.listen(wire.DETECTIONS, self._on_detections)
        self.listen(wire.SCAN, self._on_scan)
        self.listen(topics.VERDICT, self._on_verdict, topics.LATCHED, always=True)
        self.listen(topics.TARGET, self._on_target, topics.RELIABLE)
        self.listen(wire.GIVEN_MAP, self._on_map, topics.LATCHED, always=True)
        self._given_map: GivenMap | None = None
        self._controlled = 0.0
        self._location: tuple[float, Pose] | None = None
        self._odometry_frame = self._location_frame = ""
        self.every(CONTROL, self._watch)

    def configure(self) -> None:
        super().configure()
        settings = self.settings
        self.vocabulary = load_mission(settings.mission or "rescue").vocabulary
        self.actions = {action.code for action in self.vocabulary.actions.values()}
        self.pilot = Pilot(settings, self.vocabulary)
        self._locate()
        self._skills = {
            name: self.create_client(Trigger, wire.skill_service(name))
            for name, action in self.vocabulary.actions.items()
            if not (action.motion or action.ends)
        }
        self._call: tuple[str, Future] | None = None
        self._target: complex | None = None
        self._goal: Pose | None = None
        if settings.drive == "cmd_vel":
            self._commands = self.create_publisher(*wire.velocity_topic(settings.stamped))

    def cleanup(self) -> None:
        for client in self._skills.values():
            self.destroy_client(client)
        # A stop can be lost with its publisher, and a best-effort base acknowledges nothing.
        for _ in range(LAST_STOPS if self._started else 0):
            self.halt()
            time.sleep(CONTROL)
        self._goals.wait_for_all_acked(DELIVERY)
        if self.settings.drive == "cmd_vel":
            self._commands.wait_for_all_acked(DELIVERY)
            self.destroy_publisher(self._commands)

    def begin(self, seed: int) -> None:
        """Under a judge, nothing that was sensed before its first verdict counts."""
        self._forget_call()
        self._verdict: Verdict | None = None
        self._target = None
        senses = Senses(self.settings, math.inf) if self.settings.judged else self.pilot.senses
        self.pilot = Pilot(self.settings, self.vocabulary, senses)
        self._starts.publish(to_values(self._due, Start(seed), self.stamp()))

    def perform(self, action: int) -> None:
        self.pilot.perform(self._now(), action)
        if self.vocabulary.drives:  # The action is a velocity, which must not wait for the timer.
            self._control()

    def halt(self) -> None:
        self.pilot.stop(self._now())
        self._send(Command())

    def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
        if self._verdict:
            super().ended(seed, steps, outcome)
        else:  # A robot cannot know how many there were.
            end = "finished" if self.vocabulary.drives else "reached the exit"
            end = end if outcome.terminated else "ran out of steps"
            self.get_logger().info(f"{end} with {outcome.rescued} people, in {steps} steps")

    def condition(self) -> tuple[bytes, str]:
        if self.pilot.trouble:  # Before an episode's first step, that is only the start-up.
            return ERROR if self._due.step else WARN, self.pilot.trouble
        return super().condition()

    def _now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def _watch(self) -> None:
        if self.active and time.monotonic() > self._controlled + 0.8 * CONTROL:
            self._control()

    def _control(self) -> None:
        self._controlled = time.monotonic()
        now = self._now()
        seen = self.pilot.observe(now)
        command = self.pilot.command(now, self.may_move and not self._over)
        if self._call and self.pilot.state != "acting":
            self.complain(f"the skill {self._call[0]} passed its time limit")
            self._forget_call()
        if seen:
            self._show(seen)
        if command.skill:
            self._start_skill(command.skill)
        self._send(command)

    def _show(self, seen: Observation) -> None:
        outcome, limits = self.pilot.outcome, [self.settings.max_steps]
        if verdict := self._verdict:
            finished = self.vocabulary.drives and outcome.terminated
            outcome = Outcome(0.0, *(getattr(verdict, it.name) for it in fields(Outcome)[1:]))
            # A search ends when the robot says so. The judge says whether that was a success.
            if finished:
                outcome = replace(outcome, terminated=True, truncated=False)
            outcome = replace(outcome, success=outcome.success and outcome.terminated)
            limits.append(verdict.step_limit)
        if any(limit and self._due.step >= limit for limit in limits):
            outcome = replace(outcome, truncated=not outcome.terminated)
        self._performed = self.pilot.last_action
        self.show(seen, outcome)

    def _send(self, command: Command) -> None:
        if self.settings.drive == "goal_pose":
            self._send_goal(command.may_move)
            return
        message = wire.to_twist(command.twist)
        if self.settings.stamped:
            message = TwistStamped(header=wire.to_header(self._now()), twist=message)
        self._commands.publish(message)

    def _send_goal(self, moving: bool) -> None:
        """A topic cannot cancel a goal, so a stop is a goal where the robot is."""
        goal = None
        if moving and self._target is not None and isinstance(self.pilot.gait, Stepping):
            goal = self.pilot.gait.goal_for(self._target)
        if (goal and goal.at) != (self._goal and self._goal.at):
            self._goal, pose = goal, goal or self.pilot.pose
            located = self.settings.localiser_timeout
            frame = self._location_frame if located else self._odometry_frame
            header = wire.to_header(self._now(), frame)
            self._goals.publish(PoseStamped(header=header, pose=wire.to_pose(pose)))

    def _start_skill(self, name: str) -> None:
        client = self._skills[name]
        if client.service_is_ready():
            self._call = name, client.call_async(Trigger.Request())
            self._call[1].add_done_callback(self._on_skill)
        else:
            self.complain(f"nobody offers the service {wire.skill_service(name)}")
            self.pilot.skill_ended(self._now(), False)

    def _on_skill(self, future: Future) -> None:
        if self._call and self._call[1] is future:
            self._call, answer = None, future.result()
            self.pilot.skill_ended(self._now(), bool(answer and answer.success))

    def _forget_call(self) -> None:
        if self._call:
            self._skills[self._call[0]].remove_pending_request(self._call[1])
        self._call = None

    def _on_scan(self, message: Any) -> None:
        self.pilot.senses.take_scan(self._now(), wire.from_scan(message))
        self._control()

    def _on_odometry(self, message: Any) -> None:
        self.pilot.senses.take_odometry(self._now(), wire.from_odometry(message))
        self._odometry_frame = message.header.frame_id

    def _on_location(self, message: Any) -> None:
        self._location = wire.seconds(message.header.stamp), wire.from_pose(message.pose.pose)
        self._location_frame = message.header.frame_id
        if self.configured:
            self._locate()

    def _locate(self) -> None:
        self.pilot.senses.given_map = self._given_map
        if self._location and self.settings.localiser_timeout:
            self.pilot.senses.take_location(self._now(), *self._location)

    def _on_detections(self, cloud: Any) -> None:
        stamp = wire.seconds(cloud.header.stamp)
        self.pilot.senses.take_detections(self._now(), stamp, wire.from_detections(cloud))

    def _on_map(self, message: Any) -> None:
        self._given_map = wire.from_map(message)
        if self.configured:
            self._locate()

    def _on_target(self, message: Any) -> None:
        self._target = wire.from_pose(message.pose).at

    def _on_verdict(self, message: Any) -> None:
        turn, verdict = from_values(message, Verdict)
        if self.configured and self._started and turn.episode == self._due.episode:
            if not self._verdict:
                self.pilot.senses.since = wire.seconds(message.header.stamp)
            self._verdict = verdict
