"""Runs one program for a limited time, without our secrets, and leaves none of its processes behind."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nimbus.children.environment import environment as environment
from nimbus.core.errors import Refused

OUTPUT_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Finished:
    output: str  # standard output and standard error, as they came
    ending: str


class _Watcher(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.output = bytearray()
        self.over = asyncio.Event()  # it has exited, or has written too much
        self.closed = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.output += data[: OUTPUT_BYTES - len(self.output)]
        if len(self.output) == OUTPUT_BYTES:
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


async def run(argv: Sequence[str], folder: Path, seconds: float) -> Finished:
    try:
        process, watcher = await asyncio.get_running_loop().subprocess_exec(
            _Watcher,
            *argv,
            cwd=folder,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Refused(f"{argv[0]} could not be started: {error}") from None
    try:
        await _wait(watcher.over, seconds)
    finally:
        status = process.get_returncode()
        _end_tree(process.get_pid(), running=status is None)
        await _wait(watcher.closed, 1)  # for what is still in the pipe
        process.close()
    if len(watcher.output) == OUTPUT_BYTES:
        ending = f"Stopped: more than {OUTPUT_BYTES >> 20} MB of output."
    else:
        ending = (
            f"Stopped: still running after {seconds:g} s." if status is None else f"Exit status {status}."
        )
    return Finished(watcher.output.decode(errors="replace"), ending)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _end_tree(pid: int, *, running: bool) -> None:
    """The tree has the children that left the group; the group has those whose parent is gone."""
    import psutil

    tree = []
    with suppress(psutil.Error):
        if running:
            tree = [root := psutil.Process(pid), *root.children(recursive=True)]
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
    for process in tree:
        with suppress(psutil.Error):
            process.kill()
