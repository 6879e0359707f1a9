"""A tool's schema in the few keywords that every API knows. The tool itself still checks its arguments."""

from typing import Any

from nimbus.core.transcript import Json


def plain(schema: Any) -> Json:
    """It must hold no $ref."""
    if not isinstance(schema, dict):
        return {"type": "string"}
    described = {"description": schema["description"]} if schema.get("description") else {}
    options = _options(schema)
    if len(options) > 1:
        return {"anyOf": [plain(option) for option in options]} | described
    if options:
        return plain(options[0]) | described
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


def _typed(schema: Json) -> Json:
    values = [schema["const"]] if "const" in schema else schema.get("enum") or []
    kind = schema["type"] if isinstance(schema.get("type"), str) else _implied_type(schema, values)
    node: Json = {"type": kind}
    if kind == "object" and "properties" in schema:
        properties = schema["properties"]
        node["properties"] = {name: plain(child) for name, child in properties.items()}
        if required := [name for name in schema.get("required") or () if name in properties]:
            node["required"] = required
    elif kind == "array":
        node["items"] = plain(schema.get("items"))
    elif kind == "string" and (words := [value for value in values if isinstance(value, str)]):
        node["enum"] = words
    return node


def _implied_type(schema: Json, values: list[Any]) -> str:
    if "properties" in schema:
        return "object"
    if "items" in schema:
        return "array"
    by_class = {bool: "boolean", int: "integer", float: "number"}
    return by_class.get(type(values[0]), "string") if values else "string"
