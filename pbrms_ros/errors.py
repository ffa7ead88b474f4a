"""The one error, and the one warning, that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A file, option or parameter is wrong. The message names the place and the cause."""


class InputWarning(UserWarning):
    """A file can be used, but is probably not what its user means."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Words for a name that is not among the known ones."""
    choices = sorted(known)
    close = get_close_matches(name, choices, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(choices) or 'none'}"
    return f"unknown {kind} {name!r}; {hint}"


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turns a failed import into advice on which extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is not installed; it comes with the {extra!r} extra: "
            f'pip install ".[{extra}]" in the pbrms checkout'
        ) from error
