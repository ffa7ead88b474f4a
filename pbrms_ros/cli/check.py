"""`pbrms check` and `pbrms schemas`: help with writing files."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from pbrms_ros.cli.options import Json, Overwrite, check_output, print_result
from pbrms_ros.storage import write_atomically
from pbrms_ros.text import one_line

ForMission = Annotated[
    str | None,
    typer.Option(
        "--mission",
        help="The mission to read a lone machine or curriculum with. If left out: one that lists "
        "it, or else rescue.",
    ),
]
_NOUNS = {"learned": "file of learned choices", "parameters": "parameter file"}


def check(
    files: Annotated[
        list[Path],
        typer.Argument(help="Files of any kind that pbrms reads, or a shipped mission's name."),
    ],
    mission: ForMission = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    as_json: Json = False,
) -> None:
    """Validate files, and find what would go wrong at run time."""
    from pbrms_ros.cli.inspection import inspect, motion_in_words
    from pbrms_ros.cli.kinds import Company
    from pbrms_ros.machines.mission import shipped_missions

    shipped = shipped_missions()
    files = [path if path.is_file() else shipped.get(str(path), path) for path in files]
    company, reports, valid = Company(files, mission), {}, True
    for path in files:
        kind, findings = inspect(path, company)
        errors = [each.message for each in findings if each.fatal or strict]
        warnings = [each.message for each in findings if not (each.fatal or strict)]
        reports[str(path)] = {"kind": kind, "errors": errors, "warnings": warnings}
        motion = [] if errors else motion_in_words(path, kind, company)
        if motion:
            reports[str(path)]["motion"] = motion
        valid = valid and not errors
        for message in (*errors, *(f"warning: {each}" for each in warnings)):
            print(f"pbrms: {one_line(message)}", file=sys.stderr)
        if not errors and not as_json:
            print(one_line(f"{path}: a valid {_NOUNS.get(kind, kind)}"))
            for line in motion:
                print(f"  {one_line(line)}")
    if as_json:
        print_result({"valid": valid, "files": reports}, as_json)
    raise typer.Exit(0 if valid else 2)


def schemas(
    out: Annotated[Path, typer.Option(help="The folder to write to.")], overwrite: Overwrite = False
) -> None:
    """Write a JSON Schema for each kind of file, for editors."""
    from pbrms_ros.cli.kinds import MODELS
    from pbrms_ros.specs.json_schema import json_schema

    models = {out / f"{kind}.schema.json": model for kind, model in MODELS.items()}
    for path in models:
        check_output(path, overwrite)
    for path, model in models.items():
        write_atomically(path, json.dumps(json_schema(model), indent=2).encode() + b"\n")
        print(path)
