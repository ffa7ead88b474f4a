"""Keeps the list of what is wrong with a robot, for the log and for /diagnostics."""

import time

from pbrms_ros.geometry import Twist
from pbrms_ros.nodes.adapter.faults import command_faults, input_faults
from pbrms_ros.nodes.adapter.inputs import Inputs
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.outputs import Outputs
from pbrms_ros.nodes.adapter.skills import Skills
from pbrms_ros.nodes.runtime.health import ERROR, WARN
from pbrms_ros.nodes.runtime.parameters import RobotParameters
from pbrms_ros.nodes.wire.robot_messages import skill_service
from pbrms_ros.robot.pilot import Command, Pilot
from pbrms_ros.robot.response import Response
from pbrms_ros.text import one_line

DISCOVERY_S = 5.0  # DDS may take this long to find the other nodes, so until then nothing is wrong.
EVERY_S = 0.5
IGNORED_S = 3.0  # Of commands without motion. A navigator, which plans first, gets twice as long.


class Checkup:
    def __init__(
        self,
        link: Link,
        settings: RobotParameters,
        inputs: Inputs,
        outputs: Outputs,
        skills: Skills,
    ) -> None:
        self._link = link
        self._settings = settings
        self._inputs = inputs
        self._outputs = outputs
        self._skills = skills
        self.begin()

    def begin(self) -> None:
        self.cannot_drive = True
        self._response = Response()
        self._errors: list[str] = []
        self._warnings: list[str] = []
        self._logged: set[str] = set()
        self._said_ready = False
        self._began_s = time.monotonic()
        self._checked_s = -EVERY_S

    def watch(self, command: Command) -> None:
        track = self._inputs.senses.track
        if track.has_begun:
            told_to_move = command.twist != Twist() or command.goal is not None
            now = self._link.now()
            self._response.watch(now, told_to_move, track.reckoned(now))

    def refresh(self, pilot: Pilot, awaits_start: bool) -> None:
        urgent = self.cannot_drive or bool(pilot.trouble) != bool(self._errors)
        if urgent or time.monotonic() > self._checked_s + EVERY_S:
            self._check(pilot)
            self._log(awaits_start)

    def obstacles_to_start(self, pilot: Pilot) -> list[str]:
        self._check(pilot)
        return self._errors

    def condition(self) -> tuple[bytes, str] | None:
        if not (self._errors or self._warnings):
            return None
        level = ERROR if self._errors and self._discovery_is_over else WARN
        recent = self._link.node.health.complaint
        return level, "; ".join(filter(None, [*self._errors, recent, *self._warnings]))

    @property
    def _discovery_is_over(self) -> bool:
        return time.monotonic() > self._began_s + DISCOVERY_S

    def _check(self, pilot: Pilot) -> None:
        self._checked_s = time.monotonic()
        senses = list(input_faults(self._link, self._inputs, self._settings))
        if not senses and pilot.gait.trouble:
            senses = [pilot.gait.trouble]
        drivers = self._driver_faults()
        self.cannot_drive = bool(drivers)
        self._errors = senses + drivers + self._motion_faults() + self._skill_faults()
        self._warnings = self._advice() if self._discovery_is_over else []

    def _driver_faults(self) -> list[str]:
        wheels, navigator = self._outputs.wheels, self._outputs.navigator
        faults = list(command_faults(self._link, wheels.topic)) if wheels else []
        if navigator and (fault := navigator.fault):
            faults.append(fault)
        return faults

    def _motion_faults(self) -> list[str]:
        if self._response.ignored_s < IGNORED_S * (2 if self._outputs.navigator else 1):
            return []
        causes = "is the base docked, stuck, without motor power, or held by an emergency stop?"
        if self._outputs.navigator:
            causes += " If not, see Nav2's log"
        return [f"the commands move nothing, by the odometry; {causes}"]

    def _skill_faults(self) -> list[str]:
        names = [self._link.full_name(skill_service(name)) for name in self._skills.missing()]
        if not names:
            return []
        return [f"nobody offers {', '.join(names)}; with skills:=none a search only marks people"]

    def _advice(self) -> list[str]:
        settings = self._settings
        advice = []
        if not (settings.judged or self._outputs.is_watched):
            advice.append("no watchdog node runs, so nothing stops the robot if this node dies")
        is_mounted = settings.lidar_x or settings.lidar_y or settings.lidar_yaw
        frame = self._inputs.scan_frame
        if not (settings.use_tf or is_mounted or frame in ("", settings.robot_base_frame)):
            advice.append(
                f"the scan's frame {frame} is taken to be the robot's centre; "
                "set use_tf, or lidar_x, lidar_y and lidar_yaw"
            )
        return advice

    def _log(self, awaits_start: bool) -> None:
        logger = self._link.node.get_logger()
        if awaits_start and not (self._errors or self._said_ready):
            start = self._link.node.resolve_service_name("~/start")
            logger.info(f"ready; to begin: ros2 service call {start} std_srvs/srv/Trigger")
        self._said_ready = awaits_start and (self._said_ready or not self._errors)
        if not self._discovery_is_over:
            return
        for error in self._errors:
            if error not in self._logged:
                logger.error(one_line(error))
        for warning in self._warnings:
            if warning not in self._logged:
                logger.warning(one_line(warning))
        self._logged = {*self._errors, *self._warnings}
