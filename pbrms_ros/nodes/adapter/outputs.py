"""Sends each command to whoever is to drive, and tells the watchdog when that is us."""

from collections.abc import Callable

from std_msgs.msg import Bool

from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.adapter.navigators import ActionNavigator, Navigator, TopicNavigator
from pbrms_ros.nodes.adapter.wheels import Wheels
from pbrms_ros.nodes.runtime.parameters import RobotParameters
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.robot.pilot import Command
from pbrms_ros.specs.vocabulary import Vocabulary


class Outputs:
    def __init__(
        self,
        link: Link,
        settings: RobotParameters,
        vocabulary: Vocabulary,
        on_navigation_end: Callable[[bool | None], None],
    ) -> None:
        self._driving = link.publisher(wire.DRIVING)
        self.wheels: Wheels | None = None
        if settings.drive == "cmd_vel" or vocabulary.drives:
            self.wheels = Wheels(link, settings.stamped, settings.robot_base_frame)
        self.navigator: Navigator | None = None
        if settings.drive == "nav2":
            self.navigator = ActionNavigator(link, on_navigation_end)
        elif settings.drive == "goal_pose":
            self.navigator = TopicNavigator(link)

    @property
    def navigating(self) -> bool:
        return self.navigator is not None and self.navigator.busy

    @property
    def is_watched(self) -> bool:
        return self._driving.get_subscription_count() > 0

    def send(self, command: Command, robot: Pose, frame: str, in_charge: bool) -> None:
        """Unless it is `in_charge`, the adapter only ends a motion of its own."""
        wheels = self.wheels
        # This goes first, or a death in between would leave a command that nobody ends.
        driving = wheels is not None and (wheels.in_motion or command.twist != Twist())
        self._driving.publish(Bool(data=driving))
        if wheels and in_charge:
            wheels.drive(command.twist)
        elif wheels:
            wheels.release()
        if self.navigator:
            self.navigator.follow(command.goal, robot, frame)

    def stop_for_good(self) -> None:
        if self.wheels:
            self.wheels.stop_for_good()
        if self.navigator:
            self.navigator.flush()
        self._driving.publish(Bool(data=False))
