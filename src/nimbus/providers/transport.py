"""Sends a request to a host, within its limits on time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any
from urllib.request import getproxies

import httpx2
from pydantic_core import to_json

from nimbus import __version__
from nimbus.core.failures import Cause, Failure
from nimbus.core.hosts import Host
from nimbus.core.text import one_line, whole_json
from nimbus.core.transcript import Json, Round
from nimbus.providers.direct import Direct
from nimbus.wire import dialects
from nimbus.wire.documents import decode
from nimbus.wire.errors import classify, presentable
from nimbus.wire.exchange import Piece, Reader, Request
from nimbus.wire.reading import MAX_STREAM

AGENT = {"user-agent": f"nimbus/{__version__}"}
LINGER_SECONDS = 5  # after an answer's end, for its usage and for the connection to become reusable
# A proxy cannot reach this machine's own servers, and would read their keys on the way.
_DIRECT = dict.fromkeys(("all://localhost", "all://127.0.0.0/8", "all://[::1]"))


class _Broken(Failure):
    """A fault of the connection, and not of what came over it."""


class Transport:
    def __init__(self, client: httpx2.AsyncClient | None = None) -> None:
        self._client = client
        self._direct = None if client or getproxies().keys() & {"http", "https", "all"} else Direct()

    def client(self) -> httpx2.AsyncClient:
        """For uploads, and behind a proxy. Raises `Failure`."""
        if self._client is None:
            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=16, keepalive_expiry=50)
            try:
                self._client = httpx2.AsyncClient(limits=limits, timeout=None, headers=AGENT, mounts=_DIRECT)
            except (ValueError, ImportError, OSError) as why:  # its message may quote a proxy's password
                fault = f"The environment's proxy or certificates cannot be used ({type(why).__name__})."
                raise Failure(Cause.NETWORK, fault) from None
        return self._client

    async def aclose(self) -> None:
        if self._direct:
            self._direct.close()
        if self._client:
            await self._client.aclose()

    async def ask(self, request: Request, seconds: float, heard: Callable[[list[Piece]], None]) -> Round:
        """One round, streamed. Raises nothing but `Failure`."""
        host, rendered = request.host, dialects.render(request)
        now = asyncio.get_running_loop().time
        end, limits = now() + seconds, host.timeouts
        waiting_for = f"No answer began within {min(limits.first_token, seconds):g} s."
        reader: Reader | None = None
        try:
            async with (
                asyncio.timeout(min(limits.first_token, seconds)) as limit,
                self._open(host, "POST", rendered.url, rendered.headers, rendered.body) as response,
            ):
                reader = dialects.reader(request, response.status_code, response.headers)
                async for chunk in response.aiter_bytes():
                    had_ended = reader.ended
                    if pieces := reader.feed(chunk):
                        heard(pieces)
                    if reader.ended and (pieces or not had_ended):
                        limit.reschedule(min(now() + LINGER_SECONDS, end))
                    elif reader.started and not reader.ended:
                        limit.reschedule(min(now() + limits.idle, end))
                        waiting_for = f"The answer stalled for {limits.idle:g} s."
        except TimeoutError:
            failure = Failure(Cause.TIMEOUT, "The turn's time ran out." if now() >= end else waiting_for)
        except _Broken as broken:
            failure = Failure(broken.cause, broken.message)
        else:
            return reader.close()
        if reader is None:
            raise failure
        return reader.cut(failure)

    async def call(
        self,
        host: Host,
        method: str,
        url: str,
        body: Json | None = None,
        *,
        headers: dict[str, str] | None = None,
        seconds: float = 30,
    ) -> Any:
        """Any other JSON route. Raises nothing but `Failure`."""
        headers = dialects.auth_headers(host) | {"content-type": "application/json"} | (headers or {})
        data = bytearray()
        try:
            async with asyncio.timeout(seconds), self._open(host, method, url, headers, body) as response:
                async for chunk in response.aiter_bytes():
                    data += chunk
                    if len(data) > MAX_STREAM:
                        raise Failure(Cause.SERVER, f"The answer is over {MAX_STREAM >> 20} MiB.")
        except TimeoutError:
            raise Failure(Cause.TIMEOUT, f"No answer within {seconds:g} s.") from None
        if not response.is_success:
            raise classify(response.status_code, bytes(data), response.headers, [host.key])
        try:
            return whole_json(decode(data.decode("utf-8-sig", "replace") or "{}"))
        except ValueError:
            raise Failure(Cause.SERVER, "The answer is not JSON. Check base_url.") from None

    @asynccontextmanager
    async def _open(
        self, host: Host, method: str, url: str, headers: dict[str, str], body: Json | None
    ) -> AsyncIterator[httpx2.Response]:
        try:
            request = httpx2.Request(
                method,
                url,
                headers=AGENT | headers,
                content=None if body is None else to_json(body),
                extensions={"timeout": {"connect": host.timeouts.connect}},
            )
            if self._direct:
                response = await self._direct.send(request, host.timeouts.connect)
            else:
                response = await self.client().send(request, stream=True)
            try:
                yield response
            finally:
                await response.aclose()
        except httpx2.TimeoutException:
            raise _Broken(Cause.TIMEOUT, f"No connection within {host.timeouts.connect:g} s.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as why:  # a TLS fault comes as an OSError
            detail = one_line(str(why)) or type(why).__name__
            raise _Broken(Cause.NETWORK, presentable(detail, [host.key])) from None
