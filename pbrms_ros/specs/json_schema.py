"""A file's model as a JSON Schema."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from pbrms_ros.specs.guards import Guard


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def encode_default(self, dft: Any) -> Any:
        return str(dft) if isinstance(dft, Guard) else super().encode_default(dft)

    def str_schema(self, schema: Any) -> dict[str, Any]:
        """A name may be written as a number, as the ids of the paper's Figure 6 are."""
        return super().str_schema(schema) | {"type": ["string", "number"]}


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    dialect = {"$schema": _ForEditors.schema_dialect}
    return dialect | model.model_json_schema(schema_generator=_ForEditors)
