"""Starts world, controller, surface and policy as four processes, and Gazebo if asked.

`ros2` may run on another interpreter than pbrms does, so this file asks the `pbrms` command about
parameters instead of importing the package.
"""

import atexit
import json
import os
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("pbrms")) / "config"
BAD_INPUT = 2  # The exit status of a node that was given something wrong.
WATCHING = {"step_rate": 10.0, "keep_alive": True}  # The defaults with rviz.


def ask_pbrms(*arguments: str) -> dict[str, Any]:
    path = os.pathsep.join([f"{get_package_prefix('pbrms')}/bin", *os.get_exec_path()])
    command = ["pbrms", "parameters", "--json", *arguments]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode > 0 and done.returncode != 130:
        raise RuntimeError(done.stderr.strip())
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else {}


def overriding_file(values: dict[str, Any]) -> str:
    """rcl would merge another `/**` into the user's, where a later section could outdo it.
    This key means the same, and so comes last."""
    with NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml", delete=False) as file:
        json.dump({"/**/**": {"ros__parameters": values}}, file, ensure_ascii=False)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def on_stage_exit(event: ProcessExited, context: LaunchContext) -> None:
    if event.returncode == BAD_INPUT and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} refused its input; its message is above")


def on_world_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
    if context.is_shutdown:
        return None
    if event.returncode:
        raise RuntimeError(f"{event.process_name} failed; its message is above")
    return Shutdown(reason="the last episode has ended")


def start(context: LaunchContext, names: list[str]) -> list[Action]:
    given = context.launch_configurations
    use_rviz, record = given["use_rviz"].lower() == "true", given["record"].lower() == "true"
    settings = [f"{name}:={given[name]}" for name in names if given[name]]
    file = str(Path(given["params_file"]).expanduser())
    values = ask_pbrms("--file", file, "--namespace", given["namespace"], *settings)
    if use_rviz:
        values = WATCHING | values
    if record:
        values["wait_for"] = values.get("wait_for", "") + ",recorder"
    world = values.get("world")
    clock = {}
    if given["use_sim_time"] or world == "gazebo":
        clock["use_sim_time"] = given["use_sim_time"].lower() == "true" or world == "gazebo"
    overrides = overriding_file(values | clock)

    def node(name: str, **options: Any) -> Node:
        return Node(
            package="pbrms",
            executable=name,
            namespace=given["namespace"],
            parameters=[file, overrides],
            ros_arguments=["--log-level", given["log_level"]],
            output="screen",
            **options,
        )

    # The robot adapter names itself "world", and takes that node's place.
    nodes = [node("robot" if world in ("robot", "gazebo") else "world", on_exit=on_world_exit)]
    if world == "gazebo":
        nodes.append(node("gazebo", on_exit=on_world_exit))
    for stage in ("controller", "surface", "policy"):
        nodes.append(node(stage, respawn=True, respawn_delay=0.2, on_exit=on_stage_exit))
    if record:
        nodes.append(node("recorder", on_exit=on_stage_exit))
    if use_rviz:
        nodes.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=given["namespace"],
                arguments=["-d", str(CONFIG / "bringup.rviz")],
                parameters=[file, overriding_file(clock)],
            )
        )
    return nodes


def generate_launch_description() -> LaunchDescription:
    def flag(name: str, description: str) -> DeclareLaunchArgument:
        choices = ["true", "false", "True", "False"]
        return DeclareLaunchArgument(
            name, default_value="false", description=description, choices=choices
        )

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
                choices=["", "true", "false", "True", "False"],
            ),
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, (default, description) in texts.items()
            ),
            OpaqueFunction(function=start, args=[list(parameters)]),
        ]
    )
