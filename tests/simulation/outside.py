"""Tools and a channel whose effects outlive the process, and so can be counted."""

import asyncio
from dataclasses import dataclass

from nimbus.core.errors import Unavailable
from nimbus.tools.tool import Caller, tool


class Ledger:
    def __init__(self, process):
        self._process, self._world = process, process.world

    @tool("look", read_only=True)
    async def look(self, caller: Caller, entry: str) -> str:
        """Read an entry."""
        return await self._run(self._world.looked, caller, entry)

    @tool("book")
    async def book(self, caller: Caller, entry: str) -> str:
        """Add an entry."""
        return await self._run(self._world.booked, caller, entry)

    @tool("guarded", approval="why")
    async def guarded(self, caller: Caller, entry: str) -> str:
        """Add an entry, if the person agrees."""
        if entry not in self._world.approved:
            self._world.complaints.append(f"{entry} ran without approval")
        return await self._run(self._world.booked, caller, entry)

    def why(self, caller, arguments):
        return "It cannot be undone."

    async def _run(self, runs, caller, entry):
        self._process.point("before tool")
        runs.append((caller.turn, entry, self._process.number))
        await asyncio.sleep(self._world.faults.delay(self._world.tool_seconds * 2))
        self._process.point("after tool")
        return f"ok {entry}"


@dataclass(frozen=True)
class Sent:
    route: str
    delivery: int
    part: int
    text: str
    process: int


class Wire:
    """A channel with no idempotency key. Like Telegram, it sends a long text in parts."""

    name, rules = "wire", ""

    def __init__(self, process):
        self._process, self._world = process, process.world

    async def deliver(self, delivery, progress):
        world, parts = self._world, delivery.payload.get("text", delivery.kind).split("\n\n")
        for number in range(delivery.sent_parts, len(parts)):
            self._process.point("before delivery")
            if world.faults.channel_is_down():
                raise Unavailable("The channel is down.")
            world.sent.append(Sent(delivery.route, delivery.id, number, parts[number], self._process.number))
            await asyncio.sleep(world.faults.delay(0.1))
            self._process.point("after delivery")
            if number + 1 < len(parts):
                await progress(number + 1)
