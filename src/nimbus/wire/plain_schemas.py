"""A tool's schema in the few keywords that every API knows. The tool itself still checks its arguments.

Gemini and Grok write only the keys that a schema names, so an object with free keys is asked for as text.
"""

from typing import Any

from nimbus.core.transcript import Json
from nimbus.wire.documents import object_in

AS_TEXT = "A JSON object, as text."


def plain(schema: Json) -> Json:
    """For all of a tool's arguments. It must hold no $ref."""
    return _typed({"type": "object", "properties": {}} | schema)


def restored(value: Any, schema: Any) -> Any:
    """What a model wrote for `plain(schema)`, with each object that was asked for as text an object again."""
    if not isinstance(schema, dict):
        return value
    if options := _options(schema):
        if isinstance(value, str) and any(_kind(option) == "string" for option in options):
            return value
        for option in options:
            value = restored(value, option)
        return value
    if isinstance(value, str) and _is_free_object(schema):
        found = object_in(value or "{}")
        return value if found is None else found
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        return {name: restored(child, properties.get(name)) for name, child in value.items()}
    if isinstance(value, list):
        return [restored(item, schema.get("items")) for item in value]
    return value


def _node(schema: Any) -> Json:
    if not isinstance(schema, dict):
        return {"type": "string"}
    described = {"description": schema["description"]} if schema.get("description") else {}
    options = _options(schema)
    if len(options) > 1:
        return {"anyOf": [_node(option) for option in options]} | described
    if options:
        return _node(options[0] | described)
    if _is_free_object(schema):
        return {"type": "string", "description": f"{schema.get('description', '')} {AS_TEXT}".strip()}
    return _typed(schema) | described


def _options(schema: Json) -> list[Json]:
    """The alternatives that it allows, null aside. None where it has a single type."""
    kind = schema.get("type")
    if isinstance(kind, list):
        return [schema | {"type": name, "description": ""} for name in kind if name != "null"]
    if kind or "properties" in schema:
        return []
    listed = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf") or []
    return [option for option in listed if isinstance(option, dict) and option.get("type") != "null"]


def _is_free_object(schema: Json) -> bool:
    return _kind(schema) == "object" and not schema.get("properties")


def _typed(schema: Json) -> Json:
    kind = _kind(schema)
    node: Json = {"type": kind}
    if kind == "object":
        properties = schema["properties"]
        node["properties"] = {name: _node(child) for name, child in properties.items()}
        if required := [name for name in schema.get("required") or () if name in properties]:
            node["required"] = required
    elif kind == "array":
        node["items"] = _node(schema.get("items"))
    elif kind == "string" and (words := [value for value in _values(schema) if isinstance(value, str)]):
        node["enum"] = words
    return node


def _values(schema: Json) -> list[Any]:
    return [schema["const"]] if "const" in schema else schema.get("enum") or []


def _kind(schema: Json) -> str:
    if isinstance(kind := schema.get("type"), str):
        return kind
    if "properties" in schema:
        return "object"
    if "items" in schema:
        return "array"
    by_class = {bool: "boolean", int: "integer", float: "number"}
    values = _values(schema)
    return by_class.get(type(values[0]), "string") if values else "string"
