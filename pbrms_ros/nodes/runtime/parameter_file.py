"""Reads a ROS parameter file as rcl does, which is not as YAML is read elsewhere. No ROS is needed.

rcl walks libyaml's events. It merges repeated sections, refuses aliases and empty values, and
reads numbers as C does, so `010` is 8.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from pbrms_ros.errors import InputError
from pbrms_ros.specs.documents import MAX_DEPTH, read_bytes

KEY = "ros__parameters"
_TRUE = ("Y", "y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON")
_FALSE = ("N", "n", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF")
_INTEGERS = {
    16: re.compile(r"[+-]?0[xX][0-9a-fA-F]+"),
    8: re.compile(r"[+-]?0[0-7]*"),
    10: re.compile(r"[+-]?[1-9][0-9]{0,18}"),
}
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[+-]?((?i:inf|infinity|nan)|\.(inf|Inf|INF))|\.(nan|NaN|NAN)")
_NAME_PART = re.compile(r"\*\*?|[A-Za-z_][A-Za-z0-9_]*")
# rcl keeps one value of each type for a name, and a node is given the first of these that is set.
_PRECEDENCE = (bool, int, float, str, list, type(None))


@dataclass(frozen=True)
class Setting:
    value: Any
    line: int
    text: str  # As it was written, if it is no list.


@dataclass
class Section:
    nodes: str  # A node's name, which may have wildcards.
    line: int
    settings: dict[str, Setting] = field(default_factory=dict)
    outdone: list[tuple[str, Setting]] = field(default_factory=list)  # By the same name again.

    @property
    def node_name(self) -> str | None:
        """Without its namespace. None if it is a wildcard."""
        last = self.nodes.rpartition("/")[2]
        return None if "*" in last else last

    def applies_to(self, full_name: str) -> bool:
        parts = {"**": r"(/\w+)*", "*": r"/\w+"}
        pattern = "".join(parts.get(it, f"/{it}") for it in self.nodes.lstrip("/").split("/"))
        return re.fullmatch(pattern, full_name) is not None

    def add(self, name: str, setting: Setting) -> None:
        old = self.settings.setdefault(name, setting)
        if old is setting:
            return
        if _PRECEDENCE.index(type(setting.value)) <= _PRECEDENCE.index(type(old.value)):
            self.settings[name] = setting
            self.outdone.append((name, old))
        else:
            self.outdone.append((name, setting))


def is_parameter_file(path: Path) -> bool:
    """By its text, since the reader of all other files may refuse what rcl takes."""
    content = read_bytes(path).replace(b"\0", b"")  # UTF-16 has these between the letters.
    return re.search(rf"""(?m)^[^#\n]*{KEY}["']?\s*:""".encode(), content) is not None


def values_for(sections: list[Section], full_name: str) -> dict[str, Any]:
    """What a node is given. A later section wins, even if an earlier one names the node."""
    return {
        name: setting.value
        for section in sections
        if section.applies_to(full_name)
        for name, setting in section.settings.items()
    }


def read_sections(path: Path) -> list[Section]:
    """In the order of their first appearance."""
    try:
        return _Reader(path).read()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        stray = "cannot start any token" in str(error.problem)
        hint = ", such as a tab; YAML is indented with spaces" if stray else ""
        raise InputError(f"{path}:{line}: {error.problem}{hint}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not readable as YAML: {str(error).splitlines()[0]}") from None


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._events = yaml.parse(read_bytes(path), yaml.CBaseLoader)
        self._sections: dict[str, Section] = {}

    def read(self) -> list[Section]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._nodes([], self._next())
        return list(self._sections.values())

    def _nodes(self, names: list[str], start: Any) -> None:
        if not isinstance(start, yaml.MappingStartEvent) or len(names) > MAX_DEPTH:
            raise self._error(start, names, f"parameters belong under NODE: {KEY}:")
        has_parameters = False
        for key, value in self._pairs():
            if has_parameters or (key.value == KEY and not names):
                raise self._error(key, [*names, key.value], f"write NODE: {KEY}: for each section")
            if key.value != KEY:
                self._nodes([*names, key.value], value)
                continue
            if not isinstance(value, yaml.MappingStartEvent):
                raise self._error(value, [*names, KEY], "should hold parameters, by name")
            self._parameters(self._section(names, key), [], value)
            has_parameters = True

    def _section(self, names: list[str], key: Any) -> Section:
        nodes = "/".join(name.removesuffix("/") for name in names)
        if not all(map(_NAME_PART.fullmatch, nodes.removeprefix("/").split("/"))):
            raise self._error(key, names, "is not a valid name of a node")
        return self._sections.setdefault(nodes, Section(nodes, key.start_mark.line))

    def _parameters(self, section: Section, names: list[str], start: Any) -> None:
        is_empty = True
        for key, value in self._pairs():
            is_empty = False
            inner = [*names, key.value]
            line = key.start_mark.line + 1
            if isinstance(value, yaml.ScalarEvent):
                setting = Setting(self._scalar(value, inner), line, value.value)
                section.add(".".join(inner), setting)
            elif isinstance(value, yaml.SequenceStartEvent):
                section.add(".".join(inner), Setting(self._list(inner) or None, line, ""))
            elif len(inner) > MAX_DEPTH:
                raise self._error(key, [], f"nested deeper than the limit of {MAX_DEPTH}")
            else:
                self._parameters(section, inner, value)
        if is_empty and names:
            raise self._error(start, names, _NO_VALUE)

    def _list(self, names: list[str]) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := self._next(), yaml.SequenceEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, names, "ROS takes only plain values in a list")
            items.append(self._scalar(event, names))
            if type(items[-1]) is not type(items[0]):
                raise self._error(event, names, "ROS takes only values of one type in a list")
        return items

    def _scalar(self, event: Any, names: list[str]) -> Any:
        quoted = event.style in ("'", '"')
        if not (event.value or quoted):
            raise self._error(event, names, _NO_VALUE)
        is_text = quoted or event.tag == "tag:yaml.org,2002:str"
        return event.value if is_text else _typed(event.value)

    def _pairs(self) -> Iterator[tuple[Any, Any]]:
        """A mapping's keys, each with the first event of its value."""
        while not isinstance(key := self._next(), yaml.MappingEndEvent):
            if not (isinstance(key, yaml.ScalarEvent) and key.value):
                raise self._error(key, [], "a key should be a name")
            yield key, self._next()

    def _next(self) -> Any:
        event = next(self._events)
        if isinstance(event, yaml.AliasEvent):
            raise self._error(event, [], f"ROS takes no aliases; write out *{event.anchor}")
        return event

    def _error(self, event: Any, names: list[str], cause: str) -> InputError:
        place = [".".join(names)] if names else []
        return InputError(": ".join([f"{self._path}:{event.start_mark.line + 1}", *place, cause]))


_NO_VALUE = "has no value, which ROS refuses; give it one, or leave the line out"


def _typed(text: str) -> bool | int | float | str:
    if text in (*_TRUE, *_FALSE):
        return text in _TRUE
    for base, pattern in _INTEGERS.items():
        if pattern.fullmatch(text) and -(2**63) <= int(text, base) < 2**63:
            return int(text, base)
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    if decimal := _DECIMAL.fullmatch(text):
        number = float(text)
        out_of_range = math.isinf(number) or (number == 0 and decimal[1].strip("0."))
        return text if out_of_range else number
    return text
