"""The configured servers, and their tools as ours."""

import asyncio
import json
from functools import partial
from pathlib import Path

from nimbus.core.errors import NotFound, Refused
from nimbus.core.people import Role
from nimbus.core.settings import Settings
from nimbus.core.text import shorten
from nimbus.core.transcript import Image, Json
from nimbus.store.config_file import Config
from nimbus.store.files import FileStore
from nimbus.tools.mcp.content import Answer
from nimbus.tools.mcp.listing import Listed, Listing
from nimbus.tools.mcp.ranking import rank
from nimbus.tools.mcp.server import Server
from nimbus.tools.registry import FORWARD, obstacle
from nimbus.tools.tool import Caller, Output, Tool, tool
from nimbus.tools.vision import for_vision, image_type

OFFERED = 10  # the rest are found by search, so that the prompt stays small
MATCHES = 6
PROJECT = "tools"  # where the files in results are kept


class Hub:
    def __init__(self, config: Config, files: FileStore, folder: Path) -> None:
        self._config, self._files, self.folder = config, files, folder
        self.servers: dict[str, Server] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._followed: Settings | None = None
        self._tools: list[Tool] = []
        self._made_from: list[tuple[Server, Listing]] = []

    def follow_settings(self) -> None:
        """Starts, replaces and ends servers to match the settings."""
        if self._followed is self._config.settings:
            return
        self._followed = self._config.settings
        wanted, before = self._followed.mcp, self.servers
        for name in before.keys() - wanted.keys():
            self._closing.add(task := asyncio.create_task(before[name].close()))
            task.add_done_callback(self._closing.discard)
        self.servers = {
            name: old
            if (old := before.get(name)) and old.settings == new
            else Server(name, new, self.folder, old)
            for name, new in wanted.items()
        }

    def server(self, name: str) -> Server:
        self.follow_settings()
        if name not in self.servers:
            raise NotFound(f"There is no MCP server {name[:40]}.")
        return self.servers[name]

    def restart(self, name: str) -> None:
        old = self.server(name)
        self.servers[name] = Server(name, old.settings, self.folder, old)

    async def ready(self) -> None:
        self.follow_settings()
        for server in list(self.servers.values()):
            await server.started()

    async def aclose(self) -> None:
        await asyncio.gather(*(server.close() for server in self.servers.values()), *self._closing)

    def tools(self) -> list[Tool]:
        listings = [(server, server.listing) for server in self.servers.values()]
        if listings != self._made_from:
            found = [(server, listed) for server, listing in listings for listed in listing.tools.values()]
            self._tools = [self._tool(*pair, offered=place < OFFERED) for place, pair in enumerate(found)]
            self._made_from = listings
        return self._tools

    @tool("tools.search", read_only=True, essential=True, available="hidden")
    async def search(self, caller: Caller, query: str) -> str:
        """Find more tools by what they do. Run one with tools.call."""
        specs = rank(query, [tool.spec for tool in self.hidden(caller)])[:MATCHES]
        found = (
            f"{s.name}: {shorten(s.description, 500)}\narguments: {json.dumps(s.parameters)}" for s in specs
        )
        return "\n\n".join(found) or f"No tool matches. The servers are: {', '.join(self.servers)}."

    @tool(FORWARD, essential=True, available="hidden")
    async def call(self, caller: Caller, name: str, arguments: Json | None = None) -> str:
        """Run a tool that tools.search found."""
        raise Refused("Give the name of the tool to run.")  # the registry forwards every other call

    def hidden(self, caller: Caller) -> list[Tool]:
        return [tool for tool in self.tools()[OFFERED:] if not obstacle(tool, caller)]

    def _tool(self, server: Server, listed: Listed, offered: bool) -> Tool:
        policy = server.settings.approval
        asks = policy == "always" or (policy == "writes" and not listed.read_only)
        why = f"The MCP server {server.name} is set to ask{' before a change' * (policy == 'writes')}."
        return Tool(
            f"{server.name}.{listed.name}",
            listed.description,
            schema=lambda: listed.parameters,
            run=partial(self._run, server, listed),
            read_only=listed.read_only,
            role=Role(server.settings.role),
            private=server.settings.role != "guest",
            outside=True,
            essential=True,
            listed=offered,
            approval=lambda caller, arguments: why * asks,
        )

    async def _run(self, server: Server, listed: Listed, caller: Caller, arguments: Json) -> Output:
        seconds = min(server.settings.timeout, self._config.settings.turn.deadline_seconds / 2)
        answer = await server.call(listed, arguments, seconds)
        return await asyncio.to_thread(self._kept, caller.actor.person, listed.name, answer)

    def _kept(self, person: int, name: str, answer: Answer) -> Output:
        """A file in a result goes to the file store, never into the prompt's text."""
        lines, images = [], list[Image]()
        for part in answer.parts:
            if isinstance(part, str):
                lines.append(part)
                continue
            ref = self._files.add(person, PROJECT, name + part.suffix, part.data)
            lines.append(f"({part.media_type}, {len(part.data)} bytes, saved as {ref})")
            try:
                images += [for_vision(ref.name, part.data)] if image_type(part.data) else []
            except Refused as why:
                lines.append(str(why))
        return Output("\n".join(lines), tuple(images[:4]), answer.failed)
