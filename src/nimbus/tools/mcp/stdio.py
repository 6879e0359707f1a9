"""Runs a server as a child process, which does not outlive Nimbus."""

import asyncio
import json
import os
import shutil
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from nimbus.core.errors import Unavailable
from nimbus.core.settings.mcp import McpServerSettings
from nimbus.core.text import whole_json
from nimbus.tools.processes import environment

MAX_MESSAGE = 32 << 20
GRACE_SECONDS = 1  # to exit unasked once its input has ended

Log = Callable[[str], None]
Transport = AbstractAsyncContextManager[tuple[Any, Any]]

# A shell that waits on a pipe from us, then ends the server's process group. The pipe closes however
# Nimbus ends, kill -9 included, so one path serves a reconnect, a shutdown and a crash.
_TETHER = """
read _
kill -s TERM -- "-$1" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; kill -s 0 -- "-$1" || exit; done
kill -s KILL -- "-$1"
"""


def open_stdio(settings: McpServerSettings, workspace: Path, log: Log) -> Transport:
    """With no `cwd` set it runs in `workspace`, so that where Nimbus was started makes no difference."""
    own = {name: value.get_secret_value() for name, value in settings.env.items()}
    env = environment() | own
    if not settings.cwd:
        workspace.mkdir(parents=True, exist_ok=True)
    cwd = Path(settings.cwd or workspace).expanduser()
    program, *arguments = (_expanded(word) for word in settings.command)
    if not cwd.is_dir():
        raise Unavailable(f"its folder {cwd} does not exist")
    found = shutil.which(cwd.absolute() / program if os.sep in program else program, path=env.get("PATH"))
    if found is None:
        raise Unavailable(f"the program {program} was not found")
    if sys.platform == "win32":  # there the library uses a job object, to the same end
        return stdio_client(StdioServerParameters(command=found, args=arguments, env=env, cwd=cwd))
    return _tethered([found, *arguments], env, cwd, log)


def _expanded(word: str) -> str:
    return str(Path.home()) + word[1:] if word.startswith("~/") else word


@asynccontextmanager
async def _tethered(
    command: list[str], env: dict[str, str], cwd: Path, log: Log
) -> AsyncIterator[tuple[Any, Any]]:
    tether = None
    server = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env, cwd=cwd, limit=MAX_MESSAGE,
        start_new_session=True,
    )  # fmt: skip
    outgoing, to_write = anyio.create_memory_object_stream[SessionMessage]()
    pumps = [asyncio.create_task(_write(server, to_write)), asyncio.create_task(_log_errors(server, log))]
    try:
        tether = await asyncio.create_subprocess_exec(
            "/bin/sh", "-c", _TETHER, "nimbus-tether", str(server.pid),
            stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env=environment(),
            start_new_session=True,
        )  # fmt: skip
        with outgoing, to_write:
            yield _read(server, log), outgoing
    finally:
        await _end(server, tether, pumps)


async def _end(server: Process, tether: Process | None, pumps: list[asyncio.Task[None]]) -> None:
    assert server.stdin
    server.stdin.close()
    try:
        if tether is None:
            server.kill()
        with suppress(TimeoutError):
            await asyncio.wait_for(server.wait(), GRACE_SECONDS)
    finally:
        if tether and tether.stdin:
            tether.stdin.close()
            await tether.wait()
        for pump in pumps:
            pump.cancel()


async def _read(server: Process, log: Log) -> AsyncIterator[SessionMessage]:
    assert server.stdout
    try:
        async for line in server.stdout:
            text = line.decode(errors="replace")
            try:
                message = jsonrpc_message_adapter.validate_python(whole_json(json.loads(text)), by_name=False)
            except (ValueError, RecursionError):  # a banner, or a stray print
                log(text)
            else:
                yield SessionMessage(message)
    except ValueError:
        log(f"It sent a message of over {MAX_MESSAGE >> 20} MiB.")


async def _write(server: Process, messages: AsyncIterator[SessionMessage]) -> None:
    assert server.stdin
    with suppress(OSError, RuntimeError):  # it has gone, and the reader says so
        async for sent in messages:
            server.stdin.write(
                f"{sent.message.model_dump_json(by_alias=True, exclude_unset=True)}\n".encode()
            )
            await server.stdin.drain()


async def _log_errors(server: Process, log: Log) -> None:
    assert server.stderr
    while True:
        with suppress(ValueError):  # an endless line is dropped
            if not (line := await server.stderr.readline()):
                return
            log(line.decode(errors="replace"))
