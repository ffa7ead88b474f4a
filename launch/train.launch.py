"""Starts the trainer node. With source:=graph it learns from a bringup.launch.py beside it."""

import atexit
import json
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("pbrms")) / "config"
PARAMETERS = {
    "out": "The folder for weights, checkpoint and logs.",
    "source": "curriculum to play it here, or graph to learn from a graph's topics.",
    "seed": "The run's seed.",
    "mission": "A mission file, or a shipped mission's name.",
    "curriculum": "A curriculum file, or a preset's name.",
    "rooms": "Rooms in the stages that do not say.",
    "policies": "Weights for a new run to start from.",
    "resume": "true to go on from the folder's checkpoint.",
    "overwrite": "true to replace the run that the folder holds.",
    "device": "cpu, or cuda for a GPU.",
    "paused": "true to wait for the start service.",
    "keep_alive": "true to stay up after the last stage.",
}


def overriding_file(values: dict[str, Any]) -> str:
    """rcl would merge another `/**` into the user's, where a later section could outdo it.
    This key means the same, and so comes last."""
    with NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml", delete=False) as file:
        json.dump({"/**/**": {"ros__parameters": values}}, file, ensure_ascii=False)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def on_exit(event: ProcessExited, context: LaunchContext) -> None:
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} failed; its message is above")


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    # As text, which the node checks and converts.
    values = overriding_file({name: given[name] for name in PARAMETERS if given[name]})
    trainer = Node(
        package="pbrms",
        executable="trainer",
        namespace=given["namespace"],
        parameters=[str(Path(given["params_file"]).expanduser()), values],
        ros_arguments=["--log-level", given["log_level"]],
        output="screen",
        on_exit=on_exit,
        sigterm_timeout="30",  # It ends its episode and saves.
    )
    return [trainer]


def generate_launch_description() -> LaunchDescription:
    texts = {
        "namespace": ("", "The namespace of the node and its topics."),
        "params_file": (str(CONFIG / "train.yaml"), "The node's parameter file."),
        "log_level": ("info", "debug, info, warn, error or fatal."),
    } | {name: ("", description) for name, description in PARAMETERS.items()}
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in texts.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
