"""The gait in which the policy chooses velocities, and the belief gets the senses as they are."""

import cmath
import math
from dataclasses import replace

import numpy as np

from pbrms_ros.belief.metric.ground import point_of
from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Points, Pose, Twist
from pbrms_ros.messages import Context, Observation
from pbrms_ros.readings import MAX_RADIUS_M, PERIOD_S, Lidar, Look, Reading, no_points
from pbrms_ros.robot.gait import Aim
from pbrms_ros.robot.scan import Scan, Sweep
from pbrms_ros.robot.senses import Senses
from pbrms_ros.robot.settings import RobotSettings
from pbrms_ros.robot.silence import Silence
from pbrms_ros.specs.vocabulary import Action

EARLIEST_S = 0.7 * PERIOD_S  # A scan that comes this long after the last reading makes the next.
MAP_EVERY_S = 20.0  # SLAM sends its whole map every few seconds, with little in it that is new.


class Driving:
    at_exit = False
    observes_during_skills = True

    def __init__(self, settings: RobotSettings, senses: Senses) -> None:
        self._settings, self._senses, self._body = settings, senses, settings.body
        try:
            self._body.check()
        except ValueError as error:
            raise InputError(str(error)) from None
        if abs(complex(settings.lidar_x, settings.lidar_y)) > MAX_RADIUS_M:
            raise InputError(
                f"lidar_x, lidar_y: it must be within {MAX_RADIUS_M:g} m of the centre"
            )
        self._silence = Silence(settings.robot_radius)
        self._wanted = Twist()
        self._scan: Scan | None = None
        self._lidar: Lidar | None = None
        self._robot = self._scanned_from = Pose()
        self._observed_s = -math.inf  # The stamp of the last reading's scan.
        self._began_s: float | None = None
        self._skill_result: bool | None = None
        self._given_map: object = None
        self._map_given_s = -math.inf
        self._observed_from = Pose()

    @property
    def trouble(self) -> str:
        return "the lidar is blind ahead" if self._silence.covered else ""

    @property
    def ready(self) -> bool:
        # A stamp from before the last one means that the clock was set back.
        return bool(self._scan and not 0 <= self._scan.stamp - self._observed_s < EARLIEST_S)

    def sense(self, now: float, robot: Pose, sweep: Sweep) -> None:
        track = self._senses.track
        self._robot = track.reckoned(now)
        if sweep.scan is not self._scan:
            self._scan = sweep.scan
            self._scanned_from = track.reckoned(sweep.scan.stamp)
            self._lidar = self._silence.read(sweep, track.at(sweep.scan.stamp), self._scanned_from)

    def observe(self, now: float) -> Observation:
        assert self._scan and self._lidar
        senses, stamp = self._senses, self._scan.stamp
        self._observed_s = stamp
        self._observed_from = senses.track.at(stamp)
        if self._began_s is None:
            self._began_s = now
        # Beyond the lidar's range no line of sight is known, so nothing there counts as searched.
        if self._scan.range_max < self._body.detector_range:
            self._body = replace(self._body, detector_range=self._scan.range_max)
        budget_s = (self._settings.time_budget or math.inf) - (now - self._began_s)
        reading = Reading(
            time=now,
            body=self._body,
            odometry=self._scanned_from,
            twist=senses.track.twist,
            located=self._observed_from if senses.track.localised else None,
            lidar=self._lidar,
            look=self._newest_look(),
            skill_result=self._skill_result,
            seconds_left=min(budget_s, senses.battery.seconds_left(now)),
        )
        if senses.given_map is not self._given_map and abs(now - self._map_given_s) > MAP_EVERY_S:
            self._map_given_s = now
            self._given_map = senses.given_map
            reading = replace(reading, given_map=senses.given_map)
        self._skill_result = None
        return Observation.of_robot(reading)

    def aim(self, context: Context) -> Aim:
        """The belief's frame is its own, so places are carried over as the robot saw them."""
        steering = context.steering
        if steering is None:
            raise InputError("the controller's mission does not drive")
        belief_frame = self._observed_from.then(steering.pose.inverse())
        target = belief_frame.then(Pose(point_of(context.target))).at
        subject = target
        if steering.subject is not None:
            subject = belief_frame.then(Pose(steering.subject)).at
        onward = cmath.phase(target - self._observed_from.at)
        return Aim(context.state, Pose(target, onward), subject, steering.subject is not None)

    def move(self, now: float, action: Action) -> None:
        settings = self._settings
        self._wanted = Twist(
            action.speed * settings.max_speed, action.turn * settings.max_turn_rate
        )

    def settle(self, now: float) -> bool:
        self._wanted = Twist()
        return True

    def skill_ended(self, now: float, succeeded: bool | None) -> bool:
        self._skill_result = succeeded
        return bool(succeeded)

    def steer(self, now: float) -> tuple[Twist, Points]:
        if not self._lidar:
            return Twist(), no_points()
        points = np.concatenate([self._lidar.hits, self._lidar.shadows])
        return self._wanted, self._robot.inverse().then(self._scanned_from).outward(points)

    def interrupt(self) -> None:
        pass

    def _newest_look(self) -> Look | None:
        """Looks between two readings are left out. They are too alike to count as independent."""
        waiting = self._senses.detections
        if not waiting:
            return None
        stamp, detections = waiting[-1]
        waiting.clear()
        return Look(
            self._scanned_from.inverse().then(self._senses.track.reckoned(stamp)),
            np.array([it.at for it in detections], np.complex128),
            np.array([it.tile for it in detections], np.int32),
        )
