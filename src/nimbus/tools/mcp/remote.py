"""Reaches a server over HTTP."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client

from nimbus.core.secrets import Secrets
from nimbus.core.settings.mcp import McpServerSettings
from nimbus.tools.mcp.oauth import SignIn
from nimbus.tools.mcp.stdio import MAX_MESSAGE, Log

CONNECT_SECONDS = 15


@asynccontextmanager
async def open_remote(
    name: str, settings: McpServerSettings, folder: Path, log: Log, secrets: Secrets
) -> AsyncIterator[tuple[Any, Any]]:
    async def inspect(response: httpx2.Response) -> None:
        if response.is_error and response.request.method == "POST":
            log(f"HTTP {response.status_code} {response.reason_phrase}")
            if await _forgot_session(response):
                response.status_code = 404

    headers = httpx2.Headers({header: value.get_secret_value() for header, value in settings.headers.items()})
    auth = None if "authorization" in headers else SignIn(name, settings, folder, secrets).auth
    if settings.transport == "sse":
        async with sse_client(settings.url, dict(headers), CONNECT_SECONDS, 86_400, auth=auth) as streams:
            yield streams
        return
    limits = httpx2.Timeout(CONNECT_SECONDS, read=None)  # each request has a limit of its own
    async with (
        httpx2.AsyncClient(
            headers=headers, auth=auth, timeout=limits, event_hooks={"response": [inspect]}
        ) as http,
        streamable_http_client(
            settings.url, http_client=http, max_sse_event_size=MAX_MESSAGE, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


async def _forgot_session(response: httpx2.Response) -> bool:
    """The protocol says 404 for a session that has ended, but many servers say 400."""
    if response.status_code != 400 or MCP_SESSION_ID not in response.request.headers:
        return False
    return bool(re.search(rb"(?i)session|not initialized", await response.aread()))
