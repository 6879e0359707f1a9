"""Asks a server of the owner's what it is and what its model can do. Several drop what does not fit, silently."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import Any

from nimbus.core.failures import Cause, Failure
from nimbus.core.hosts import Dialect, Host
from nimbus.core.ports import Clock
from nimbus.core.settings.providers import ProviderSettings
from nimbus.core.transcript import Json, Mode
from nimbus.providers.transport import Transport
from nimbus.wire import servers
from nimbus.wire.servers import Facts, Server

FRESH_SECONDS = 600  # the owner may load another model there
SILENT_SECONDS = 30  # until a server that gave no answer in time is asked again
ANSWER_SECONDS = 5
BUSY_SECONDS = 60  # for a server that is known to have the route
SMALL_UP_TO = 9.9e9  # parameters; a "9B" model has a little over nine billion
LEAST_OLLAMA_TOKENS = 8192  # its own default of 4,096 holds no conversation beside the prompt
WINDOW_ASSUMED = (
    "{host} does not say how much it can read, so Nimbus assumes {tokens:,} tokens and offers it fewer tools. "
    "Set its context window (context_tokens) under Providers & models."
)

_TELLING_ROUTES: tuple[str, ...] = ("/props", "/api/version", "/api/v1/models", "/api/v0/models")
_NO_ANSWER = (Cause.NETWORK, Cause.OVERLOADED, Cause.TIMEOUT)


class OwnServers:
    def __init__(self, clock: Clock, transport: Transport) -> None:
        self._clock = clock
        self._transport = transport
        self._known: dict[Host, tuple[float, Facts | None]] = {}

    async def adjusted(self, host: Host, section: ProviderSettings) -> Host:
        """Raises `Failure` for an Ollama that cannot be asked, since only its own route is safe."""
        facts = await self._facts(host) if host.dialect is Dialect.CHAT else Facts()
        if facts is None:
            return host
        if facts.server:
            host = replace(host, server=facts.server)
        if window := _window(facts, section):
            host = replace(host, context_tokens=window, window_assumed=False)
        if facts.tools is False:
            host = replace(host, modes=(Mode.INLINE, Mode.SCHEMA, Mode.PLAIN))
        if facts.vision is not None:
            host = replace(host, vision=facts.vision)
        if facts.parameters and section.small is None:
            host = replace(host, small=facts.parameters <= SMALL_UP_TO)
        if host.window_assumed and not facts.server and not host.warning:
            host = replace(host, warning=WINDOW_ASSUMED.format(host=host, tokens=host.context_tokens))
        return host

    async def _facts(self, host: Host) -> Facts | None:
        """None for a server that has never answered."""
        until, facts = self._known.get(host, (float("-inf"), None))
        if self._clock.monotonic() < until:
            return facts
        try:
            facts = await self._ask(host)
            # LM Studio tells the window only once the first request has loaded the model.
            seconds = 0 if facts.server is Server.LMSTUDIO else FRESH_SECONDS
        except Failure as failure:
            if failure.cause is Cause.MODEL_NOT_FOUND or (host.service == Server.OLLAMA and facts is None):
                raise
            seconds = SILENT_SECONDS if failure.cause is Cause.TIMEOUT else 0  # what it last said stands
        self._known[host] = (self._clock.monotonic() + seconds, facts)
        return facts

    async def _ask(self, host: Host) -> Facts:
        pages = await self._telling_pages(host)
        if "version" in pages["/api/version"] and (facts := await self._ollama(host)):
            return facts
        if "default_generation_settings" in pages["/props"]:
            return servers.llamacpp(pages["/props"], await self._page(host, "/v1/models"), host.model)
        return servers.lmstudio(pages["/api/v1/models"], pages["/api/v0/models"], host.model) or Facts()

    async def _telling_pages(self, host: Host) -> dict[str, Json]:
        """A route that hangs does not undo what another has told."""
        routes = _TELLING_ROUTES
        seconds: float = ANSWER_SECONDS
        if host.service == Server.OLLAMA:
            routes = ("/api/version",)
            seconds = min(BUSY_SECONDS, host.timeouts.first_token)
        asked = (self._page(host, route, seconds=seconds) for route in routes)
        answers = dict(zip(routes, await asyncio.gather(*asked, return_exceptions=True), strict=True))
        pages = {route: page for route, page in answers.items() if isinstance(page, dict) and page}
        errors = [answer for answer in answers.values() if isinstance(answer, BaseException)]
        if errors and not pages:
            raise errors[0]
        return defaultdict(dict, pages)

    async def _ollama(self, host: Host) -> Facts | None:
        """None for another program that also has /api/version."""
        named = {"model": host.model}
        try:
            shown = await self._call(host, "/api/show", named, BUSY_SECONDS)
        except Failure as failure:
            if failure.cause is Cause.MODEL_NOT_FOUND and host.model and host.model in failure.message:
                raise Failure(failure.cause, f"{failure}. `ollama pull {host.model}` gets it.") from None
            if failure.cause in _NO_ANSWER:
                raise
            return None
        if not isinstance(shown, dict) or "model_info" not in shown:
            return None
        facts = servers.ollama(shown, await self._page(host, "/api/ps"), host)
        if not facts.window and host.window_assumed:
            # The window that the owner gave Ollama shows only once a model is loaded.
            await self._page(host, "/api/generate", named, host.timeouts.first_token)
            facts = servers.ollama(shown, await self._page(host, "/api/ps"), host)
        return facts

    async def _page(
        self, host: Host, route: str, body: Json | None = None, seconds: float = ANSWER_SECONDS
    ) -> Json:
        """Empty where the server has no such route."""
        try:
            page = await self._call(host, route, body, seconds)
        except Failure as failure:
            if failure.cause in _NO_ANSWER:
                raise
            return {}
        return page if isinstance(page, dict) else {}

    async def _call(self, host: Host, route: str, body: Json | None, seconds: float) -> Any:
        method = "POST" if body else "GET"
        return await self._transport.call(host, method, host.address_at_root(route), body, seconds=seconds)


def _window(facts: Facts, section: ProviderSettings) -> int:
    """0 where the server adds nothing to what was known."""
    if facts.server is Server.OLLAMA:  # each request tells it the window
        wanted = section.context_tokens or max(facts.window, LEAST_OLLAMA_TOKENS)
        return min(wanted, facts.largest_window or wanted)
    return min(facts.window, section.context_tokens or facts.window)
