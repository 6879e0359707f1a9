"""The HTTP server, without uvicorn's own signal handling and its ten wake-ups a second."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.types import ASGIApp

from nimbus.core.errors import Unavailable

CLOSING_SECONDS = 2


def bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as why:
        reason = (why.strerror or str(why)).partition(" (")[0]
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {reason}. Choose another with --port or --host."
        ) from None


def url_of(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


@asynccontextmanager
async def serving(app: ASGIApp, listening: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        interface="asgi3",
        log_config=None,
        access_log=False,
        timeout_keep_alive=75,
    )
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([listening])
    try:
        yield
    finally:
        for accepting in server.servers:
            accepting.close()
        await asyncio.sleep(0)  # a connection that was just accepted is listed only now
        for connection in list(server.server_state.connections):
            connection.shutdown()
        if answering := server.server_state.tasks:
            await asyncio.wait(answering, timeout=CLOSING_SECONDS)
