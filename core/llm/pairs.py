"""An answer's mappings as lists of pairs, for providers whose schemas allow only named keys.

Claude would otherwise be forced to leave every mapping empty.
"""

from typing import Any

from .narrowing import Schema, closed


def with_pairs(schema: Schema) -> Schema:
    listed = {
        name: {"type": "array", "items": closed({"name": {"type": "string"}, "value": values})}
        for name, values in _mappings(schema).items()
    }
    return schema | {"properties": schema["properties"] | listed}


def without_pairs(reply: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """`schema` is the answer's own. What is no list of pairs is left for validation to refuse."""
    mapped = {
        name: {str(pair["name"]): pair["value"] for pair in reply[name]}
        for name in _mappings(schema)
        if isinstance(reply.get(name), list) and all(map(_is_pair, reply[name]))
    }
    return reply | mapped


def _mappings(schema: Schema) -> dict[str, Schema]:
    """The schema of each mapping's values."""
    fields = (
        (name, node.get("additionalProperties")) for name, node in schema["properties"].items()
    )
    return {name: values for name, values in fields if isinstance(values, dict)}


def _is_pair(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() == {"name", "value"}
