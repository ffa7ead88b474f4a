"""Starts world, controller, surface and policy as four processes, and Gazebo if asked."""

import sys
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

sys.path.append(str(Path(__file__).resolve().parent))
from pbrms_launching import (
    CONFIG,
    TRUTH_VALUES,
    ask_pbrms,
    end_on_bad_input,
    flag,
    is_set,
    overriding_file,
    remappings,
    topic_arguments,
)

WATCHING = {"step_rate": 10.0, "keep_alive": True}  # The defaults with rviz.


def on_world_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
    if context.is_shutdown:
        return None
    if event.returncode:
        raise RuntimeError(f"{event.process_name} failed; its message is above")
    return Shutdown(reason="the last episode has ended")


def fixed_frame(values: dict[str, Any]) -> str:
    """That of the pictures, which for a robot with no localiser is the odometry's."""
    is_robot = values.get("world") in ("robot", "gazebo")
    if is_robot and not (values.get("use_tf") or values.get("localiser_timeout")):
        return values.get("odom_frame", "odom")
    return values.get("global_frame", "map")


def rviz_file(values: dict[str, Any]) -> Path:
    mission = Path(values.get("mission") or "").stem
    is_search = mission == "search" or values.get("world") == "building"
    return CONFIG / ("search.rviz" if is_search else "bringup.rviz")


def start(context: LaunchContext, names: list[str]) -> list[Action]:
    given = context.launch_configurations
    use_rviz = is_set(context, "use_rviz")
    record = is_set(context, "record")
    settings = [f"{name}:={given[name]}" for name in names if given[name]]
    file = str(Path(given["params_file"]).expanduser())
    values = ask_pbrms("--file", file, "--namespace", given["namespace"], *settings)
    world = values.get("world")
    if use_rviz:  # A robot sets its own pace.
        values = WATCHING | ({"step_rate": 0.0} if world == "robot" else {}) | values
    if record:
        values["wait_for"] = values.get("wait_for", "") + ",recorder"
    clock = {}
    if given["use_sim_time"] or world == "gazebo":
        clock["use_sim_time"] = is_set(context, "use_sim_time") or world == "gazebo"
    overrides = overriding_file(values | clock)
    is_real = world == "robot" and not clock.get("use_sim_time")

    def node(name: str, **options: Any) -> Node:
        return Node(
            package="pbrms",
            executable=name,
            namespace=given["namespace"],
            parameters=[file, overrides],
            ros_arguments=["--log-level", given["log_level"]],
            remappings=remappings(context, values.get("drive")),
            additional_env={"PBRMS_REAL_ROBOT": str(int(is_real))},
            output="screen",
            **options,
        )

    # The robot adapter names itself "world", and takes that node's place.
    nodes = [node("robot" if world in ("robot", "gazebo") else "world", on_exit=on_world_exit)]
    if world == "gazebo":
        nodes.append(node("gazebo", on_exit=on_world_exit))
    if world == "robot":
        nodes.append(node("watchdog", respawn=True, respawn_delay=0.2, on_exit=end_on_bad_input))
    for stage in ("controller", "surface", "policy"):
        nodes.append(node(stage, respawn=True, respawn_delay=0.2, on_exit=end_on_bad_input))
    if record:
        nodes.append(node("recorder", on_exit=end_on_bad_input))
    if use_rviz:
        nodes.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=given["namespace"],
                arguments=["-d", str(rviz_file(values)), "-f", fixed_frame(values)],
                parameters=[file, overriding_file(clock)],
                remappings=[("/tf", "tf"), ("/tf_static", "tf_static"), *remappings(context, None)],
            )
        )
    return nodes


def generate_launch_description() -> LaunchDescription:
    texts = {
        "namespace": ("", "The namespace of the nodes and their topics."),
        "params_file": (str(CONFIG / "bringup.yaml"), "The nodes' parameter file."),
        "log_level": ("info", "debug, info, warn, error or fatal."),
    }
    parameters = ask_pbrms()
    texts |= {name: ("", description) for name, description in parameters.items()}
    return LaunchDescription(
        [
            flag("use_rviz", "Open rviz2, take 10 steps a second, and stay up at the end."),
            flag("record", "Write an MCAP bag, for `pbrms replay`."),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="",
                description="Stamp messages by /clock. As params_file says, if left out.",
                choices=["", *TRUTH_VALUES],
            ),
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, (default, description) in texts.items()
            ),
            *topic_arguments(),
            OpaqueFunction(function=start, args=[list(parameters)]),
        ]
    )
