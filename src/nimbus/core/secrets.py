"""Strikes the configured keys and tokens out of text."""

from collections.abc import Iterable

SHORTEST = 8  # a placeholder key such as "none" or "ollama" is also an ordinary word


class Secrets:
    def __init__(self) -> None:
        self._known: tuple[str, ...] = ()

    def add(self, secrets: Iterable[str]) -> None:
        """A replaced secret stays known, since it may still be valid."""
        # "Bearer abc" is a header's value, and abc alone is just as secret.
        found = {secret.rpartition(" ")[2] for secret in secrets}
        known = {*self._known, *(secret for secret in found if len(secret) >= SHORTEST)}
        self._known = tuple(sorted(known, key=len, reverse=True))

    def hide(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, "[secret]")
        return text
