"""`pbrms replay`: would the agent act as it did in a bag?"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pbrms_ros import interfaces
from pbrms_ros.cli.options import AgentOptions, Json, print_result
from pbrms_ros.errors import needs_extra
from pbrms_ros.text import one_line


class ReplayOptions(AgentOptions):
    policy: str | None = None  # type: ignore[assignment]
    """dqn, or greedy to climb the surface by script."""


def replay(
    bag: Annotated[Path, typer.Argument(help="A bag's folder, or its .mcap file.")],
    agent: ReplayOptions,
    as_json: Json = False,
) -> None:
    """Run the agent on a bag again, and show the first step at which it would act differently.

    The mission and policy are the recorded ones, unless given. The exit status is 1 if it differs.
    """
    interfaces.require()
    with needs_extra("ros"):
        from pbrms_ros.nodes.recordings import replay as replaying
        from pbrms_ros.nodes.recordings.bags import Bag
    from pbrms_ros.agent import Agent

    recorded = Bag(bag)
    notes = recorded.notes.given()
    if recorded.is_cut and (end := replaying.last_recorded(recorded)):
        remark = f"pbrms: {bag}: cut off after step {end[1]} of episode {end[0]}"
        unnoted = "" if notes else "; it does not say which --mission and --policy ran"
        print(one_line(remark + unnoted), file=sys.stderr)
    if agent.policies:
        notes.pop("policy", None)
    chosen = {name: value for name, value in agent if value is not None}
    player = Agent.load(**notes | chosen)
    result = replaying.replay(recorded, player, risk=agent.risk, step_budget=agent.step_budget)
    if as_json:
        print_result({"same": result.difference is None} | asdict(result), as_json)
    elif first := result.difference:
        print(
            f"Episode {first.episode} first differs at step {first.step}: the bag has "
            f"{first.recorded}, and the agent would now choose {first.replayed}."
        )
        print(one_line(first.why))
    else:
        print(f"The same action at all {result.steps} steps of {result.episodes} episodes.")
    if result.skipped and not as_json:
        print(f"{result.skipped} steps follow a gap in the bag, and were not replayed.")
    raise typer.Exit(1 if result.difference else 0)
