"""Finds the commands and Python examples that the manual shows, in the order of reading."""

import re
import shlex
from dataclasses import dataclass
from itertools import dropwhile, groupby
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    "CONTRIBUTING.md",
    *sorted(f"docs/{it.name}" for it in ROOT.glob("docs/*.md")),
]

_PROGRAM = r"(?:[A-Z_]+=\S+ )*(?:pbrms|ros2|python3?|pytest|make|pip|colcon|tensorboard|export) "
_CODE = re.compile(
    r"^```(?P<language>\w*)\n(?P<block>(?s:.*?))^```"
    rf"|^    (?:\w+\$ +)?(?P<indented>{_PROGRAM}.*)"  # After a prompt such as `robot$`, or none.
    r"|`(?P<inline>[^`]+)`",
    re.M,
)


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    inline: bool = False  # Within a sentence or a table, where it may be abridged.

    def __str__(self):
        return shlex.join(self.words)


def shown(text):
    """Yields a Command for each command, and the source of each Python example."""
    for found in _CODE.finditer(text):
        if found["language"] == "python":
            yield found["block"]
        elif found["language"] in ("sh", "bash", "shell", "console") or found["indented"]:
            for line in (found["indented"] or found["block"]).replace("\\\n", " ").splitlines():
                yield from map(Command, _split(line))
        elif re.match(_PROGRAM, found["inline"] or ""):
            yield from (Command(words, inline=True) for words in _split(found["inline"]))


def read(page):
    return list(shown((ROOT / page).read_text(encoding="utf-8")))


def commands(page):
    return [it for it in read(page) if isinstance(it, Command)]


def _split(line):
    """Each command of a line, without the variables that are set before it."""
    words = shlex.split(line, comments=True)
    for is_operator, group in groupby(words, {"&", "&&", "|"}.__contains__):
        if not is_operator:
            yield tuple(dropwhile(re.compile(r"[A-Z_]+=").match, group))
