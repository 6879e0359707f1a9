"""From parsed TOML and the environment to `Settings`, or to one line that says what is wrong."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any, get_args

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import ErrorDetails

from nimbus.core.errors import BadSettings
from nimbus.core.settings import Settings
from nimbus.core.settings.providers import KEYED, ProviderSettings
from nimbus.core.transcript import Json

BUILT_IN = (*KEYED, "custom", "local")
RETIRED: dict[str, str] = {}
"""Keys that an earlier release took, such as providers.*.name, and what to do instead. They only warn."""

_WORD_OR_PATH = r"[a-z]{1,16}|[A-Za-z]{1,16}/[A-Za-z_]{1,16}|~?/[\w./ -]*"
_SECRET_NAME = r"key|token|secret|pass|pw|auth|cred|cookie|session|hook"
_log = logging.getLogger(__name__)


def read_settings(
    table: Json,
    environ: Mapping[str, str],
    source: str,
    warn: Callable[[str], object] = _log.warning,
) -> Settings:
    table = _without_retired(table, source, warn) if RETIRED else table
    try:
        settings = Settings.model_validate(table)
    except ValidationError as invalid:
        raise BadSettings(f"{source}: {_explain(invalid.errors()[0])}") from None
    providers = dict(settings.providers)
    named = _names(table)
    for name in KEYED:
        if not settings.routing.priority or name in named:
            providers |= _with_key_from(environ, name, providers.get(name))
    if "local" in (*settings.routing.priority, *settings.routing.subagent_priority):
        providers.setdefault("local", ProviderSettings())
    _check_providers(settings, source)
    return settings.model_copy(update={"providers": providers})


def secrets_in(value: Any) -> Iterator[str]:
    match value:
        case SecretStr():
            yield value.get_secret_value()
        case BaseModel():
            yield from secrets_in(list(vars(value).values()))
        case dict():
            yield from secrets_in([item for name, item in value.items() if not _is_ordinary(name, item)])
        case list():
            for item in value:
                yield from secrets_in(item)


def _is_ordinary(name: str, value: Any) -> bool:
    """A variable or header such as NODE_ENV=production, whose value must stay readable in a message."""
    plain = isinstance(value, SecretStr) and re.fullmatch(_WORD_OR_PATH, value.get_secret_value())
    return bool(plain) and not re.search(_SECRET_NAME, name, re.IGNORECASE)


def _without_retired(table: Json, source: str, warn: Callable[[str], object]) -> Json:
    def kept(section: Json, prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in section.items():
            key = prefix + name
            if advice := next((text for old, text in RETIRED.items() if fnmatchcase(key, old)), ""):
                warn(f"{source}: {key} is no longer used. {advice}")
            else:
                yield name, dict(kept(value, f"{key}.")) if isinstance(value, dict) else value

    return dict(kept(table, ""))


def _with_key_from(
    environ: Mapping[str, str], name: str, section: ProviderSettings | None
) -> dict[str, ProviderSettings]:
    variable = f"{name.upper()}_API_KEY"
    if not environ.get(variable, "").strip() or (section and section.api_key.get_secret_value()):
        return {}
    try:
        keyed = ProviderSettings.model_validate({"api_key": environ[variable]})
    except ValidationError as invalid:
        raise BadSettings(f"{variable} {_complaint(invalid.errors()[0])}") from None
    return {name: section.model_copy(update={"api_key": keyed.api_key}) if section else keyed}


def _names(value: Any) -> set[str]:
    """Every key, and every value up to its first slash: whatever could name a provider."""
    match value:
        case str():
            return {value.partition("/")[0]}
        case dict():
            return {*value, *_names(list(value.values()))}
        case list():
            return {name for item in value for name in _names(item)}
    return set()


def _check_providers(settings: Settings, source: str) -> None:
    known = [*BUILT_IN, *settings.providers]
    lists = {
        "routing.priority": settings.routing.priority,
        "routing.subagent_priority": settings.routing.subagent_priority,
        "fallbacks.provider": [rule.provider for rule in settings.fallbacks if rule.provider],
        "fallbacks.to": [target for rule in settings.fallbacks for target in rule.to],
    }
    for key, targets in lists.items():
        for name in (target.partition("/")[0] for target in targets):
            if name not in known:
                nearest = _nearest(name, known)
                raise BadSettings(f"{source}: {key} names the unknown provider {name!r}; nearest: {nearest}")
    for name, section in settings.providers.items():
        if name not in (*KEYED, "local") and not section.base_url:
            guess = "".join(f", or did you mean {n}?" for n in get_close_matches(name, KEYED, 1))
            raise BadSettings(f"{source}: providers.{name} needs a base_url{guess}")


def _explain(error: ErrorDetails) -> str:
    *parents, last = error["loc"]
    key = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "extra_forbidden":
        return f"unknown key {key!r}; the nearest valid key is {_nearest(str(last), _keys_under(parents))}"
    return f"{key!r} {_complaint(error)}"


def _complaint(error: ErrorDetails) -> str:
    """Pydantic's message never quotes the value, which may be a secret."""
    message = error["msg"].removeprefix("Value error, ").replace("Field required", "is missing")
    return message.removeprefix("Input ").removeprefix("String ")


def _keys_under(path: list[int | str]) -> list[str]:
    kind: Any = Settings
    for part in path:
        is_section = isinstance(kind, type) and issubclass(kind, BaseModel)
        kind = kind.model_fields[str(part)].annotation if is_section else get_args(kind)[-1]
    return list(getattr(kind, "model_fields", ()))


def _nearest(word: str, choices: list[str]) -> str:
    return "".join(get_close_matches(word, choices, 1, cutoff=0))
