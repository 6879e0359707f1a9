"""What is wrong with a value, in words for the person who typed it. No value is quoted: it may be a secret."""

import re

from pydantic_core import ErrorDetails

from nimbus.core.errors import BadSettings
from nimbus.core.settings.section import NAME_PATTERN

_BY_TYPE = {
    "missing": "is missing",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "string_too_short": "must have at least {min_length} characters",
    "string_too_long": "can have at most {max_length} characters",
    "too_short": "must have at least {min_length} items",
    "too_long": "can have at most {max_length} items",
    "string_pattern_mismatch": "has a character or a form that is not allowed",
    "literal_error": "must be {expected}",
    "string_type": "must be text",
    "int_type": "must be a whole number",
    "int_parsing": "must be a whole number",
    "int_from_float": "must be a whole number",
    "float_type": "must be a number",
    "float_parsing": "must be a number",
    "finite_number": "must be a number",
    "bool_type": "must be true or false",
    "list_type": "must be a list",
    "dict_type": "must be a table of names and values",
    "model_type": "must be a table of names and values",
}
_LABELS = {
    "api_key": "API key",
    "base_url": "address",
    "url": "address",
    "api_url": "API address",
    "search_url": "search address",
    "search_key": "search key",
    "env": "environment",
    "cwd": "folder",
    "timezone": "time zone",
    "allow_http": "“Allow unencrypted connections”",
    "mcp": "MCP server",
    "providers": "provider",
    "folders": "folder",
    "connectors": "connector",
    "stt": "speech to text",
    "tts": "text to speech",
}
_NAMED_SECTIONS = ("mcp", "providers", "folders", "connectors")


class BadValue(BadSettings):
    """Its message names the file and the key. `on_screen` says the same to someone who filled in a form."""

    def __init__(self, message: str, on_screen: str) -> None:
        super().__init__(message)
        self.on_screen = on_screen


def complaint(error: ErrorDetails) -> str:
    """The words that follow the field's name, such as "must be more than 0"."""
    context = error.get("ctx", {})
    if context.get("pattern") == NAME_PATTERN:
        return "must be 1 to 32 letters, digits, - or _, with no spaces"
    if context.get("min_length") == 1:
        return "cannot be empty"
    if wording := _BY_TYPE.get(error["type"]):
        return wording.format_map({name: _number(value) for name, value in context.items()})
    return error["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")


def for_form(error: ErrorDetails) -> str:
    """A whole sentence about the field."""
    return sentence(error["loc"], complaint(error))


def sentence(location: tuple[str | int, ...], fault: str) -> str:
    names = [part for part in location if isinstance(part, str)]
    fault = re.sub(r"\b[a-z]+_[a-z]+\b|\burl\b", lambda key: _LABELS.get(key[0], key[0]), fault)
    fault = re.sub(r"\ba (?=address|API)", "an ", fault)
    match names:
        case [*_, "[key]"]:
            subject = "The name"
        case [section, name] if section in _NAMED_SECTIONS:
            subject = f"The {_label(section)} {name}"
        case [*_, "env" | "headers" as table, name]:
            subject = f"{name}, in the {_label(table)},"
        case [*_, field]:
            subject = f"The field “{_label(field)}”"
        case _:
            subject = "It"
    return f"{subject} {fault.rstrip('.')}."


def _label(key: str) -> str:
    return _LABELS.get(key, key.replace("_", " "))


def _number(value: object) -> str:
    return f"{value:,.10g}" if isinstance(value, int | float) else str(value)
