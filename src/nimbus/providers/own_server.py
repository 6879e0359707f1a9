"""Asks llama.cpp's server what it can do. Without a tool template it drops tools and reports no error."""

from dataclasses import replace

from nimbus.core.failures import Cause, Failure
from nimbus.core.hosts import Dialect, Host
from nimbus.core.ports import Clock
from nimbus.core.transcript import Mode
from nimbus.providers.transport import Transport

FRESH_SECONDS = 600  # the owner may load another model there
ANSWER_SECONDS = 1


class OwnServers:
    def __init__(self, clock: Clock, transport: Transport) -> None:
        self._clock, self._transport = clock, transport
        self._known: dict[str, tuple[float, object]] = {}

    async def adjusted(self, host: Host, window_is_set: bool) -> Host:
        if host.dialect is not Dialect.CHAT or not host.url.startswith("http://"):
            return host
        match await self._properties(host):
            case {
                "chat_template_caps": {"supports_tools": tools},
                "default_generation_settings": {"n_ctx": int(window)},
            }:
                modes = host.modes if tools else (Mode.INLINE, Mode.SCHEMA, Mode.PLAIN)
                return replace(
                    host,
                    modes=modes,
                    context_tokens=host.context_tokens if window_is_set else window or host.context_tokens,
                )
        return host

    async def _properties(self, host: Host) -> object:
        until, known = self._known.get(host.url, (float("-inf"), None))
        if self._clock.monotonic() >= until:
            try:
                url = f"{host.url.removesuffix('/v1')}/props"
                known = await self._transport.call(host, "GET", url, seconds=ANSWER_SECONDS)
            except Failure as failure:
                if failure.cause is Cause.NETWORK:  # it is down, which says nothing of what it is
                    return known
            self._known[host.url] = (self._clock.monotonic() + FRESH_SECONDS, known)
        return known
