"""`pbrms freeze`, and what the commands that learn a plan's choices share."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from pbrms_ros.errors import InputError

Method = Literal["sarsa", "mcesp"]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]


def check_output(path: Path, overwrite: bool = True) -> None:
    """Fails now, and not after minutes of learning."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        if path.exists() and not overwrite:
            raise InputError(f"{path}: exists already; name another or pass --overwrite")
        folder = next(each for each in path.absolute().parents if each.exists())
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from None
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"{path}: cannot write in {folder}")


def freeze(
    plan: Annotated[Path, typer.Argument(help="A plan file.")],
    learned: Annotated[Path, typer.Argument(help="The choices learned for it.")],
    out: Annotated[Path, typer.Option(help="The plan file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a plan and its learned choices as one plan that leaves no choice open."""
    from pbrms_ros.plans import deterministic_plan, load_learned, load_plan, save_plan

    if out.resolve() in (plan.resolve(), learned.resolve()):
        raise InputError(f"--out: {out} is one of the inputs; choose another file")
    check_output(out, overwrite)
    schema = load_plan(plan)
    fixed = deterministic_plan(schema, load_learned(learned, schema))
    save_plan(fixed, out)
    print(f"{out}: {len(fixed.states)} of {len(schema.states)} states remain")
