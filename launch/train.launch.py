"""Starts the trainer node. With source:=graph it learns from a bringup.launch.py beside it."""

import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

sys.path.append(str(Path(__file__).resolve().parent))
from pbrms_launching import CONFIG, overriding_file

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
