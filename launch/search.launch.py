"""A search with a robot, from a profile. It can start slam_toolbox or AMCL, and Nav2.

The robot's own drivers must be running. Nothing moves until the service world/start is called.
"""

import sys
from pathlib import Path, PurePosixPath
from typing import Any

import yaml
from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node, PushROSNamespace, SetParameter, SetRemap

from launch import Action, LaunchContext, LaunchDescription

sys.path.append(str(Path(__file__).resolve().parent))
from pbrms_launching import (
    CONFIG,
    ROBOT_TOPICS,
    ask_pbrms,
    end_on_bad_input,
    flag,
    is_set,
    overriding_file,
    remappings,
    temporary_file,
    topic_arguments,
)

PROFILES = {file.stem: file for file in sorted((CONFIG / "profiles").glob("*.yaml"))}
PASSED_ON = ("namespace", "use_sim_time", "use_rviz", "record", "log_level", *ROBOT_TOPICS)
# For each parameter of ours, the keys in the stock files of Nav2 and slam_toolbox that must agree.
AGREEING = {
    "robot_radius": ["robot_radius"],
    "max_speed": ["vx_max", "desired_linear_vel"],
    "max_turn_rate": ["wz_max", "max_rotational_vel", "rotate_to_heading_angular_vel"],
    "robot_base_frame": ["robot_base_frame", "base_frame_id", "base_frame"],
    "odom_frame": ["odom_frame_id", "odom_frame"],
}


def share_of(package: str) -> Path:
    try:
        return Path(get_package_share_directory(package))
    except PackageNotFoundError:
        debian = package.replace("_", "-")
        raise RuntimeError(
            f"{package} is not installed; install ros-$ROS_DISTRO-{debian}"
        ) from None


def profile_file(context: LaunchContext) -> Path:
    given = context.launch_configurations
    if bool(given["profile"]) == bool(given["params_file"]):
        raise RuntimeError(f"give either profile:= ({', '.join(PROFILES)}) or params_file:=")
    return PROFILES.get(given["profile"]) or Path(given["params_file"]).expanduser()


def replaced(tree: Any, changes: dict[str, Any]) -> Any:
    if not isinstance(tree, dict):
        return tree
    return {key: changes.get(key, replaced(value, changes)) for key, value in tree.items()}


def fitted(stock: Path, values: dict[str, Any], namespace: str = "") -> str:
    """A copy of a stock parameter file, with the profile's robot in it."""
    changes = {key: values[name] for name in AGREEING.keys() & values for key in AGREEING[name]}
    tree = replaced(yaml.safe_load(stock.read_text()), changes)
    return temporary_file(yaml.safe_dump({namespace: tree} if namespace else tree))


def include(file: Path, arguments: dict[str, str], *before: Action) -> Action:
    """In a scope of its own, since `map` and `params_file` mean something else to each."""
    source = PythonLaunchDescriptionSource(str(file))
    included = IncludeLaunchDescription(source, launch_arguments=arguments.items())
    return GroupAction([*before, included], forwarding=False)


def in_our_graph(context: LaunchContext) -> list[Action]:
    """Puts another package's nodes in our namespace, and on the robot's own topics."""
    namespace = PurePosixPath("/", context.launch_configurations["namespace"])
    renamed = dict(remappings(context, None))
    actions: list[Action] = [PushROSNamespace(str(namespace))]
    for topic in ("tf", "tf_static", "scan", "odom", "map"):
        # In full, since each of Nav2's costmaps has a namespace of its own.
        wanted = str(namespace / renamed.get(topic, topic))
        used = {f"/{topic}", str(namespace / topic)}
        actions += [SetRemap(name, wanted) for name in used - {wanted}]
    return actions


def slam(context: LaunchContext, values: dict[str, Any]) -> Action:
    given = context.launch_configurations
    share = share_of("slam_toolbox")
    stock = share / "config/mapper_params_online_async.yaml"
    file = given["slam_params_file"] or fitted(stock, values, given["namespace"].strip("/"))
    arguments = {"slam_params_file": file, "use_sim_time": given["use_sim_time"].lower()}
    return include(share / "launch/online_async_launch.py", arguments, *in_our_graph(context))


def from_nav2(name: str, context: LaunchContext, values: dict[str, Any], **more: str) -> Action:
    given = context.launch_configurations
    share = share_of("nav2_bringup")
    arguments = {
        "params_file": given["nav2_params_file"]
        or fitted(share / "params/nav2_params.yaml", values),
        "namespace": given["namespace"].strip("/"),
        "use_sim_time": given["use_sim_time"].lower(),
    }
    stamped = SetParameter("enable_stamped_cmd_vel", values.get("stamped", False))
    return include(share / "launch" / name, arguments | more, *in_our_graph(context), stamped)


def stand_in(context: LaunchContext, file: Path, values: dict[str, Any]) -> Action:
    given = context.launch_configurations
    own = {name: given[name] for name in ("people", "people_at") if given[name]}
    clock = {"use_sim_time": is_set(context, "use_sim_time")}
    return Node(
        package="pbrms",
        executable="stand_in",
        namespace=given["namespace"],
        parameters=[str(file), overriding_file(values | own | clock)],
        remappings=remappings(context, None),
        output="screen",
        on_exit=end_on_bad_input,
    )


def start(context: LaunchContext, names: list[str]) -> list[Action]:
    given = context.launch_configurations
    if is_set(context, "slam") and given["map"]:
        raise RuntimeError("give either slam:=true or map:=, since each starts a localiser")
    file = profile_file(context)
    chosen = {"world": "robot"} | {name: given[name] for name in names if given[name]}
    if is_set(context, "nav2"):
        chosen.setdefault("drive", "nav2")
    chosen.setdefault("mission", "search")
    settings = [f"{name}:={value}" for name, value in chosen.items()]
    values = ask_pbrms("--file", str(file), "--namespace", given["namespace"], *settings)
    if "wait_for_start" not in values:
        chosen["wait_for_start"] = "true"

    passed_on = {name: given[name] for name in PASSED_ON} | {"params_file": str(file)}
    actions = [include(Path(__file__).with_name("bringup.launch.py"), passed_on | chosen)]
    if is_set(context, "slam"):
        actions.append(slam(context, values))
    if given["map"]:
        map_file = str(Path(given["map"]).expanduser().absolute())
        actions.append(from_nav2("localization_launch.py", context, values, map=map_file))
    if is_set(context, "nav2"):
        actions.append(from_nav2("navigation_launch.py", context, values))
    if is_set(context, "stand_in"):
        actions.append(stand_in(context, file, values))
    return actions


def generate_launch_description() -> LaunchDescription:
    parameters = ask_pbrms("--robot")
    parameters["mission"] = "A mission file, or a shipped mission's name. Default: search."
    parameters["wait_for_start"] = "Stand until the service world/start is called. Default: True."
    texts = {
        "params_file": "A profile of your own, in place of a shipped one.",
        "namespace": "The robot's namespace.",
        "map": "A map file. It starts Nav2's map server and AMCL.",
        "slam_params_file": "For slam_toolbox. Its own, fitted to the profile, if left out.",
        "nav2_params_file": "For Nav2 and AMCL. Nav2's own, fitted to the profile, if left out.",
        "people": "How many the stand-in places at random; one per 40 m², if left out.",
        "people_at": "Where the stand-in places them instead, as in `1.5 2; -3 0.5`.",
    }
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "profile", default_value="", description="The robot.", choices=["", *PROFILES]
            ),
            flag("slam", "Start slam_toolbox."),
            flag("nav2", "Start Nav2, and let it drive."),
            flag("stand_in", "Put people on the map, and play the detector and `talk`."),
            flag("use_sim_time", "Take the time from /clock."),
            flag("use_rviz", "Open rviz2, and stay up at the end."),
            flag("record", "Write an MCAP bag, for `pbrms replay`."),
            DeclareLaunchArgument("log_level", default_value="info", description="For our nodes."),
            *topic_arguments(),
            *(
                DeclareLaunchArgument(name, default_value="", description=text)
                for name, text in (texts | parameters).items()
            ),
            OpaqueFunction(function=start, args=[list(parameters)]),
        ]
    )
