"""Kept-alive HTTP/1.1 connections to providers, parsed by httptools.

httpx2's own transport parses in Python, which was a fifth of a turn's CPU. It still serves where a proxy is set.
"""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from functools import cached_property
from typing import cast

import aiohappyeyeballs
import httptools
import httpx2

MAX_IDLE, IDLE_SECONDS = 16, 50
MAX_HEAD = 1 << 20
NEXT_ADDRESS_SECONDS = 0.25  # so that a broken IPv6 route costs no more than this

Origin = tuple[str, str, int]


class _Connection(asyncio.Protocol):
    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.answer: _Answer | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.socket = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self.answer:
            self.answer.feed(data)
        else:  # such as a 408, which must not pass for the next request's answer
            self.socket.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        if self.answer:
            self.answer.cut(exc)


class _Answer(httpx2.AsyncByteStream):
    """The parser calls its `on_` methods."""

    def __init__(self, pool: "Direct", connection: _Connection) -> None:
        self._pool, self._connection = pool, connection
        self._parser = httptools.HttpResponseParser(self)
        self._news = asyncio.Event()
        self._status = self._bytes_since_body = 0
        self._headers: list[tuple[bytes, bytes]] = []
        self._body: list[bytes] = []
        self._ended = self._reusable = False
        self._fault: Exception | None = None

    def feed(self, data: bytes) -> None:
        self._bytes_since_body += len(data)
        try:
            self._parser.feed_data(data)
            if self._bytes_since_body > MAX_HEAD:
                raise httptools.HttpParserError("its headers do not end")
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as why:
            self._fault = httpx2.RemoteProtocolError(f"The answer is not valid HTTP: {why}")
            self._connection.socket.abort()
        self._news.set()

    def cut(self, why: Exception | None) -> None:
        framed = any(name.lower() in (b"content-length", b"transfer-encoding") for name, _ in self._headers)
        self._ended |= bool(self._status) and not (framed or why or self._fault)  # it ends by closing
        self._fault = self._fault or httpx2.ReadError(str(why or "") or "The connection closed too early.")
        self._news.set()

    def on_message_begin(self) -> None:
        if self._ended:
            raise ValueError("a second answer")
        self._headers = []

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name, value))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self._status = status

    def on_body(self, body: bytes) -> None:
        self._body.append(body)
        self._bytes_since_body = 0

    def on_message_complete(self) -> None:
        self._ended, self._reusable = bool(self._status), self._parser.should_keep_alive()

    async def response(self) -> httpx2.Response:
        while not self._status:
            await self._more()
        return httpx2.Response(self._status, headers=self._headers, stream=self)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._body or not self._ended:
            if pieces := self._body:
                self._body = []
                yield b"".join(pieces)
            else:
                await self._more()

    async def _more(self) -> None:
        if self._fault:
            raise self._fault
        self._news.clear()
        await self._news.wait()

    async def aclose(self) -> None:
        connection, self._connection.answer = self._connection, None
        del self._parser  # it refers back to this
        if self._ended and self._reusable and not (self._fault or connection.socket.get_write_buffer_size()):
            self._pool.keep(connection)
        else:
            connection.socket.abort()


class Direct:
    def __init__(self) -> None:
        self._idle: dict[_Connection, asyncio.TimerHandle] = {}

    async def send(self, request: httpx2.Request, connect_seconds: float) -> httpx2.Response:
        """The caller reads the response without pause, and closes it."""
        url = request.url
        lines = [
            b"%s %s HTTP/1.1" % (request.method.encode(), url.raw_path),
            *map(b": ".join, request.headers.raw),
        ]
        if any(b"\r" in line or b"\n" in line for line in lines):
            raise httpx2.LocalProtocolError("A header holds a line break.")
        origin = (url.scheme, url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80))
        connection = self._reuse(origin) or await self._connect(origin, connect_seconds)
        if connection.socket.is_closing():
            raise httpx2.ConnectError("The connection closed at once.")
        answer = connection.answer = _Answer(self, connection)
        try:
            connection.socket.write(b"\r\n".join([*lines, b"", request.content]))
            return await answer.response()
        except BaseException:
            await answer.aclose()
            raise

    def keep(self, connection: _Connection) -> None:
        self._idle[connection] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._drop, connection)
        if len(self._idle) > MAX_IDLE:
            self._drop(next(iter(self._idle)))

    def close(self) -> None:
        for connection in list(self._idle):
            self._drop(connection)

    def _drop(self, connection: _Connection) -> None:
        self._idle.pop(connection).cancel()
        connection.socket.abort()

    def _reuse(self, origin: Origin) -> _Connection | None:
        for connection in reversed(self._idle):
            if connection.origin == origin and not connection.socket.is_closing():
                self._idle.pop(connection).cancel()
                return connection
        return None

    async def _connect(self, origin: Origin, seconds: float) -> _Connection:
        (scheme, host, port), loop = origin, asyncio.get_running_loop()
        tls, name = (self._tls, host) if scheme == "https" else (None, None)
        try:
            async with asyncio.timeout(seconds):
                addresses = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
                opened = await aiohappyeyeballs.start_connection(
                    addresses, happy_eyeballs_delay=NEXT_ADDRESS_SECONDS
                )
                _, connection = await loop.create_connection(
                    lambda: _Connection(origin), sock=opened, ssl=tls, server_hostname=name
                )
        except TimeoutError:
            raise httpx2.ConnectTimeout("") from None
        return connection

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return httpx2.create_ssl_context()
