"""Those who wait for a turn's outcome."""

import asyncio

from nimbus.core.outcome import Outcome, Status


class Waiters:
    def __init__(self) -> None:
        self._waiting: dict[str, list[asyncio.Future[Outcome]]] = {}
        self._unheard: dict[str, Outcome] = {}

    @property
    def turns(self) -> list[str]:
        return list(self._waiting)

    def add(self, turn: str) -> asyncio.Future[Outcome]:
        waiter: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(turn, []).append(waiter)
        return waiter

    def move(self, turn: str, to: str) -> None:
        self._waiting.setdefault(to, []).extend(self._waiting.pop(turn, ()))

    def tell(self, outcome: Outcome) -> None:
        waiters = [waiter for waiter in self._waiting.pop(outcome.turn, ()) if not waiter.done()]
        for waiter in waiters:
            waiter.set_result(outcome)
        self._unheard.pop(outcome.turn, None)
        if outcome.status is Status.DEFERRED and not waiters:
            self._unheard[outcome.turn] = outcome

    def take_unheard(self, turn: str) -> Outcome | None:
        """A turn can be deferred before its sender has begun to wait."""
        return self._unheard.pop(turn, None)
