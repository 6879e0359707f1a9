"""Follows one turn for a client that wants it as it happens."""

import asyncio
from collections.abc import AsyncGenerator

from nimbus.core.inbound import Inbound
from nimbus.core.outcome import Status
from nimbus.core.transcript import Json
from nimbus.engine.assistant import Assistant
from nimbus.engine.events import Watcher
from nimbus.web.answers import HEARTBEAT_SECONDS

STREAMED = ("delta", "reset", "thinking", "tool_call", "tool_result", "notice")


async def follow(assistant: Assistant, inbound: Inbound) -> AsyncGenerator[list[Json], None]:
    """Accepts the message, then gives its events in batches. The last is always `done`."""

    async def batches() -> AsyncGenerator[list[Json], None]:
        with assistant.parts.bus.watch(inbound.actor.person, inbound.chat) as watcher:
            turn = await assistant.inbox.accept(inbound)
            yield []
            async for batch in _events(assistant, inbound, turn, watcher):
                yield batch

    await anext(started := batches())  # so that a refusal is an HTTP error, not an event
    return started


async def _events(
    assistant: Assistant, inbound: Inbound, turn: str, watcher: Watcher
) -> AsyncGenerator[list[Json], None]:
    ending, shown = asyncio.create_task(assistant.inbox.outcome(inbound.actor.person, turn)), ""
    ending.add_done_callback(lambda _: watcher.close())
    try:
        yield []
        while (events := await watcher.take(HEARTBEAT_SECONDS)) or not watcher.closed:
            batch = [event.public() for event in events if event.turn == turn and event.type in STREAMED]
            for event in batch:
                shown = (
                    shown + event["text"]
                    if event["type"] == "delta"
                    else ""
                    if event["type"] == "reset"
                    else shown
                )
            yield batch
        outcome = await ending
    finally:
        ending.cancel()
    where = {"chat": inbound.chat, "turn": turn}
    if (
        outcome.status is Status.OK and shown != outcome.reply
    ):  # a command, a repeat, or a client that fell behind
        yield [{"type": "reset", **where}] * bool(shown) + [{"type": "delta", **where, "text": outcome.reply}]
    yield [{"type": "done", **outcome.public()}]
