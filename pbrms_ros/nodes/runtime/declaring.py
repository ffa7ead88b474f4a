"""Declares a pydantic model's fields as a node's parameters."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.parameter_file import read_sections
from pbrms_ros.nodes.runtime.parameters import KNOWN, misspelt
from pbrms_ros.specs.documents import override
from pbrms_ros.text import one_line

Model = TypeVar("Model", bound=BaseModel)


def declare(node: Node, model: type[Model]) -> Model:
    """Returns the values that the node was started with, checked."""
    given = {name: each.value for name, each in node._parameter_overrides.items()}
    _check_names(node, set(given), set(model.model_fields))
    try:
        values = override(model(), **{name: given.get(name) for name in model.model_fields})
        plain = values.model_dump(mode="json")
        for name, schema in model.model_json_schema()["properties"].items():
            node.declare_parameter(name, plain[name], _describe(schema), ignore_override=True)
    except (InputError, InvalidParameterValueException) as error:
        raise InputError(f"{node.get_fully_qualified_name()}: parameter {error}") from None
    return values


def check_sections(node: Node, usual_names: set[str], arguments: Sequence[str]) -> None:
    """rcl says nothing when a renamed or namespaced node misses the section meant for it."""
    full_name = node.get_fully_qualified_name()
    files = [Path(value) for flag, value in pairwise(arguments) if flag == "--params-file"]
    for file in files:
        with suppress(InputError):  # rcl has read it, and that is what counts.
            named = [section for section in read_sections(file) if section.node_name]
            missed = [section for section in named if section.node_name in usual_names]
            if missed and not any(section.applies_to(full_name) for section in named):
                remark = (
                    f"{file}:{missed[0].line}: nothing under {missed[0].nodes!r} applies to this "
                    f"node, which is {full_name}; name the section '/**/{node.get_name()}'"
                )
                node.get_logger().warning(one_line(remark))


def _check_names(node: Node, given: set[str], own: set[str]) -> None:
    for name in sorted(given - own - KNOWN - {"use_sim_time"}):
        if cause := misspelt(name, own):
            raise InputError(f"{node.get_fully_qualified_name()}: {cause}")
        if not node.has_parameter(name):
            node.get_logger().warning(f"ignoring {name!r}, which is no parameter of this node")


def _describe(schema: dict[str, Any]) -> ParameterDescriptor:
    # The model checks types, so that 50 serves for 50.0 and a parameter may be left unset.
    descriptor = ParameterDescriptor(description=schema.get("description", ""), dynamic_typing=True)
    kind = schema.get("anyOf", [schema])[0]
    low = kind.get("minimum", kind.get("exclusiveMinimum"))
    high = kind.get("maximum", kind.get("exclusiveMaximum"))
    if kind.get("type") == "integer":
        ends = -(2**63) if low is None else low, 2**63 - 1 if high is None else high
        descriptor.integer_range = [IntegerRange(from_value=ends[0], to_value=ends[1])]
    elif kind.get("type") == "number":
        most = sys.float_info.max
        ends = float(-most if low is None else low), float(most if high is None else high)
        descriptor.floating_point_range = [FloatingPointRange(from_value=ends[0], to_value=ends[1])]
    elif "enum" in kind:
        descriptor.additional_constraints = "one of " + ", ".join(map(str, kind["enum"]))
    return descriptor
