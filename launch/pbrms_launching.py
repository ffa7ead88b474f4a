"""What the launch files share.

`ros2` may run on another interpreter than pbrms does, so they ask the `pbrms` command about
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
from launch.actions import DeclareLaunchArgument
from launch.events.process import ProcessExited

from launch import LaunchContext

CONFIG = Path(get_package_share_directory("pbrms")) / "config"
BAD_INPUT = 2  # The exit status of a node that was given something wrong.
TRUTH_VALUES = ["true", "false", "True", "False"]
# The launch arguments that rename a robot's topics.
ROBOT_TOPICS = {
    "scan_topic": "scan",
    "odom_topic": "odom",
    "detections_topic": "detections",
    "map_topic": "map",
    "battery_topic": "battery_state",
    "cmd_vel_topic": "cmd_vel",
}


def ask_pbrms(*arguments: str) -> dict[str, Any]:
    path = os.pathsep.join([f"{get_package_prefix('pbrms')}/bin", *os.get_exec_path()])
    command = ["pbrms", "parameters", "--json", *arguments]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode > 0 and done.returncode != 130:
        raise RuntimeError(done.stderr.strip())
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else {}


def flag(name: str, description: str, default: str = "false") -> DeclareLaunchArgument:
    return DeclareLaunchArgument(
        name, default_value=default, description=description, choices=TRUTH_VALUES
    )


def is_set(context: LaunchContext, name: str) -> bool:
    return context.launch_configurations[name].lower() == "true"


def topic_arguments() -> list[DeclareLaunchArgument]:
    return [
        DeclareLaunchArgument(
            argument, default_value="", description=f"The robot's own name for `{topic}`."
        )
        for argument, topic in ROBOT_TOPICS.items()
    ]


def remappings(context: LaunchContext, drive: str | None) -> list[tuple[str, str]]:
    """Beside Nav2, our velocities go where its own do: through its smoother and its monitor."""
    names = {"cmd_vel": "cmd_vel_nav"} if drive == "nav2" else {}
    for argument, topic in ROBOT_TOPICS.items():
        if name := context.launch_configurations[argument]:
            names[topic] = name
    return list(names.items())


def temporary_file(text: str) -> str:
    with NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml", delete=False) as file:
        file.write(text)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def overriding_file(values: dict[str, Any]) -> str:
    """rcl would merge another `/**` into the user's, where a later section could outdo it.
    This key means the same, and so comes last."""
    return temporary_file(json.dumps({"/**/**": {"ros__parameters": values}}, ensure_ascii=False))


def end_on_bad_input(event: ProcessExited, context: LaunchContext) -> None:
    if event.returncode == BAD_INPUT and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} refused its input; its message is above")
