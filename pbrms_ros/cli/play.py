"""`pbrms run` and `pbrms eval`: episodes in one process, without ROS."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pbrms_ros.cli.options import (
    AgentOptions,
    Episodes,
    Json,
    Overwrite,
    Seed,
    check_output,
    check_suffix,
    print_result,
    progress,
)
from pbrms_ros.cli.report_files import PictureFile, ReportFile, ReportFiles
from pbrms_ros.cli.stopping import stop_between_steps
from pbrms_ros.specs.documents import override
from pbrms_ros.text import one_line
from pbrms_ros.worlds.world import World, WorldOptions, make_world

if TYPE_CHECKING:
    from pbrms_ros.agent import Agent


def set_up(world: WorldOptions, agent: AgentOptions) -> tuple["Agent", World]:
    from pbrms_ros.agent import Agent

    world = world.for_mission(agent.mission)
    made = make_world(override(world, max_steps=world.max_steps or agent.step_budget))
    for note in getattr(made, "notes", ()):
        print(one_line(f"pbrms: {note}"), file=sys.stderr)
    return Agent.load(**dict(override(agent, mission=agent.mission or made.mission))), made


def run(
    world: WorldOptions,
    agent: AgentOptions,
    seed: Seed = 0,
    episodes: Episodes = 1,
    rate: Annotated[
        float, typer.Option(min=0, help="Steps per second in the live view; 0 for no limit.")
    ] = 30,
    gif: Annotated[Path | None, typer.Option(help="Save the last episode as an animation.")] = None,
    report: ReportFile = None,
    picture: PictureFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Play episodes, with a live view of the map and the active task."""
    from pbrms_ros.episodes import Trail, Watcher, play, total
    from pbrms_ros.report import make_report
    from pbrms_ros.views.terminal import live_view

    files = ReportFiles.checked(report, picture, overwrite)
    check_suffix("--gif", gif, ".gif")
    if gif:
        check_output(gif, overwrite)
    player, made = set_up(world, agent)
    trail = Trail(lambda: player.controller)
    watchers: list[Watcher] = [trail]
    if gif:
        from pbrms_ros.views.animation import Animation

        watchers.append(animation := Animation(player))
    unfinished: str | None = "stopped by an error"
    try:
        with ExitStack() as stack:
            if sys.stdout.isatty() and not as_json:
                watchers.append(stack.enter_context(live_view(player.controller, rate)))
            watchers.append(stack.enter_context(stop_between_steps()))
            played = [play(player, made, seed + index, watchers) for index in range(episodes)]
        unfinished = None
    except KeyboardInterrupt:
        unfinished = "interrupted"
        raise
    finally:
        so_far = make_report(player.controller, unfinished)
        # The files come first, since a terminal that was closed fails the printing.
        try:
            files.write(so_far, player.controller, trail.points)
        finally:
            if not as_json:
                print(so_far, end="\n\n")
            elif unfinished:
                print(so_far, file=sys.stderr)
    print_result(total(played), as_json)
    if gif:
        animation.save(gif)


def evaluate(
    world: WorldOptions,
    agent: AgentOptions,
    seed: Seed = 0,
    episodes: Episodes = 200,
    as_json: Json = False,
) -> None:
    """Measure success (everyone out), exits, people rescued and steps."""
    from pbrms_ros.episodes import play, summarise

    player, made = set_up(world, agent)
    seeds = progress(range(seed, seed + episodes), "Playing")
    print_result(summarise([play(player, made, each) for each in seeds]), as_json)
