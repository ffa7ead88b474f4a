"""Declares a pydantic model's fields as a node's parameters."""

import sys
from typing import Any, TypeVar

from pydantic import BaseModel
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.parameters import GraphParameters, misspelt
from pbrms_ros.specs.documents import override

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


def _check_names(node: Node, given: set[str], own: set[str]) -> None:
    for name in sorted(given - own - set(GraphParameters.model_fields) - {"use_sim_time"}):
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
