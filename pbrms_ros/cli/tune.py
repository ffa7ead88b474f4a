"""`pbrms tune`: learns the order that a mission leaves open."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from pbrms_ros.cli.options import AgentOptions, Json, Seed, print_result, progress
from pbrms_ros.cli.play import set_up
from pbrms_ros.errors import InputError
from pbrms_ros.plans import save_learned
from pbrms_ros.worlds.world import WorldOptions


class Objective(str, Enum):
    steps = "steps"
    people_out = "people_out"


class Method(str, Enum):
    mcesp = "mcesp"
    sarsa = "sarsa"


def tune(
    world: WorldOptions,
    agent: AgentOptions,
    out: Annotated[Path, typer.Option(help="The file of learned choices to write.")],
    objective: Annotated[
        Objective, typer.Option(help="Fewer steps at the same risk, or more people led out.")
    ] = Objective.steps,
    learner: Method = Method.mcesp,
    episodes: Annotated[int, typer.Option(min=1, help="Episodes to learn from.")] = 500,
    test: Annotated[int, typer.Option(min=2, help="Unseen seeds to test both orders on.")] = 200,
    seed: Seed = 0,
    overwrite: Annotated[bool, typer.Option(help="Replace the file if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Learn a mission's open choices, and compare them with its fixed order."""
    if out.exists() and not overwrite:
        raise InputError(f"{out}: exists already; name another file or pass --overwrite")
    from pbrms_ros import tuning

    player, made = set_up(world, agent)
    score, method = tuning.OBJECTIVES[objective.value], tuning.LEARNERS[learner.value](seed)
    learned = tuning.tune(player, made, score, method, progress(range(episodes), "Learning"))
    save_learned(learned, out)
    seeds = progress(range(seed, seed + test), "Testing")
    print_result(tuning.compare(player, made, score, learned, seeds), as_json)
