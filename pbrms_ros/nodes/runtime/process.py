"""Runs nodes as a process: local discovery, one fast executor, and a clean end on a signal.

Importing this imports no ROS, so `catch_signals` can come before the slow imports.
"""

import gc
import importlib
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from pbrms_ros import interfaces
from pbrms_ros.errors import InputError, needs_extra, unknown

if TYPE_CHECKING:
    from pbrms_ros.nodes.runtime.base import ManagedNode

NODES = (
    "world",
    "controller",
    "surface",
    "policy",
    "recorder",
    "trainer",
    "robot",
    "gazebo",
    "watchdog",
    "stand_in",
)
ROBOT_NODES = ("robot", "watchdog")  # These must hear a real robot, on whichever host it is.
RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# A whole graph in one process logs to its terminal, and so needs no writable home.
_NO_LOG_FILE = ("--ros-args", "--disable-external-lib-logs")
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def catch_signals(handler: Any = lambda *_: os._exit(0)) -> None:
    """By default exits at once, which is right while there is nothing to tidy."""
    for number in _SIGNALS:
        signal.signal(number, handler)
    # A dropped ssh connection must stop a robot too, unless it was started under nohup.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)
    # The executables block them, so that one sent while Python starts waits until now.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)


def discovery_range(environment: Mapping[str, str], for_robot: bool = False) -> str:
    """A real robot follows ROS's own setting. A simulator stays on this machine unless the user
    chose otherwise, and the SUBNET that ROS's setup.bash sets is no choice."""
    if chosen := environment.get("PBRMS_DISCOVERY_RANGE"):
        return chosen
    inherited = environment.get(RANGE)
    # The launch files know which it is, and tell every node.
    if environment.get("PBRMS_REAL_ROBOT", str(int(for_robot))) == "1":
        return inherited or "SUBNET"
    if inherited == "SUBNET" and "ROS_DISTRO" in environment:
        inherited = None
    return inherited or "LOCALHOST"


def node_class(name: str) -> Callable[..., "ManagedNode[Any]"]:
    """The class NameNode, of the module pbrms_ros.nodes.name."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # Idle threads would spin on the others' cores.
    if name not in NODES:
        raise InputError(unknown("node", name, NODES))
    interfaces.require()
    with needs_extra("ros"):
        module = importlib.import_module(f"pbrms_ros.nodes.{name}")
    return getattr(module, name.title().replace("_", "") + "Node")


@contextmanager
def ros(arguments: Sequence[str] = _NO_LOG_FILE, for_robot: bool = False) -> Iterator[None]:
    with needs_extra("ros"):
        import rclpy
        from rclpy.signals import SignalHandlerOptions

    os.environ[RANGE] = discovery_range(os.environ, for_robot)
    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {str(error).split(', at ')[0]}") from None
    try:
        yield
    finally:
        rclpy.shutdown()


def spin(nodes: Sequence["ManagedNode[Any]"]) -> None:
    """Runs until a node has finished or a signal comes."""
    from rclpy.experimental import EventsExecutor
    from rclpy.task import Future

    signals: list[int] = []
    executor, woken = EventsExecutor(), Future()

    def run_until(condition: Callable[[], Any]) -> None:
        nonlocal woken
        while not condition():
            woken = Future()
            executor.spin_until_future_complete(woken, timeout_sec=1.0)

    # The executor heeds its time limit only when idle, which a graph in one process never is.
    nodes[0].every(0.05, lambda: None if woken.done() else woken.set_result(None))
    try:
        for node in nodes:
            node.start()
            executor.add_node(node)
        gc.freeze()  # Or collections sweep all of torch and Numba, which takes a second at exit.
        catch_signals(lambda number, _: signals.append(number))
        run_until(lambda: signals or any(node.finished for node in nodes))
        end = time.monotonic() + max(node.LINGER for node in nodes)
        run_until(lambda: time.monotonic() >= end)
    finally:
        catch_signals(signal.SIG_IGN)
        # These run last to first. One node's failure to stop must not cost another's report.
        with ExitStack() as ending:
            for node in nodes:
                ending.callback(node.destroy_node)
            ending.callback(executor.shutdown)
            for node in reversed(nodes):
                ending.callback(node.stop)
