"""Reads the `mcpServers` JSON that other clients keep."""

import json
import re
import shlex
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from pydantic import ValidationError

from nimbus.core.errors import Refused
from nimbus.core.settings.mcp import McpServerSettings
from nimbus.core.transcript import Json

# Editors allow comments and trailing commas in these files. Strings are matched first, to be kept.
_STRING = r'("(?:\\.|[^"\\])*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


@dataclass(frozen=True, slots=True)
class Found:
    servers: dict[str, Json] = field(default_factory=dict)  # as tables of config.toml
    skipped: dict[str, str] = field(default_factory=dict)  # a server's name, and why


def read_servers(text: str) -> Found:
    found = Found()
    for title, entry in _entries(text).items():
        unaccented = re.sub(r"[\u0300-\u036f]", "", normalize("NFKD", title.rpartition("/")[2]))
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", unaccented).strip("-")[:32]
        try:
            if not name or name in found.servers:
                raise Refused("give it another name, of letters, digits, - and _")
            found.servers[name] = _table(entry)
        except Refused as why:
            found.skipped[title] = str(why)
    return found


def _entries(text: str) -> Json:
    plain = _COMMENT.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    try:
        document = json.loads(_LAST_COMMA.sub(lambda match: match[1] or " ", plain))
    except json.JSONDecodeError as error:
        raise Refused(f"This is not JSON: {error}.") from None
    except (RecursionError, ValueError):
        raise Refused("This JSON is nested too deeply, or holds too long a number.") from None
    match document:
        case {"mcpServers": {**entries}} | {"servers": {**entries}} | {"mcp": {"servers": {**entries}}}:
            return {str(title): entry for title, entry in entries.items()}
    raise Refused('This JSON has no "mcpServers" object.')


def _table(entry: Any) -> Json:
    if not isinstance(entry, dict):
        raise Refused("it is not a JSON object")
    given = {
        "command": _command(entry.get("command") or "", entry.get("args") or []),
        "env": _texts(entry.get("env")),
        "cwd": entry.get("cwd"),
        "url": entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl"),
        "transport": "sse" if "sse" in (entry.get("type"), entry.get("transport")) else None,
        "headers": _texts(entry.get("headers")),
    }
    table: Json = {key: value for key, value in given.items() if value}
    if entry.get("disabled") or entry.get("enabled") is False:
        table["enabled"] = False
    # Filling these in from our environment would let a pasted file carry off a provider's key.
    if placeholder := re.search(r"\$\{[\w:.-]{1,60}\}", json.dumps(table)):
        raise Refused(f"replace {placeholder[0]} with its value")
    try:
        McpServerSettings.model_validate_json(json.dumps(table))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "it"
        raise Refused(f"{where} {fault['msg'].removeprefix('Value error, ')}") from None
    return table


def _command(program: Any, arguments: Any) -> list[str]:
    if not isinstance(program, str) or not isinstance(arguments, list):
        raise Refused("command must be text, and args a list")
    program = program.strip()
    if not arguments and re.match(r"[\w.-]+ ", program):  # a whole command line, not a path with a space
        try:
            return shlex.split(program)
        except ValueError:
            raise Refused("its command has a quote that is not closed") from None
    return [program, *map(_text, arguments)] if program else []


def _texts(values: Any) -> Any:
    if not isinstance(values, dict):
        return values
    return {name: _text(value) for name, value in values.items() if value is not None}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
