"""What lower layers need from the outside, as protocols."""

from typing import Protocol

RELEASED = 1_798_156_800.0  # 2026-12-25. A clock that says less has not been set yet.


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since 1970. It may jump."""

    def monotonic(self) -> float: ...

    async def sleep(self, seconds: float) -> None: ...
