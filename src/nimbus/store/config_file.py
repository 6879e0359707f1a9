"""config.toml: read at start, and changed without losing its comments."""

import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nimbus.core.errors import BadSettings, Unavailable
from nimbus.core.secrets import Secrets
from nimbus.core.settings import Settings
from nimbus.core.settings.providers import ProviderSettings
from nimbus.core.settings.reading import read_settings, secrets_in
from nimbus.core.transcript import Json
from nimbus.store.private_file import write_private

MASK = "**********"  # how the API shows a secret; sent back, it changes nothing


class Config:
    """Read `settings` at each use, so that a change applies without a restart."""

    def __init__(self, path: Path, environ: Mapping[str, str], *, local: bool = False) -> None:
        self.path = path
        self.secrets = Secrets()
        self.listeners: list[Callable[[Settings], None]] = []
        self._environ = environ
        self._local = local
        self.settings = self._parse(self._text())

    @property
    def zone(self) -> ZoneInfo:
        if name := self.settings.assistant.timezone:
            return ZoneInfo(name)
        import tzlocal

        try:
            return tzlocal.get_localzone()
        except (ZoneInfoNotFoundError, ValueError):  # a TZ such as CET-1CEST names no zone
            return ZoneInfo("UTC")

    def change(self, patch: Json) -> Settings:
        """Merge `patch` into the file. None removes a key. Nothing is written unless all of it is valid."""
        import tomlkit

        text = self._text()
        self._parse(text)
        document = tomlkit.parse(text)
        try:
            _merge(document, patch)
        except (ValueError, TypeError) as why:
            raise BadSettings("A list in the settings cannot hold null.") from why
        text = tomlkit.dumps(document)
        settings = self._parse(text)
        try:
            write_private(self.path, text)
        except OSError as why:
            raise Unavailable(f"Cannot write {self.path}: {why.strerror}.") from why
        self.settings = settings
        for listener in self.listeners:
            listener(settings)
        return settings

    def _text(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            raise BadSettings(f"{self.path}: it is not UTF-8 text; save it as UTF-8") from None
        except OSError as why:
            raise BadSettings(f"{self.path}: {why.strerror}") from None

    def _parse(self, text: str) -> Settings:
        try:
            table = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as why:
            raise BadSettings(f"{self.path}: it is not valid TOML: {why}") from None
        settings = read_settings(table, self._environ, str(self.path))
        self.secrets.add(secrets_in(settings))
        if self._local and not settings.usable_providers:
            providers = settings.providers | {"local": ProviderSettings()}
            routing = settings.routing.model_copy(update={"priority": []})
            return settings.model_copy(update={"providers": providers, "routing": routing})
        return settings


def _merge(table: MutableMapping[str, Any], patch: Json) -> None:
    """Touch only what differs, because replacing a value drops the comments inside it."""
    import tomlkit

    for key, value in patch.items():
        if value is None:
            table.pop(key, None)
        elif isinstance(value, dict):
            if not isinstance(table.get(key), MutableMapping):
                only_tables = bool(value) and all(isinstance(item, dict) for item in value.values())
                inline = isinstance(table, tomlkit.items.InlineTable)
                table[key] = tomlkit.inline_table() if inline else tomlkit.table(only_tables)
            _merge(table[key], value)
        elif value != MASK and (table.get(key) != value or isinstance(value, bool)):
            table[key] = value
