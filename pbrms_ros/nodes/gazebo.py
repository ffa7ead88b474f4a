"""The `gazebo` node: a robot in Gazebo, bridged to ROS, with its skills and a judge.

Simulated time runs as fast as the adapter, the agent and any localiser answer. It waits for them
for one period of real time at most, so they never get more time to think than on a real robot.
"""

import math
import time
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from typing import Any

from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from pbrms_ros.errors import InputError
from pbrms_ros.gazebo.release import why_unusable
from pbrms_ros.gazebo.settings import LIDAR_FRAME, ODOM_FRAME, PERIOD
from pbrms_ros.geometry import Twist
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.runtime.parameters import GazeboParameters
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Action, Start, Verdict, from_values, to_values
from pbrms_ros.nodes.wire.gazebo_detections import writer_for
from pbrms_ros.nodes.wire.turns import Turn

try:
    from pbrms_ros.gazebo.episode import GazeboEpisode, Sensed
    from pbrms_ros.gazebo.missions import Mission
    from pbrms_ros.gazebo.simulation import Interrupted, Simulation
except ImportError as error:
    raise InputError(why_unusable(error)) from None

HAS_TF = find_spec("tf2_msgs") is not None
if HAS_TF:
    from pbrms_ros.nodes.wire import gazebo_frames as frames

CLOCK = topics.Topic(Clock, "/clock", topics.RELIABLE)
PACE = 0.02  # Real seconds between looks at whether a step is due.
IDLE = 3.0  # Simulated seconds of standing still, after which time slows to real time.


class GazeboNode(ManagedNode[GazeboParameters]):
    def __init__(self, **options: Any) -> None:
        super().__init__("gazebo", GazeboParameters, **options)
        outputs = CLOCK, wire.ODOMETRY, wire.SCAN, topics.VERDICT
        self._out = {topic.name: self.create_publisher(*topic) for topic in outputs}
        self.listen(topics.START, self._on_start, topics.LATCHED, always=True)
        self.listen(wire.velocity_topic(stamped=True), self._on_command)
        self.listen(topics.OUTCOME, self._on_outcome, topics.RELIABLE)
        self.listen(topics.ACTION, self._on_action)
        if HAS_TF:
            self._transforms = self.create_publisher(*frames.TF)
            self._mounts = self.create_publisher(*frames.TF_STATIC)
            self.listen(frames.TF, self._on_transforms)
        # The stamp of a localiser's newest transform: now, and when the last scan was sent.
        self._corrected: float | None = None
        self._corrected_before = -math.inf
        self.every(PACE, self._proceed)
        self._wanted: tuple[Turn, Start] | None = None

    def configure(self) -> None:
        settings = self.settings
        settings.check()
        if (settings.odom_frame, settings.robot_base_frame) != (ODOM_FRAME, wire.BASE_FRAME):
            raise InputError(
                f"odom_frame, robot_base_frame: Gazebo's are {ODOM_FRAME} and {wire.BASE_FRAME}"
            )
        if not settings.own_bridge and settings.episodes != 1:
            raise InputError("episodes: ros_gz_bridge's clock would start again with each level")
        self.mission = Mission(settings.mission, settings.world_options(), settings)
        for note in self.mission.notes:
            self.get_logger().info(note)
        if HAS_TF:
            self._mounts.publish(frames.to_mounts(settings.lidar_mount))
        self._to_detections = writer_for(not self.mission.level, settings.use_tf)
        kind = type(self._to_detections(0.0, []))
        self._detections = self.create_publisher(kind, wire.DETECTIONS.name, topics.RELIABLE)
        self.simulation = Simulation()
        self.episode: GazeboEpisode | None = None
        self._turn: Turn | None = None
        self._command: Twist | None = None
        self._asked = self._answered = Turn(0, 0)
        self._skills = [
            self.create_service(Trigger, wire.skill_service(name), partial(self._on_skill, name))
            for name, action in self.mission.vocabulary.actions.items()
            if not (action.motion or action.ends)
        ]

    def cleanup(self) -> None:
        for service in self._skills:
            self.destroy_service(service)
        self.destroy_publisher(self._detections)
        self.simulation.close()

    def _on_start(self, message: Any) -> None:
        self._wanted = from_values(message, Start)
        self._proceed()

    def _on_command(self, message: Any) -> None:
        if self.episode and wire.seconds(message.header.stamp) > self.simulation.now - PERIOD / 2:
            self._command = wire.from_twist(message.twist)
            self._proceed()

    def _on_outcome(self, message: Any) -> None:
        turn, outcome = from_values(message, Outcome)
        if self.episode and self._turn and turn.episode == self._turn.episode:
            self._asked = turn
            if turn.step == 1:  # By now the agent's nodes are all up.
                self.episode.start_timing()
            if outcome.ended:
                self.get_logger().info(f"seed {self.episode.seed}: {self.episode.summary()}")
                try:
                    self.episode.save_picture()
                except InputError as error:  # The episode's result is still worth having.
                    self.complain(str(error))

    def _on_action(self, message: Any) -> None:
        if self.episode:
            self._answered = max(self._answered, from_values(message, Action)[0])
            self._proceed()

    def _on_transforms(self, message: Any) -> None:
        if (stamp := frames.correction_stamp(message)) is not None:
            self._corrected = stamp
            self._proceed()

    def _on_skill(self, name: str, _: Any, response: Trigger.Response) -> Trigger.Response:
        if self.active and self.episode:
            response.success, self._busy_at = self.episode.act(name), self.simulation.now
            self._judge()
        return response

    def _proceed(self) -> None:
        if not self.active or not self._wanted or self.finished:
            return
        turn, start = self._wanted
        try:
            if turn != self._turn:
                self._load(turn, start.seed)
            if self._wait() <= 0:
                self._step()
        except Interrupted:
            self.finished = True

    def _load(self, turn: Turn, seed: int) -> None:
        self.episode = self.mission.begin(self.simulation, seed)
        self._turn = turn
        self._command, self._asked = None, self._answered
        self._judged: Outcome | None = None
        self._busy_at, self._stepped = self.simulation.now, 0.0
        self._judge()

    def _wait(self) -> float:
        """The real seconds until the next step is due."""
        factor, idle = self.settings.real_time_factor, self.simulation.now > self._busy_at + IDLE
        localised = self._corrected != self._corrected_before
        ready = self._command and self._answered >= self._asked and localised
        pause = 0 if ready and not (idle and self._command == Twist()) else PERIOD
        return self._stepped + max(pause, PERIOD / factor if factor else 0) - time.monotonic()

    def _step(self) -> None:
        """Without a fresh command the base brakes, as a real one does."""
        assert self.episode
        twist, self._command = self._command or Twist(), None
        sensed = self.episode.step(twist)
        self._stepped = time.monotonic()
        if twist != Twist():
            self._busy_at = self.simulation.now
        self._judge()
        if self._corrected is not None:
            self._corrected_before = self._corrected
        self._publish(sensed)

    def _publish(self, sensed: Sensed) -> None:
        now = self.simulation.now
        if self.settings.own_bridge:
            self._out[CLOCK.name].publish(Clock(clock=wire.to_header(now).stamp))
            self._out[wire.ODOMETRY.name].publish(wire.to_odometry(sensed.odometry, ODOM_FRAME))
            if HAS_TF:
                self._transforms.publish(frames.to_odometry_transform(sensed.odometry))
        self._detections.publish(self._to_detections(now, sensed.detections))
        if self.settings.own_bridge:  # The scan goes last, since the adapter answers it at once.
            scan = wire.to_scan(sensed.scan)
            scan.header.frame_id = LIDAR_FRAME
            self._out[wire.SCAN.name].publish(scan)

    def _judge(self) -> None:
        if self._turn and self.episode and self.episode.outcome != self._judged:
            self._judged, stamp = self.episode.outcome, round(self.simulation.now * 1e9)
            verdict = Verdict(**asdict(self._judged), step_limit=self.episode.step_limit)
            self._out[topics.VERDICT.name].publish(to_values(self._turn, verdict, stamp))
