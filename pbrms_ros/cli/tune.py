"""`pbrms tune`: learns the order that a mission leaves open."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pbrms_ros.cli.options import (
    AgentOptions,
    Json,
    Overwrite,
    Seed,
    check_output,
    print_result,
    progress,
)
from pbrms_ros.cli.play import set_up
from pbrms_ros.worlds.world import WorldOptions


def tune(
    world: WorldOptions,
    agent: AgentOptions,
    out: Annotated[Path, typer.Option(help="The file of learned choices to write.")],
    objective: Annotated[
        Literal["steps", "people_out"],
        typer.Option(help="Fewer steps at the same risk, or more people led out."),
    ] = "steps",
    learner: Annotated[
        Literal["mcesp", "sarsa", "thresholds"] | None,
        typer.Option(help="If left out: thresholds for a plan that lists some, or else mcesp."),
    ] = None,
    episodes: Annotated[
        int | None,
        typer.Option(min=1, help="Episodes to learn from: 500, or 2,000 for thresholds."),
    ] = None,
    test: Annotated[int, typer.Option(min=2, help="Unseen seeds to test both orders on.")] = 200,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Learn a mission's open choices, and compare them with its fixed order."""
    check_output(out, overwrite)
    from pbrms_ros import tuning
    from pbrms_ros.plans import save_learned

    player, made = set_up(world, agent)
    score = tuning.OBJECTIVES[objective]
    method = tuning.make_learner(player.mission, learner, seed)
    episodes = episodes or tuning.usual_episodes(method)
    learned = tuning.tune(player, made, score, method, progress(range(episodes), "Learning"))
    save_learned(learned, out)
    seeds = progress(range(seed, seed + test), "Testing")
    print_result(tuning.compare(player, made, score, learned, seeds), as_json)
