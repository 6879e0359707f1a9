"""What lower layers need from the outside, as protocols."""

from collections.abc import Callable
from typing import Protocol

from nimbus.core.events import Event

RELEASED = 1_798_156_800.0  # 2026-12-25. A clock that says less has not been set yet.


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since 1970. It may jump."""

    def monotonic(self) -> float: ...

    async def sleep(self, seconds: float) -> None: ...


Publish = Callable[[Event], int]
"""Tells whoever is watching all of a person's events, and returns how many are."""
