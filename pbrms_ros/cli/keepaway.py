"""`pbrms keepaway`."""

import json
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from pbrms_ros.cli.options import Json, Overwrite, check_output, check_suffix, progress
from pbrms_ros.cli.plans import Method
from pbrms_ros.errors import InputError

BASELINES = ("random", "hold", "handcoded")
ANIMATION_CYCLES = 200
LEARNING_EPISODES = {"sarsa": 200, "mcesp": 2000}


def keepaway(
    keepers: Annotated[
        str, typer.Option(help="paper, extended, random, hold, handcoded, or a plan file.")
    ] = "paper",
    learn: Annotated[
        int | None,
        typer.Option(
            min=0, help="Episodes to learn for.", show_default="200 with sarsa, 2000 with mcesp"
        ),
    ] = None,
    episodes: Annotated[int, typer.Option(min=1, help="Episodes to play without learning.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="For the field and the learners.")] = 0,
    as_json: Json = False,
    learner: Annotated[
        Method | None,
        typer.Option(
            help="sarsa: each keeper alone. mcesp: as a team.",
            show_default="sarsa for paper, else mcesp",
        ),
    ] = None,
    fix: Annotated[
        list[str] | None, typer.Option(metavar="STATE=OPTION", help="Settle a choice beforehand.")
    ] = None,
    vision: Annotated[
        Literal["exact", "noisy"], typer.Option(help="What all five players see.")
    ] = "exact",
    cap: Annotated[float, typer.Option(help="Cut each episode at this many seconds.")] = 600,
    server: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Play on a running rcssserver.")
    ] = None,
    own_takers: Annotated[
        bool, typer.Option("--own-takers", help="On a server, play the takers too.")
    ] = False,
    save: Annotated[Path | None, typer.Option(help="Folder for what was learned.")] = None,
    load: Annotated[
        list[Path] | None, typer.Option(help="A learned file, or one per keeper. Skips learning.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Write the learning curve as a PNG.")] = None,
    animation: Annotated[
        Path | None, typer.Option(help="Write the first 20 s of play as a GIF.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Play Keepaway, three against two: learn a plan's choices, then play without learning."""
    from pbrms_ros.keepaway import experiment
    from pbrms_ros.keepaway.server import Server
    from pbrms_ros.keepaway.team import Field
    from pbrms_ros.keepaway.words import load_keepers
    from pbrms_ros.plans import fix_choice, load_learned, save_learned

    plan = load_keepers(keepers)
    for setting in fix or ():
        state, equals, option = setting.partition("=")
        if not equals:
            raise InputError(f"--fix: write STATE=OPTION, not {setting!r}")
        plan = fix_choice(plan, state, option)
    method = learner or ("sarsa" if plan.name == "keepaway-paper" else "mcesp")
    if learn is None:
        learn = 0 if load else LEARNING_EPISODES[method]
    if keepers in BASELINES:
        learn = 0
    for wrong, cause in (
        (not 0.1 <= cap <= 1e6, f"--cap: give 0.1 to 1000000 seconds, not {cap}"),
        (load and len(load) not in (1, 3), "--load: give one file for the team, or three"),
        (load and learn, "--load plays frozen choices; leave out --learn"),
        ((save or plot) and not learn, "--save and --plot need episodes of learning"),
        (own_takers and not server, "--own-takers needs --server"),
    ):
        if wrong:
            raise InputError(cause)
    check_suffix("--plot", plot, ".png")
    check_suffix("--animation", animation, ".gif")
    files = {name: save / f"{name}.yaml" for name in experiment.LEARNERS[method]} if save else {}
    for path in files.values():
        check_output(path, overwrite)
    for picture in filter(None, (plot, animation)):
        check_output(picture, overwrite)
    names = experiment.TEAM if load and len(load) == 1 else experiment.EACH_KEEPER
    learned = {
        name: load_learned(path, plan) for name, path in zip(names, load or (), strict=False)
    }

    noisy = vision == "noisy"
    learning, playing = (partial(progress, description=it) for it in ("Learning", "Playing"))
    with ExitStack() as stack:
        fields: tuple[Field, Field] = experiment.simulators(seed, noisy)
        if server:
            fields = (stack.enter_context(closing(Server(server, own_takers, noisy))),) * 2
        if learn:
            learned, history = experiment.learn(plan, method, fields[0], learn, seed, cap, learning)
        for name, path in files.items():
            save_learned(learned[name], path)
        recorder = experiment.Recorder(fields[1], ANIMATION_CYCLES if animation else 0)
        played = experiment.play(plan, learned, recorder, episodes, seed, cap, playing)

    report = {
        "keepers": keepers,
        "field": server or "built-in",
        "vision": vision,
        "seed": seed,
        "learn": learn,
        **experiment.summary(played),
        "choices": experiment.choices(plan, learned),
    }
    print(json.dumps(report) if as_json else _in_words(report))
    if plot or animation:
        from pbrms_ros.views import keepaway as pictures

        if plot:
            pictures.learning_curves({plan.name: [experiment.seconds(history)]}, plot)
        if animation:
            pictures.animate(recorder.frames, animation)


def _in_words(report: dict[str, Any]) -> str:
    interval = report["ci95_seconds"]
    lines = [
        "{keepers} kept the ball for {mean_seconds:.1f} s".format(**report)
        + (" (95% interval {:.1f} to {:.1f})".format(*interval) if interval else ""),
        "{episodes} episodes after {learn} of learning: "
        "{taken} taken, {out} out, {capped} capped".format(**report),
    ]
    for name, choices in report["choices"].items():
        lines += [f"{name}: {point} -> {option}" for point, option in choices.items()]
    return "\n".join(lines)
