"""What every node has: a life cycle, checked parameters, guarded inputs and diagnostics."""

import sys
import time
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.claims import SOLE_ROLES
from pbrms_ros.nodes.runtime.declaring import check_sections, declare
from pbrms_ros.nodes.runtime.health import ERROR, OK, WARN, Health, status
from pbrms_ros.nodes.runtime.parameters import NodeParameters
from pbrms_ros.nodes.runtime.seat import Seat
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.checks import Malformed
from pbrms_ros.nodes.wire.fields import MAP_FRAME, header
from pbrms_ros.specs.documents import override
from pbrms_ros.text import one_line

TICK = 0.1  # Seconds.

Settings = TypeVar("Settings", bound=NodeParameters)


class Refused(Exception):
    """A service cannot do what was asked just now."""


class ManagedNode(LifecycleNode, Generic[Settings]):
    """Subclasses make their topics in `__init__`, and override the hooks that they need."""

    LIVE: ClassVar[set[str]] = set()  # Parameters that may change once it is configured.
    LOGS_ITS_FAULTS: ClassVar[bool] = False  # Or else `condition` is logged when it turns bad.
    LINGER: ClassVar[float] = 0.0  # Seconds for which it goes on once told to end.

    def __init__(self, name: str, model: type[Settings], **options: Any) -> None:
        super().__init__(name, **options)
        self.settings: Settings = declare(self, model)
        executable = type(self).__module__.rpartition(".")[2]
        check_sections(self, {name, executable}, [*sys.argv, *(options.get("cli_args") or ())])
        self.add_on_set_parameters_callback(self._check_parameters)
        self.add_post_set_parameters_callback(self._adopt_parameters)
        self.health = Health()
        self.frame_id = MAP_FRAME  # Of the places in what it publishes.
        self.configured = self.active = False
        self.finished = False  # Set it to end the process.
        self._failure: Exception | None = None
        self._level: bytes | None = None
        # Watchdogs must run when simulated time stands still.
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(*topics.DIAGNOSTICS)
        self._seat = Seat(self, name, self.complain) if name in SOLE_ROLES else None
        if self._seat:
            self.listen(self._seat.topic, self._seat.on_presence)
        self.every(TICK, self._tick)
        service = self._service_change_state
        service.callback = _refusing_bad_transitions(service.callback)

    def configure(self) -> None:
        """Loads what the parameters name. May raise InputError."""

    def activate(self) -> None:
        """Called on becoming active."""

    def deactivate(self) -> None:
        """Called on ceasing to be active, at shutdown too."""

    def cleanup(self) -> None:
        """Undoes `configure`, at shutdown too."""

    def tick(self) -> None:
        """Called ten times a second while active."""

    def retuned(self, names: set[str]) -> None:
        """Called when LIVE parameters were set. `settings` has the new values."""

    def condition(self) -> tuple[bytes, str]:
        """The level and message for /diagnostics while active."""
        return OK, "running"

    def stamp(self) -> int:
        """The node's time in nanoseconds, without the cost of a Time object."""
        return int(self.get_clock().handle.get_now().nanoseconds)

    def header(self) -> Header:
        return header(self.stamp(), self.frame_id)

    def every(self, seconds: float, callback: Callable[[], None]) -> Timer:
        return self.create_timer(seconds, callback, clock=self._steady)

    def listen(
        self,
        topic: topics.Topic,
        take: Callable[[Any], None],
        qos: QoSProfile = topics.PROMPT,
        *,
        always: bool = False,
    ) -> Subscription:
        """`take` runs only while active, unless `always`. A Malformed from it is counted."""

        def guarded(message: Any) -> None:
            if self.active or always:
                try:
                    take(message)
                except Malformed as error:
                    self.health.dropped["malformed"] += 1
                    self.complain(f"dropped a malformed {topic.name}: {error}")

        return self.create_subscription(topic.type, topic.name, guarded, qos)

    def serve(self, name: str, act: Callable[[], str]) -> None:
        """Offers the Trigger service ~/name. `act` returns a message, or raises Refused."""

        def answer(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            try:
                if not self.active:
                    raise Refused("the node is not active")
                response.success, response.message = True, act()
            except Refused as error:
                response.message = str(error)
            return response

        self.create_service(Trigger, f"~/{name}", answer)

    def complain(self, trouble: str) -> None:
        """Logs a trouble, and shows it on /diagnostics for a while."""
        if trouble != self.health.complaint:
            self.get_logger().warning(one_line(trouble))
        self.health.complain(trouble)

    def start(self) -> None:
        if self.settings.autostart:
            for transition in (self.trigger_configure, self.trigger_activate):
                transition()
                if self._failure:
                    raise self._failure

    def stop(self) -> None:
        if self.active:
            self.active = False
            self._stand_down()
        if self.configured:
            self.configured = False
            self.cleanup()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        result = self._attempt(self.configure)
        self.configured = not self._failure
        return result

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = True
        result = self._attempt(self._stand_up)
        self.active = not self._failure
        if self._seat and not self.active:
            self._seat.leave()
        return result

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = False
        return self._attempt(self._stand_down, TransitionCallbackReturn.ERROR)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.stop, TransitionCallbackReturn.ERROR)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.stop)

    def on_error(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Success here means unconfigured."""
        self.stop()
        return TransitionCallbackReturn.SUCCESS

    def _stand_up(self) -> None:
        if self._seat:
            self._seat.take()
        self.activate()

    def _stand_down(self) -> None:
        if self._seat:
            self._seat.leave()
        self.deactivate()

    def _attempt(
        self,
        hook: Callable[[], None],
        failed: TransitionCallbackReturn = TransitionCallbackReturn.FAILURE,
    ) -> TransitionCallbackReturn:
        """rclpy would swallow the hook's exception without a word.

        FAILURE says that the node is as it was, which is untrue of one that has half stopped.
        """
        self._failure = None
        try:
            hook()
        except Exception as error:
            self._failure = error
            if self.executor:  # Before that, `start` raises it.
                self.get_logger().error(str(error))
            return failed
        return TransitionCallbackReturn.SUCCESS

    def _with(self, parameters: list[Parameter]) -> Settings:
        model = type(self.settings)
        changes = {each.name: each.value for each in parameters if each.name in model.model_fields}
        return override(model(), **dict(self.settings) | changes)

    def _check_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            wanted = self._with(parameters)
        except InputError as error:
            return SetParametersResult(reason=str(error))
        for name, value in wanted:
            if self.configured and name not in self.LIVE and value != getattr(self.settings, name):
                return SetParametersResult(reason=f"{name}: can change only while unconfigured")
        return SetParametersResult(successful=True)

    def _adopt_parameters(self, parameters: list[Parameter]) -> None:
        self.settings = self._with(parameters)
        if self.configured and (names := {each.name for each in parameters} & self.LIVE):
            self.retuned(names)

    def _tick(self) -> None:
        if self.active:
            if self._seat:
                self._seat.announce()
            self.tick()
            level, message = self.condition()
            if level == OK and self.health.complaint:
                level, message = WARN, self.health.complaint
        elif self._failure:
            level, message = ERROR, str(self._failure)
        else:
            level, message = WARN, "inactive" if self.configured else "unconfigured"
        if level != self._level or time.monotonic() > self.health.since + 1 - TICK / 2:
            if level == ERROR != self._level and self.active and not self.LOGS_ITS_FAULTS:
                self.get_logger().error(message)
            self._level = level
            mine = status(self.get_fully_qualified_name(), level, message, self.health.figures())
            mine.hardware_id = self.get_namespace()
            self._diagnostics.publish(DiagnosticArray(header=self.header(), status=[mine]))


def _refusing_bad_transitions(change: Callable[..., Any]) -> Callable[..., Any]:
    """In rclpy, asking for a transition that the state does not have kills the node."""

    def answer(request: ChangeState.Request, response: ChangeState.Response) -> Any:
        try:
            return change(request, response)
        except rclpy_implementation.RCLError:
            return response

    return answer
