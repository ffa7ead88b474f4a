"""`pbrms check`: validates spec files of any kind."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pbrms_ros.cli.options import Json, print_result
from pbrms_ros.errors import InputError
from pbrms_ros.specs.documents import read

ForMission = Annotated[
    str, typer.Option("--mission", help="The mission whose vocabulary a lone machine is read with.")
]


def load_spec(path: Path, mission: str) -> object:
    """A mission, machine or vocabulary, told apart by its top-level keys."""
    from pbrms_ros.machines.machine import load_machine
    from pbrms_ros.machines.mission import load_mission
    from pbrms_ros.specs.vocabulary import load_vocabulary

    data = read(path).data
    keys = set(data) if isinstance(data, dict) else set()
    if keys & {"mission", "priorities"}:
        return load_mission(path.absolute())
    if "tiles" in keys:
        return load_vocabulary(path)
    return load_machine(path, load_mission(mission).vocabulary)


def check(
    files: Annotated[list[Path], typer.Argument(help="Missions, machines or vocabularies.")],
    mission: ForMission = "rescue",
    as_json: Json = False,
) -> None:
    """Validate spec files."""
    verdicts, failed = {}, False
    for path in files:
        try:
            verdicts[str(path)] = f"a valid {type(load_spec(path, mission)).__name__.lower()}"
            if not as_json:
                print(f"{path}: {verdicts[str(path)]}")
        except InputError as error:
            verdicts[str(path)], failed = str(error), True
            print(f"pbrms: {error}", file=sys.stderr)
    if as_json:
        print_result({"valid": not failed, "files": verdicts}, as_json)
    raise typer.Exit(2 if failed else 0)
