"""Reads YAML 1.2 and JSON files into pydantic models, with errors that name the line."""

import copy
import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml as libyaml
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from pbrms_ros.errors import InputError, unknown

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000  # Counted with aliases expanded, which is what stops an alias bomb.
_MAX_TOP_LEVEL_LIST = 1000  # No kind of file is a list. A short one gets its model's message.
# What pbrms itself writes grows with the work done, so it has no limit but that on aliases:
# learned choices, frozen plans and the results of trials.
_WRITTEN_BY_US = re.compile(rb'^(learned:|plan:|{"format":1,"trial":)', re.MULTILINE)
_CHARACTERS_PER_VALUE = 64  # So that a long text cannot be repeated without end either.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# YAML allows tabs wherever they do not indent a value, but its reader here does not.
_BLANKS_THAT_INDENT_NOTHING = re.compile(r"(?<=\S)[ \t]+|(?<![^\r\n])[ \t]+(?=[\r\n#]|\Z)")
_DECIMAL_POINT = "write numbers with a decimal point and no commas"
_PLAINER = {
    "maximum depth": f"nested deeper than the limit of {MAX_DEPTH}",
    "character '\\t'": "indented with a tab; YAML needs spaces",
}

Place = Sequence[str | int]
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    """Base of every file's model: no unknown keys, no NaN, no changes after loading."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,  # A command uses few of the models that it imports.
    )

    @field_validator("*", mode="before")
    @classmethod
    def _flags_are_not_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        wanted = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and wanted in (int, float, int | None, float | None):
            raise ValueError("should be a number")
        return value


@dataclass(frozen=True)
class Document:
    """A parsed file that can still say on which line a value stood."""

    path: Path
    data: Any
    root: Node

    def error(self, place: Place, cause: str) -> InputError:
        node, line = self.root, self.root.start_mark.line
        for key in place:
            if isinstance(node, MappingNode):
                for name, value in reversed(node.value):  # Keys merged with `<<` come first.
                    if name.value == str(key):
                        node, line = value, name.start_mark.line
                        break
            elif isinstance(node, SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
                line = node.start_mark.line
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)
        return InputError(f"{self.path}:{line + 1}: {where.lstrip('.') or 'top level'}: {cause}")

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            raise self.error(*first_fault(error, model)) from None


def first_fault(error: ValidationError, model: type[BaseModel]) -> tuple[Place, str]:
    """The place and cause of one fault. A misspelt key comes before the key that it left out."""
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place, value = fault["loc"], fault["input"]
    if fault["type"] == "extra_forbidden":
        return place, unknown("key", str(place[-1]), _keys(model, place[:-1]))
    if fault["type"] == "missing":
        return place, "this key is required"
    cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    cause = cause.removeprefix("Tuple ").replace(" after validation", "")
    if fault["type"] in ("float_parsing", "int_parsing"):
        cause = cause.partition(",")[0]
    if fault["type"] != "value_error" and isinstance(value, str | int | float):
        cause += f", not {value!r:.60}"
    if fault["type"].endswith("_parsing") and re.search(r"\d,\d", str(value)):
        cause += f"; {_DECIMAL_POINT}"
    return place, cause


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
            if _WRITTEN_BY_US.search(content):
                return content + file.read()
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 1024} KiB")
    return content


def read_text(path: Path) -> str:
    """For a file that is not YAML."""
    return _text(path, read_bytes(path))


def read(path: str | Path) -> Document:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own fails on `~draft.yaml`.
    content = read_bytes(path)
    data, root = _parse(path, content)
    return Document(path, copy.deepcopy(data), root)


def load(path: str | Path, model: type[Model]) -> Model:
    return read(path).validate(model)


def override(base: Model, /, **values: Any) -> Model:
    """A checked copy with the values that are not None, for options and parameters."""
    return changed(base, {name: value for name, value in values.items() if value is not None})


def changed(base: Model, values: Mapping[str, Any]) -> Model:
    """A checked copy with these values."""
    kept = {name: getattr(base, name) for name in base.model_fields_set}
    try:
        return type(base).model_validate(kept | dict(values))
    except ValidationError as error:
        place, cause = first_fault(error, type(base))
        raise InputError(": ".join([*map(str, place), cause])) from None


@lru_cache(32)
def _parse(path: Path, content: bytes) -> tuple[Any, Node]:
    """Parsing is slow, and checking a mission reads each of its files several times."""
    text, yaml = _text(path, content), YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    max_values = MAX_VALUES + (len(content) if _WRITTEN_BY_US.search(content) else 0)
    _count_values(path, text, max_values)
    try:
        root = yaml.compose(text)
        if root is None:
            raise InputError(f"{path}: the file is empty")
        _check_nodes(path, root, max_values)
        return yaml.constructor.construct_document(root), root
    except InputError:
        raise
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = (error.problem or error.context).split(" with value ")[0]
        cause = next((ours for theirs, ours in _PLAINER.items() if theirs in cause), cause)
        if "\xa0" in text:
            cause += "; the file has no-break spaces, which YAML does not take for spaces"
        raise InputError(f"{path}:{mark.line + 1}: {cause}") from None
    except (YAMLError, ValueError, TypeError, KeyError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path}: not readable as YAML: {cause}") from None


def _text(path: Path, content: bytes) -> str:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = len(content[: error.end].splitlines())
        raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    return _BLANKS_THAT_INDENT_NOTHING.sub(lambda blanks: blanks[0].replace("\t", " "), text)


def _count_values(path: Path, text: str, max_values: int) -> None:
    """libyaml reads only YAML 1.1, but many times as fast, so it finds out what is too long."""
    values = depth = 0
    with suppress(libyaml.YAMLError):  # The other reader has the last word on the syntax.
        for event in libyaml.parse(text, libyaml.CBaseLoader):
            if not values and isinstance(event, libyaml.SequenceStartEvent):
                max_values = _MAX_TOP_LEVEL_LIST
            values += isinstance(event, libyaml.NodeEvent)
            depth += isinstance(event, libyaml.CollectionStartEvent)
            depth -= isinstance(event, libyaml.CollectionEndEvent)
            if depth > MAX_DEPTH:  # The other reader is quick to refuse this.
                return
            if values > max_values:
                where = f"{path}:{event.start_mark.line + 1}"
                raise InputError(f"{where}: past the limit of {max_values} values")


def _check_nodes(path: Path, root: Node, max_values: int) -> None:
    pending, values = [(root, 1)], 1
    while pending:
        node, depth = pending.pop()
        children = []
        if isinstance(node, MappingNode):
            children = [child for pair in node.value for child in pair]
            _check_keys(path, node)
        elif isinstance(node, SequenceNode):
            children = node.value
        elif isinstance(node, ScalarNode):
            _check_text(path, node)
            values += len(node.value) // _CHARACTERS_PER_VALUE
        values += len(children)
        if values > max_values or depth > MAX_DEPTH:
            raise InputError(
                f"{path}:{node.start_mark.line + 1}: with aliases expanded, past the limit of "
                f"{max_values} values or {MAX_DEPTH} levels"
            )
        pending.extend((child, depth + 1) for child in children)


def _check_keys(path: Path, node: MappingNode) -> None:
    """The YAML reader lets a repeated key pass in a mapping that has a merge."""
    seen = set()
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, ScalarNode):
            raise InputError(f"{path}:{line}: a key should be a name, not a list or a mapping")
        if node.flow_style and key.value.isdigit() and value.value == "":  # As in {lock: 0,5}.
            raise InputError(f"{path}:{line}: a stray ',{key.value:.20}'; {_DECIMAL_POINT}")
        if key.value in seen:
            raise InputError(f"{path}:{line}: repeated key {key.value!r:.60}")
        seen.add(key.value)


def _check_text(path: Path, node: ScalarNode) -> None:
    """Escapes can spell characters that would command a terminal or break an SVG."""
    if not _UNPRINTABLE.search(node.value):
        return
    # JSON spells a character beyond the basic plane as two halves.
    node.value = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if found := _UNPRINTABLE.search(node.value):
        raise InputError(
            f"{path}:{node.start_mark.line + 1}: the character {found[0]!r} is not printable"
        )


def _keys(kind: Any, place: Place) -> set[str]:
    """The keys that are allowed at a place within a model, or within a container of models."""
    if not hasattr(kind, "model_fields"):
        inner = place[1:] if get_origin(kind) in (tuple, list, dict) else place
        return {key for part in get_args(kind) for key in _keys(part, inner)}
    fields = {field.alias or name: field for name, field in kind.model_fields.items()}
    if not place:
        return set(fields)
    return _keys(fields[place[0]].annotation, place[1:]) if place[0] in fields else set()
