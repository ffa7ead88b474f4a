"""`pbrms gazebo`: a mission by a wheeled robot in Gazebo, without the `ros2` command."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from pydantic import Field

from pbrms_ros.cli.options import (
    AgentOptions,
    Episodes,
    Json,
    Overwrite,
    Seed,
    check_output,
    print_result,
)
from pbrms_ros.cli.report_files import PictureFile, ReportFile, ReportFiles
from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.process import catch_signals, node_class, ros
from pbrms_ros.specs.documents import Strict, override
from pbrms_ros.storage import write_atomically


class BuildingOptions(Strict):
    rooms: int | None = Field(None, description="Rooms in the building; 3 if left out.")
    people: int | None = Field(
        None,
        description="If left out: one per 40 m² in a search; else one per room, or 10 on a map.",
    )
    map: Path | None = Field(None, description="A Nav2 map's YAML file, in place of rooms.")


def gazebo(
    building: BuildingOptions,
    agent: AgentOptions,
    settings: Annotated[
        list[str] | None,
        typer.Argument(
            help="Any other parameter, as in lidar_noise:=0.03. See `pbrms parameters`."
        ),
    ] = None,
    seed: Seed = 0,
    episodes: Episodes = 1,
    namespace: Annotated[
        str | None,
        typer.Option(help="The graph's ROS namespace, with its clock. A new one, if left out."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(help="Play nothing, and write a search's SDF world and map to this folder."),
    ] = None,
    report: ReportFile = None,
    picture: PictureFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Play episodes with a robot in Gazebo. `make gazebo` installs it, and runs this."""
    catch_signals()
    from pbrms_ros.episodes import total
    from pbrms_ros.nodes.runtime.graph_values import for_graph

    files = ReportFiles.checked(report, picture, overwrite)
    given = dict(building) | agent.model_dump(mode="json") | {"seed": seed, "episodes": episodes}
    given |= dict(setting.partition(":=")[::2] for setting in settings or ())
    values = for_graph(given | {"world": "gazebo"})
    if export:
        _export(values, export, overwrite)
        return
    node_class("gazebo")  # Says what is missing, if anything is.
    with ros(), TemporaryDirectory() as journal:
        from pbrms_ros.nodes.graphs.gazebo_together import play_in_gazebo

        # Loading a level holds up all the nodes of this process alike.
        values = {"state_dir": journal, "world_timeout": 60} | values
        played = play_in_gazebo(values, namespace, files.write)
    if played:
        results, counts = zip(*played, strict=True)
        sums = {name: sum(each[name] for each in counts) for name in counts[0]}
        print_result(total(results) | sums, as_json)


def _export(values: dict[str, Any], folder: Path, overwrite: bool) -> None:
    """It needs neither Gazebo nor ROS."""
    from pbrms_ros.gazebo.export import exported_files
    from pbrms_ros.gazebo.fitting import is_search
    from pbrms_ros.gazebo.search_site import SearchSite
    from pbrms_ros.nodes.runtime.parameters import GraphParameters

    settings = override(GraphParameters(), **values)
    if not is_search(settings.mission):
        raise InputError(
            "--export: only a search runs without the gazebo node; add --mission search"
        )
    settings.check()
    # Nothing in another Gazebo would make them walk.
    settings = override(settings, walkers=0)
    files = exported_files(SearchSite(settings.world_options(), settings, settings.seed))
    for name in files:
        check_output(folder / name, overwrite)
    for name, data in files.items():
        write_atomically(folder / name, data)
        print(folder / name)
