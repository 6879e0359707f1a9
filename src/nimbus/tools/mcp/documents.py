"""Finds the list of servers in another client's settings, or in the part of a README that was pasted."""

import json
import re
import tomllib
from typing import Any

from nimbus.core.errors import Refused, TooLarge
from nimbus.core.transcript import Json

MAX_YAML = 200_000  # characters; its parser is slow
MAX_DEPTH = 5

# Editors allow comments and trailing commas in these files. Strings are matched first, to be kept.
_STRING = r'("(?:\\.|[^"\\])*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_LISTS = ("mcpServers", "mcp_servers", "mcp-servers", "context_servers")
_ADDRESSES = ("url", "serverUrl", "httpUrl")


def entries(text: str) -> list[tuple[str, Any]]:
    """Each server's title and entry. A title may come twice."""
    blocks = _fenced(text) or [text]
    found: list[tuple[str, Any]] = []
    faults = []
    for number, block in enumerate(blocks, 1):
        try:
            found += _in(_parse(block), 0)
        except Refused as why:
            faults.append(why)
            if re.search(r"(?i)mcp.?servers", block):
                found.append((f"block {number}", why))
    if faults and all(isinstance(entry, Refused) for _, entry in found):
        raise faults[0]
    if not found:
        raise Refused('This has no servers in it. Give JSON, YAML or TOML with an "mcpServers" table.')
    return found


def _fenced(text: str) -> list[str]:
    from markdown_it import MarkdownIt

    if text.lstrip().startswith("{") or not re.search(r"(?m)^ {0,3}(```|~~~)", text):
        return []
    if re.search(r"(?m)\A[^`]*^mcp_?[sS]ervers:", text):  # YAML, with a fence in one of its texts
        return []
    return [token.content for token in MarkdownIt().parse(text) if token.type == "fence"]


def _parse(text: str) -> Any:
    plain = _COMMENT.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    try:
        if plain.lstrip().startswith('"'):  # a README often shows only the inside of the braces
            return _json(f"{{{plain}}}")
        if plain.lstrip().startswith("{"):
            return _json(plain)
        if re.search(r"(?m)^\[mcp", text):
            return tomllib.loads(text)
        return _yaml(text)
    except json.JSONDecodeError as error:
        curly = ' Use straight quotes (") in place of the curly ones.' if re.search("[“”]", text) else ""
        raise Refused(f"This is not JSON: {error}.{curly}") from None
    except tomllib.TOMLDecodeError as error:
        raise Refused(f"This is not TOML: {error}.") from None
    except (RecursionError, ValueError):
        raise Refused("This JSON or YAML is nested too deeply, or holds too long a number.") from None


def _json(text: str) -> Any:
    # Numbers stay as they are written, so that the version 1.10 does not become 1.1.
    plain = _LAST_COMMA.sub(lambda match: match[1] or " ", text)
    return json.loads(plain, parse_float=str, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    table: Json = {}
    for key, value in pairs:
        if key in table and table[key] != value:
            raise Refused(f"This JSON gives “{key[:40]}” twice. Rename or remove one of them.")
        table[key] = value
    return table


def _yaml(text: str) -> Any:
    import yaml

    if len(text) > MAX_YAML:
        raise TooLarge(f"This is not JSON, and YAML may have {MAX_YAML:,} characters. Give only the servers.")
    if re.search(r"[\[{]{50}", text):  # the parser would take minutes to find that out
        raise RecursionError
    try:
        return yaml.load(text, yaml.BaseLoader)  # builds only text, lists and maps, so 0755 stays 0755
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)  # the error itself quotes the line, which may hold a key
        where = f": see line {mark.line + 1}" if mark else ""
        if re.search(r"[\t\xa0]", text):
            where += ". YAML takes only plain spaces, and this has tabs or non-breaking ones"
        raise Refused(f"This is neither JSON nor YAML{where}.") from None


def _in(document: Any, depth: int, seen: set[int] | None = None) -> list[tuple[str, Any]]:
    seen = set() if seen is None else seen  # YAML can name one table many times over
    if not isinstance(document, dict) or depth > MAX_DEPTH or id(document) in seen:
        return []
    seen.add(id(document))
    found: list[tuple[str, Any]] = []
    for key, value in document.items():
        is_list = key in _LISTS or (key == "servers" and depth <= 1)
        if is_list and isinstance(value, list):
            found += [(_title(entry, place), entry) for place, entry in enumerate(value, 1)]
        elif isinstance(value, dict) and (is_list or (key == "mcp" and any(map(_is_server, value.values())))):
            found += value.items()
        else:
            found += _in(value, depth + 1, seen)
    if not found and depth == 0 and all(map(_is_server, document.values())):
        return list(document.items())
    return found


def _title(entry: Any, place: int) -> str:
    name = entry.get("name") if isinstance(entry, dict) else None
    return name if isinstance(name, str) else f"server-{place}"


def _is_server(entry: Any) -> bool:
    return isinstance(entry, dict) and any(key in entry for key in ("command", *_ADDRESSES))
