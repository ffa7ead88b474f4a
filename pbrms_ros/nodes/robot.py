"""The robot adapter: a `world` node for any base with a lidar, a pose and a detector."""

import time
from dataclasses import fields, replace
from typing import Any

from geometry_msgs.msg import PointStamped

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import Observation, Outcome
from pbrms_ros.nodes.adapter.checkup import Checkup
from pbrms_ros.nodes.adapter.inputs import Inputs
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.outputs import Outputs
from pbrms_ros.nodes.adapter.skills import Skills
from pbrms_ros.nodes.runtime.base import Refused
from pbrms_ros.nodes.runtime.health import OK, WARN
from pbrms_ros.nodes.runtime.parameters import RobotParameters
from pbrms_ros.nodes.runtime.world_host import WorldHost
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import (
    Codec,
    Malformed,
    Orders,
    Start,
    Verdict,
    from_values,
    to_values,
)
from pbrms_ros.nodes.wire.turns import Turn
from pbrms_ros.robot.pilot import Command, Pilot

CONTROL_S = 0.05  # Between commands, when no scan brings one sooner.


class RobotNode(WorldHost[RobotParameters]):
    LOGS_ITS_FAULTS = True

    def __init__(self, **options: Any) -> None:
        super().__init__("world", RobotParameters, **options)
        self._starts = self.create_publisher(*topics.START)
        self.listen(wire.SCAN, self._on_scan)
        self.listen(topics.VERDICT, self._on_verdict, topics.LATCHED, always=True)
        self.listen(topics.CONTEXT, self._on_context, topics.RELIABLE)
        self.listen(topics.ORDERS, self._on_orders, topics.RELIABLE)
        self.serve("start", self.start_mission)
        self._controlled_s = 0.0
        self.every(CONTROL_S, self._watch)

    def configure(self) -> None:
        super().configure()
        settings = self.settings
        mission = load_mission(settings.mission or "rescue")
        self.vocabulary = mission.vocabulary
        self.actions = {action.code for action in self.vocabulary.actions.values()}
        self._codec = Codec(mission)
        self._link = link = Link(self)
        try:
            self.inputs = Inputs(link, settings, self.vocabulary)
            self.pilot = Pilot(settings, self.vocabulary, self.inputs.senses)
            self.outputs = Outputs(link, settings, self.vocabulary, self._on_navigation_end)
            self.skills = Skills(link, self._skill_names(), self._on_skill_end)
        except InputError:
            link.close()
            raise
        self.frame_id = self.inputs.locating.pose_frame
        self.checkup = Checkup(link, settings, self.inputs, self.outputs, self.skills)

    def activate(self) -> None:
        self.checkup.begin()
        super().activate()

    def deactivate(self) -> None:
        super().deactivate()
        self.outputs.stop_for_good()

    def cleanup(self) -> None:
        self._link.close()

    def begin(self, seed: int) -> None:
        """Under a judge, nothing that was sensed before its first verdict counts."""
        self.skills.abandon()
        self._verdict: Verdict | None = None
        self._aborted = False
        self._awaits_start = self.settings.wait_for_start
        if self.settings.judged:
            self.inputs.forget()
        self.pilot = Pilot(self.settings, self.vocabulary, self.inputs.senses)
        self._starts.publish(to_values(self._due, Start(seed), self.stamp()))

    def start_mission(self) -> str:
        if not self._awaits_start:
            raise Refused("the mission has started already")
        if faults := self.checkup.obstacles_to_start(self.pilot):
            raise Refused("; ".join(faults))
        self._awaits_start = False
        return "started"

    def perform(self, action: int) -> None:
        self.pilot.perform(self._link.now(), action)
        if self.vocabulary.drives:  # The action is a velocity, which must not wait for the timer.
            self._control()

    def halt(self) -> None:
        self.pilot.stop(self._link.now())
        self.skills.cancel()
        self.outputs.send(Command(), self.pilot.pose, self.frame_id, in_charge=False)

    def ended(self, seed: int, steps: int, outcome: Outcome) -> None:
        if self._verdict:
            super().ended(seed, steps, outcome)
        else:  # A robot cannot know how many there were.
            end = "finished" if self.vocabulary.drives else "reached the exit"
            end = end if outcome.terminated else "ran out of steps"
            self.get_logger().info(f"{end} after {steps} steps; people helped: {outcome.rescued}")

    def tick(self) -> None:
        super().tick()
        self.inputs.find_detector()
        if not (self._over or self._awaits_level):
            self.checkup.refresh(self.pilot, self._awaits_start)

    def condition(self) -> tuple[bytes, str]:
        if self._awaits_level:
            return WARN, "waiting for the simulator's first verdict"
        if not self._over and (found := self.checkup.condition()):
            return found
        level, message = super().condition()
        if level == OK and self._awaits_start:
            return OK, "ready, and waiting for the start"
        if level == OK and self.skills.running:
            return OK, f"at the skill {self.skills.running} {self.skills.progress}".strip()
        return level, message

    @property
    def _awaits_level(self) -> bool:
        """A simulator that judges is silent while it loads, which is no fault."""
        return self.settings.judged and not self._verdict

    def _skill_names(self) -> list[str]:
        if self.settings.skills == "none":
            return []
        actions = self.vocabulary.actions.items()
        return [name for name, action in actions if not (action.motion or action.ends)]

    def _watch(self) -> None:
        if self.active and time.monotonic() > self._controlled_s + 0.8 * CONTROL_S:
            self.inputs.poll()
            self._control()

    def _control(self) -> None:
        self._controlled_s = time.monotonic()
        now = self._link.now()
        pilot = self.pilot
        # While nobody hears the commands, the agent would take every way for blocked.
        held = self._awaits_start or self.checkup.cannot_drive
        if held:
            pilot.sense(now)
        seen = None if held else pilot.observe(now)
        if self.skills.running and not pilot.skill:
            self.complain(f"the skill {self.skills.running} passed its time limit")
            self.skills.abandon()
        in_charge = self.may_move and not (self._over or held)
        pilot.navigation.busy = self.outputs.navigating
        command = pilot.command(now, in_charge)
        self.frame_id = self.inputs.locating.pose_frame
        if seen:
            self._show(seen)
        if command.skill:
            self.skills.start(command.skill, self._skill_target())
        if command.cancel_skill:
            self.skills.cancel()
        self.outputs.send(command, pilot.pose, self.frame_id, in_charge and pilot.steers)
        self.checkup.watch(command)

    def _skill_target(self) -> PointStamped:
        at = self.pilot.aim.subject if self.pilot.aim else self.pilot.pose.at
        header = wire.to_header(self._link.now(), self.frame_id)
        return PointStamped(header=header, point=wire.to_pose(Pose(at)).position)

    def _show(self, seen: Observation) -> None:
        outcome = self.pilot.outcome
        limits = [self.settings.max_steps]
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

    def _on_scan(self, message: Any) -> None:
        self.inputs.take_scan(message)
        self._control()

    def _on_context(self, message: Any) -> None:
        context = self._codec.from_context(message)
        if Turn(context.episode, context.step) == self.turn:
            try:
                self.pilot.follow(context)
            except InputError as error:
                raise Malformed(str(error)) from None

    def _on_orders(self, message: Any) -> None:
        """An abort must not wait for the next step, which in cells may be seconds away."""
        turn, orders = from_values(message, Orders)
        if orders.aborted and not self._aborted and turn.episode == self._due.episode:
            self._aborted = True
            self.skills.cancel()
            self.pilot.drop_aim()
            self._control()

    def _on_skill_end(self, succeeded: bool | None) -> None:
        self.pilot.skill_ended(self._link.now(), succeeded)

    def _on_navigation_end(self, succeeded: bool | None) -> None:
        self.pilot.navigation.ended(self._link.now(), succeeded, self.pilot.pose)

    def _on_verdict(self, message: Any) -> None:
        turn, verdict = from_values(message, Verdict)
        if self.configured and self._started and turn.episode == self._due.episode:
            if not self._verdict:
                self.pilot.senses.since = wire.seconds(message.header.stamp)
                self.checkup.begin()
            self._verdict = verdict
