"""Telegram as a channel. It follows the settings, so a new token needs no restart."""

import asyncio

from nimbus.core.errors import Unavailable
from nimbus.core.transcript import Json
from nimbus.engine.assistant import Assistant
from nimbus.engine.outbox import Progress
from nimbus.store.deliveries import Delivery
from nimbus.telegram import roster
from nimbus.telegram.bot_api import BotApi
from nimbus.telegram.drafts import Drafts
from nimbus.telegram.poller import Poller
from nimbus.telegram.sender import Sender


class Telegram:
    name = roster.CHANNEL
    rules = (
        "It is read on a phone: be brief, and use no tables. Do not also send the reply with reply.telegram."
    )

    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self._config = assistant, assistant.parts.config
        self._changed = asyncio.Event()
        self._poller: Poller | None = None
        self._sender: Sender | None = None
        self._config.listeners.append(lambda settings: self._changed.set())

    def status(self) -> Json:
        return self._poller.status() if self._poller else {"state": "off"}

    async def deliver(self, delivery: Delivery, progress: Progress) -> None:
        if not self._sender:
            raise Unavailable("Telegram is not connected.")
        await self._sender.deliver(delivery, progress)

    async def run(self) -> None:
        while True:
            settings = self._config.settings.telegram
            if not (token := settings.token.get_secret_value()):
                await self._until_changed()
                continue
            await self._assistant.parts.db.write(lambda tx: roster.follow(tx, settings))  # noqa: B023
            api = BotApi(settings.api_url, token)
            try:
                self._poller, self._sender = Poller(self._assistant, api), Sender(self._assistant, api)
                async with asyncio.TaskGroup() as group:
                    drafts = Drafts(self._assistant.parts, self._sender)
                    tasks = [group.create_task(self._poller.run()), group.create_task(drafts.run())]
                    await self._until_changed()
                    for task in tasks:
                        task.cancel()
            finally:
                self._poller = self._sender = None
                await api.close()

    async def _until_changed(self) -> None:
        before = self._config.settings.telegram
        while self._config.settings.telegram == before:
            await self._changed.wait()
            self._changed.clear()
