"""The `stand_in` node: puts people on the map, and plays the person detector and `talk`.

With it, pbrms runs in any simulator that has a robot, a lidar and a map. The simulator knows
nothing of these people, so they are not solid, and its lidar does not see them.
"""

from typing import Any

from geometry_msgs.msg import PoseArray, Vector3
from pbrms.action import Skill
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from pbrms_ros.errors import InputError
from pbrms_ros.geometry import Pose
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.locating import locate
from pbrms_ros.nodes.runtime.base import ManagedNode
from pbrms_ros.nodes.runtime.health import OK, WARN
from pbrms_ros.nodes.runtime.parameters import StandInParameters
from pbrms_ros.nodes.wire import detections, topics
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.robot.pose import PoseTrack
from pbrms_ros.worlds.building.extras import Extras, read_places
from pbrms_ros.worlds.building.layout import FloorMap
from pbrms_ros.worlds.building.settings import PERIOD_S, BuildingSettings

DETECTIONS = topics.Topic(PoseArray, detections.NAME, topics.RELIABLE)
PEOPLE = topics.Topic(Marker, "~/people", topics.LATCHED)
TALK_S = 2.0
FREE_BELOW = 25  # As a map server's usual free_thresh has it.
WAITING = ColorRGBA(r=1.0, g=0.5, b=0.0, a=0.6)
MET = ColorRGBA(r=0.1, g=0.7, b=0.2, a=0.6)
SHARED_SETTINGS = {"robot_radius", "detector_range", "detector_fov", "missed_detections", "people"}


class StandInNode(ManagedNode[StandInParameters]):
    def __init__(self, **options: Any) -> None:
        super().__init__("stand_in", StandInParameters, **options)
        self._detections = self.create_publisher(*DETECTIONS)
        self._markers = self.create_publisher(*PEOPLE)
        self.create_timer(PERIOD_S, self._look)

    def configure(self) -> None:
        settings = self.settings
        building = BuildingSettings(walkers=0, **settings.model_dump(include=SHARED_SETTINGS))
        places = read_places(settings.people_at) if settings.people_at else None
        self.extras = Extras(building, settings.seed, places)
        self._track = PoseTrack(0, 0)
        self._link = link = Link(self)
        self._locating = locate(link, settings, self._track.add, self._track.correct)
        self._new_map: FloorMap | None = None
        self._refusal = ""  # Why the last map could not be used.
        self._talk: Any = None  # The goal that is under way,
        self._talk_began_s = 0.0  # and when it came.
        link.listen(wire.MAP, self._on_map, topics.LATCHED)
        self._server = ActionServer(
            self,
            Skill,
            wire.skill_service("talk"),
            execute_callback=self._end_talk,
            goal_callback=lambda _: GoalResponse.ACCEPT if self.active else GoalResponse.REJECT,
            handle_accepted_callback=self._begin_talk,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def cleanup(self) -> None:
        self._server.destroy()
        self._link.close()

    def condition(self) -> tuple[bytes, str]:
        if not self._is_located:
            return WARN, next(iter(self._locating.faults.values()), "waiting for the robot's pose")
        if not self.extras.on_stage:
            return WARN, self._refusal or f"waiting for {self._link.full_name(wire.MAP.name)}"
        return OK, self.extras.score()

    @property
    def _is_located(self) -> bool:
        return self._track.has_begun and (self._track.localised or not self.settings.has_localiser)

    def _on_map(self, message: Any) -> None:
        given = wire.from_map(message)
        free = (given.values >= 0) & (given.values < FREE_BELOW)
        origin = given.origin.at.real, given.origin.at.imag, given.origin.yaw
        self._new_map = FloorMap(free, given.resolution, origin, is_map_frame=True)

    def _look(self) -> None:
        if not self.active:
            return
        self._locating.poll()
        if not self._is_located:
            return
        now = self._link.now()
        robot = self._track.at(now)
        if self._new_map:
            self._take_map(self._new_map, robot)
        if self.extras.on_stage:
            seen = self.extras.look(robot, self._track.twist.speed)
            header = wire.to_header(now, self.settings.robot_base_frame)
            self._detections.publish(detections.to_pose_array(header, seen))
        if self._talk:
            self._go_on_talking(now)

    def _take_map(self, floor_map: FloorMap, robot: Pose) -> None:
        is_first = not self.extras.on_stage
        try:
            self.extras.take_map(floor_map, robot)
        except (
            InputError
        ) as error:  # The robot may have a wrong first pose, so this is tried again.
            self._refusal = str(error)
            return
        self._new_map = None
        if is_first:
            self.get_logger().info(f"placed {len(self.extras.places)} people")
            self._show_people()

    def _begin_talk(self, goal: Any) -> None:
        if self._talk:
            self._talk.execute()
        self._talk = goal
        self._talk_began_s = self._link.now()

    def _go_on_talking(self, now: float) -> None:
        progress = (now - self._talk_began_s) / TALK_S
        if self._talk.is_cancel_requested or not 0 <= progress < 1:
            self._talk.execute()
            self._talk = None
        else:
            self._talk.publish_feedback(Skill.Feedback(progress=progress, note="talking"))

    def _end_talk(self, goal: Any) -> Any:
        if goal.is_cancel_requested:
            goal.canceled()
            return Skill.Result()
        if not self.extras.talk():
            goal.abort()
            return Skill.Result(cause=Skill.Result.NOBODY_THERE)
        goal.succeed()
        self.get_logger().info(self.extras.score())
        self._show_people()
        return Skill.Result()

    def _show_people(self) -> None:
        places = self.extras.places
        marker = Marker(
            header=wire.to_header(0, self._locating.pose_frame),
            type=Marker.SPHERE_LIST,
            scale=Vector3(x=0.4, y=0.4, z=0.4),
            color=WAITING,
            points=[wire.to_pose(Pose(at)).position for at in places],
            colors=[MET if at in self.extras.met else WAITING for at in places],
        )
        self._markers.publish(marker)
