"""Options that several commands share."""

import functools
import inspect
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from pbrms_ros.errors import InputError
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.world import WorldOptions, is_registered, world_class

Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The first episode's seed.")]
Episodes = Annotated[int, typer.Option(min=1, help="Episodes to play, on consecutive seeds.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one line of JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]


class AgentOptions(BaseModel):
    """The keywords of Agent.load."""

    model_config = {"use_attribute_docstrings": True}

    mission: str | None = None
    """A mission file, or a shipped mission's name. The world's own, if left out."""
    policies: Path | None = None
    """A folder of trained weights. The mission's own, if left out."""
    policy: str = "dqn"
    """dqn, or greedy to climb the surface by script."""
    choices: Path | None = None
    """Learned choices from `pbrms tune`. The mission's own, if left out."""
    risk: float | None = None
    """Leave when fewer people than this are expected to remain."""
    step_budget: int | None = None
    """Be out within this many steps."""


def spread_models(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command one option for each field of each pydantic model that it takes."""
    models, parameters = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        model = parameter.annotation
        if not (hasattr(model, "model_fields") and issubclass(model, BaseModel)):
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        models[name] = model
        for key, field in model.model_fields.items():
            # None marks an option that was left out; the model then gives its default.
            shown = (
                False if field.default is None or field.annotation is bool else str(field.default)
            )
            option = typer.Option(
                _flag(key), help=field.description, show_default=shown, rich_help_panel=name.title()
            )
            kind: Any = field.annotation
            annotation = Annotated[kind | None, option]
            parameters.append(
                inspect.Parameter(key, parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            )

    @functools.wraps(command)
    def gather(**given: Any) -> None:
        given = {name: _from_home(value) for name, value in given.items()}
        for name, model in models.items():
            values = {key: given.pop(key) for key in model.model_fields}
            try:
                given[name] = override(model(), **values)
            except InputError as error:
                key, _, cause = str(error).partition(":")
                raise InputError(f"{_flag(key)}:{cause}" if key in values else error) from None
            if isinstance(options := given[name], WorldOptions) and is_registered(options.name):
                world_class(options, named=options.model_fields_set)
        command(**given)

    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {each.name: each.annotation for each in parameters}
    return gather


def print_result(result: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result))
    else:
        width = max(map(len, result))
        print("\n".join(f"{key.replace('_', ' '):{width}}  {result[key]}" for key in result))


def check_output(path: Path, overwrite: bool) -> None:
    """The rule of every command that writes. It fails now, and not after minutes of learning."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        if os.path.lexists(path) and not overwrite:
            raise InputError(f"{path}: exists already; name another or pass --overwrite")
        folder = next(each for each in path.absolute().parents if each.exists())
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from None
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"{path}: cannot write in {folder}")


def check_suffix(option: str, path: Path | None, *suffixes: str) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise InputError(f"{option}: {path} should end in {' or '.join(suffixes)}")


def progress(items: range, description: str) -> Iterable[int]:
    """Shows a bar on a terminal, and nothing elsewhere."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    hidden = not console.is_terminal
    return track(items, description, console=console, transient=True, disable=hidden)


def _from_home(value: Any) -> Any:
    """A shell leaves the tilde in `--out=~/runs`. In `~draft.yaml` it is part of the name."""
    if isinstance(value, list):
        return [_from_home(each) for each in value]
    if isinstance(value, str | Path) and str(value).startswith("~"):
        return type(value)(Path(os.path.expanduser(value)).absolute())  # noqa: PTH111
    return value


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")
