"""Strikes the configured keys and tokens out of text."""

import json
import re
from collections.abc import Iterable
from typing import Any

SHORTEST = 8  # a placeholder key such as "none" or "ollama" is also an ordinary word


class Secrets:
    def __init__(self) -> None:
        self._known: tuple[str, ...] = ()

    def add(self, secrets: Iterable[str]) -> None:
        """A replaced secret stays known, since it may still be valid."""
        # "Bearer abc" is a header's value, and abc alone is just as secret.
        found = {re.sub(r"(?i)^(bearer|basic|token) +", "", secret) for secret in secrets}
        found |= {secret.rpartition(" ")[2] for secret in found}
        found |= {json.dumps(secret)[1:-1] for secret in found}
        known = {*self._known, *(secret for secret in found if len(secret) >= SHORTEST)}
        self._known = tuple(sorted(known, key=len, reverse=True))

    def hide(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, "[secret]")
        return text

    def hide_json(self, value: Any) -> Any:
        match value:
            case str():
                return self.hide(value)
            case list():
                return [self.hide_json(item) for item in value]
            case dict():
                return {key: self.hide_json(item) for key, item in value.items()}
        return value
