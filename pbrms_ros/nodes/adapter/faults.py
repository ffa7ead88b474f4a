"""Asks the ROS graph why an input or a command does not arrive, and words the cure."""

import os
from collections.abc import Iterator
from copy import copy
from typing import Any

from rclpy.duration import Infinite
from rclpy.qos import QoSCompatibility, qos_check_compatible

from pbrms_ros.nodes.adapter.inputs import Inputs
from pbrms_ros.nodes.adapter.link import Link
from pbrms_ros.nodes.runtime.parameters import RobotParameters
from pbrms_ros.nodes.runtime.process import RANGE
from pbrms_ros.nodes.wire import detections
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire.topics import Topic

_TYPES = {
    wire.SCAN.name: [wire.SCAN.type_name],
    wire.ODOMETRY.name: [wire.ODOMETRY.type_name],
    wire.LOCATION.name: [wire.LOCATION.type_name],
    detections.NAME: list(detections.TYPES),
}


def input_faults(link: Link, inputs: Inputs, settings: RobotParameters) -> Iterator[str]:
    now = link.now()
    if now == 0:
        yield "use_sim_time is set, and nothing has come on /clock"
    for name in inputs.senses.stale(now):
        frames = {"odom": settings.odom_frame, "localised_pose": settings.global_frame}
        from_tf = settings.use_tf and name in frames
        label = f"TF {frames[name]} → {settings.robot_base_frame}" if from_tf else name
        cause = (
            inputs.locating.faults.get(name)
            or _skew(inputs.senses.skew_s(name, now))
            or (None if from_tf else _unpublished(link, name))
            or inputs.faults.get(name)
        )
        yield f"nothing fresh on {label}: {cause}" if cause else f"nothing fresh on {label}"


def command_faults(link: Link, topic: Topic) -> Iterator[str]:
    """Nothing is wrong if one listener, other than our watchdog, can hear the commands."""
    name = link.full_name(topic.name)
    listeners = link.node.get_subscriptions_info_by_topic(name)
    causes = [_deafness(it, topic) for it in listeners if it.node_name != "watchdog"]
    if not causes:
        yield f"no base listens to {name}{_where_we_listen(link)}"
    elif all(causes):
        yield f"{name}: {causes[0]}"


def _deafness(listener: Any, topic: Topic) -> str | None:
    ours = topic.type_name
    if listener.topic_type != ours:
        cure = "true" if listener.topic_type.endswith("Stamped") else "false"
        return (
            f"{listener.node_name} takes {listener.topic_type}, and we send {ours}; "
            f"set stamped:={cure}"
        )
    # The graph calls an unset deadline infinite, and the check would take that for a demand.
    offered = copy(topic.offered)
    offered.deadline = offered.liveliness_lease_duration = Infinite
    verdict, reason = qos_check_compatible(offered, listener.qos_profile)
    if verdict == QoSCompatibility.ERROR:
        faults = [it.partition("ERROR: ")[2] for it in reason.split(";") if "ERROR: " in it]
        return f"the QoS of {listener.node_name} does not match ours ({', '.join(faults)})"
    return None


def _skew(skew_s: float | None) -> str | None:
    if skew_s is None:
        return None
    # Rounded, so that the log does not take each new figure for a new fault.
    size = f"{float(f'{abs(skew_s):.1g}'):g} s {'ahead of' if skew_s > 0 else 'behind'}"
    return (
        f"its stamps are about {size} this node's clock; "
        "synchronise the clocks, and give every node the same use_sim_time"
    )


def _unpublished(link: Link, name: str) -> str | None:
    full_name = link.full_name(name)
    types = {it.topic_type for it in link.node.get_publishers_info_by_topic(full_name)}
    if not types:
        return f"nobody publishes {full_name}{_where_we_listen(link)}"
    if types.isdisjoint(_TYPES[name]):
        return f"{full_name} has the type {min(types)}, and should have {' or '.join(_TYPES[name])}"
    if name == detections.NAME and not any(map(detections.topic_for, types)):
        return f"{full_name} has the type {min(types)}, whose package is not installed"
    return None


def _where_we_listen(link: Link) -> str:
    domain = f"ROS_DOMAIN_ID {link.node.context.get_domain_id()}"
    if os.environ.get(RANGE) == "LOCALHOST":
        return f" in {domain} on this machine ({RANGE} is LOCALHOST)"
    return f" in {domain}"
