"""Changes a TOML text, and keeps its comments and layout."""

import tomllib
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from typing import Any

from nimbus.core.errors import BadSettings
from nimbus.core.transcript import Json


def merged(text: str, patch: Json) -> str:
    """None removes a key."""
    import tomlkit

    if _has_null_in_a_list(patch):
        raise BadSettings("A list in the settings cannot hold null.")
    wanted = tomllib.loads(text)
    _merge(wanted, patch, lambda parent, value: {})
    # Among dotted keys, tomlkit puts a new [table] where it captures the lines that follow.
    for new_table in (_section, lambda parent, value: tomlkit.inline_table()):
        with suppress(ValueError, tomlkit.exceptions.TOMLKitError):
            document = tomlkit.parse(text)
            _merge(document, patch, new_table)
            changed = tomlkit.dumps(document)
            if _filled(tomllib.loads(changed)) == _filled(wanted):
                return changed
    raise BadSettings(
        "Nothing was saved: this change cannot be written into config.toml. Make it there by hand."
    )


def _merge(table: MutableMapping[str, Any], patch: Json, new_table: Callable[[Any, Json], Any]) -> None:
    """Touch only what differs, because replacing a value drops the comments inside it."""
    for key, value in patch.items():
        if value is None:
            table.pop(key, None)
        elif isinstance(value, dict):
            if not isinstance(table.get(key), MutableMapping):
                table[key] = new_table(table, value)
            _merge(table[key], value, new_table)
        elif table.get(key) != value or isinstance(value, bool):
            table[key] = value


def _section(parent: Any, value: Json) -> Any:
    import tomlkit

    if isinstance(parent, tomlkit.items.InlineTable):
        return tomlkit.inline_table()
    only_tables = bool(value) and all(isinstance(item, dict) for item in value.values())
    return tomlkit.table(only_tables)


def _filled(table: Json) -> Json:
    """Without its empty tables, which go when their last dotted key or inner table does."""
    inner = {key: _filled(value) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: value for key, value in inner.items() if value != {}}


def _has_null_in_a_list(value: Any, in_list: bool = False) -> bool:
    match value:
        case dict():
            return any(_has_null_in_a_list(item, in_list) for item in value.values())
        case list():
            return any(_has_null_in_a_list(item, True) for item in value)
    return value is None and in_list
