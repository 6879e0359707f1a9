"""Sends what the outbox holds, in order for each route, until the channel has taken it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Protocol

from nimbus.core.errors import Refused, Unavailable
from nimbus.core.inbound import Inbound
from nimbus.core.transcript import Json
from nimbus.engine.parts import Parts
from nimbus.store import deliveries
from nimbus.store.deliveries import Delivery

LONGEST_PAUSE = 60
log = logging.getLogger(__name__)

Progress = Callable[[int], Awaitable[None]]
"""Records how many parts of a delivery have been sent, so that a retry starts after them."""


class Channel(Protocol):
    """A way to reach people. It passes what they write to `Inbox.accept`, with a `route` for the answer."""

    name: str
    rules: str  # told to the model under [CHANNEL]

    async def run(self) -> None:
        """Listens for as long as the service runs."""

    async def deliver(self, delivery: Delivery, progress: Progress) -> None:
        """Raise `Unavailable` to be tried again, and any other `Refused` to give up."""

    def status(self) -> Json: ...


class Outbox:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.channels: dict[str, Channel] = {}
        self._sending: set[tuple[str, str]] = set()

    async def rules(self, inbound: Inbound) -> Json:
        channel = self.channels.get(inbound.channel)
        return {"channel_rules": channel.rules} if channel else {}

    async def run(self) -> None:
        async with asyncio.TaskGroup() as senders:
            while True:
                for place in deliveries.routes(self._parts.db.read):
                    if place not in self._sending and place[0] in self.channels:
                        self._sending.add(place)
                        senders.create_task(self._empty(*place))
                await self._parts.db.changed("deliveries")

    async def _empty(self, channel: str, route: str) -> None:
        pause = 1
        try:
            while delivery := deliveries.first(self._parts.db.read, channel, route):
                try:
                    await self._send(delivery)
                    pause = 1
                except Unavailable as why:
                    if pause == 1:
                        log.warning("A message for %s waits to be sent: %s", channel, why)
                    await self._parts.clock.sleep(pause)
                    pause = min(pause * 2, LONGEST_PAUSE)
        finally:
            self._sending.discard((channel, route))

    async def _send(self, delivery: Delivery) -> None:
        """Its records are insisted on: to try the delivery again would repeat it."""
        db = self._parts.db

        async def progress(parts: int) -> None:
            await db.insist(lambda tx: deliveries.advance(tx, delivery.id, parts))

        try:
            await self.channels[delivery.channel].deliver(delivery, progress)
        except Unavailable:
            raise
        except Exception as why:
            error = self._parts.config.secrets.hide(str(why)) or type(why).__name__
            log.warning(
                "A message for %s was given up: %s",
                delivery.channel,
                error,
                exc_info=not isinstance(why, Refused),
            )
            return await db.insist(lambda tx: deliveries.fail(tx, delivery, error))
        await db.insist(lambda tx: deliveries.finish(tx, delivery.id))
