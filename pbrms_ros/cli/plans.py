"""`pbrms freeze`, and what the commands that learn a plan's choices share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pbrms_ros.cli.options import Overwrite, check_output
from pbrms_ros.errors import InputError

Method = Literal["sarsa", "mcesp"]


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
