"""`pbrms bringup` and `pbrms node`: the ROS 2 nodes, without the `ros2` command."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from pbrms_ros import interfaces
from pbrms_ros.cli.options import AgentOptions, Episodes, Json, Overwrite, Seed, print_result
from pbrms_ros.cli.report_files import PictureFile, ReportFile, ReportFiles
from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.process import ROBOT_NODES, catch_signals, node_class, ros, spin
from pbrms_ros.worlds.world import WorldOptions


def bringup(
    world: WorldOptions,
    agent: AgentOptions,
    seed: Seed = 0,
    episodes: Episodes = 1,
    rate: Annotated[
        float, typer.Option(min=0, max=1000, help="Steps per second; 0 for no limit.")
    ] = 0,
    namespace: Annotated[str, typer.Option(help="The graph's ROS namespace.")] = "",
    report: ReportFile = None,
    picture: PictureFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Play episodes through the four ROS 2 nodes, in one process."""
    from pbrms_ros.episodes import total
    from pbrms_ros.nodes.runtime.graph_values import for_graph

    if world.world in ("gazebo", "robot"):
        raise InputError(f"--world {world.world}: use the launch file, or `pbrms gazebo`")
    files = ReportFiles.checked(report, picture, overwrite)
    world = world.for_mission(agent.mission)
    given = world.model_dump(exclude_unset=True) | agent.model_dump(mode="json")
    values = for_graph(given | {"seed": seed, "episodes": episodes, "step_rate": rate})
    if not interfaces.found_prefix():
        catch_signals(signal.default_int_handler)  # So that the build tidies up.
        interfaces.provide()
        catch_signals()
    interfaces.require()
    with ros():
        from pbrms_ros.nodes.graphs.together import play_together

        played = play_together(values, namespace, files.write)
    if played:
        print_result(total(played), as_json)


def node(
    name: Annotated[str, typer.Argument(help="world, controller, surface, policy...")],
) -> None:
    """Run one ROS 2 node. ROS's own arguments follow, as in `--ros-args -p rooms:=4`."""
    kind = node_class(name)
    with ros(sys.argv, for_robot=name in ROBOT_NODES):
        spin([kind()])


def parameters(
    settings: Annotated[list[str] | None, typer.Argument(help="As in rooms:=4.")] = None,
    file: Annotated[Path | None, typer.Option(help="A ROS parameter file.")] = None,
    namespace: Annotated[str, typer.Option(help="The namespace to read that file for.")] = "",
    robot: Annotated[bool, typer.Option("--robot", help="List only a real robot's.")] = False,
    as_json: Json = False,
) -> None:
    """List the nodes' parameters, or check some values of them."""
    from pbrms_ros.nodes.runtime.graph_values import for_graph
    from pbrms_ros.nodes.runtime.parameters import GraphParameters, RobotGraphParameters

    if not settings and not file:
        fields = (RobotGraphParameters if robot else GraphParameters).model_fields.items()
        result = {
            name: f"{it.description}" + ("" if it.default is None else f" Default: {it.default}.")
            for name, it in sorted(fields)
        }
    else:
        given = dict(setting.partition(":=")[::2] for setting in settings or ())
        result = for_graph(given, file, namespace)
    if as_json:
        print_result(result, as_json)
    else:
        print("\n".join(f"{name}: {value}" for name, value in result.items()))
