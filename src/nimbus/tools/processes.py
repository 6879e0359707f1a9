"""Runs one program for a limited time, without our secrets, and leaves none of its processes behind."""

import asyncio
import string
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from nimbus.children.environment import environment
from nimbus.children.tether import tethered
from nimbus.core.errors import Refused

OUTPUT_BYTES = 16 << 20
LONGEST_KEY = 4096
KEY_ALPHABET = string.ascii_letters + string.digits + string.punctuation
BACKGROUND = "What the command left running in the background was ended: nothing outlives its command."


@dataclass(frozen=True, slots=True)
class Finished:
    output: str  # standard output and standard error, as they came
    ending: str
    notices: tuple[str, ...] = ()  # of anything that did not end by itself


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
    with ExitStack() as cleanup:
        async with tethered() as tether:
            process, watcher = await _start(argv, folder, environment() | tether.mark)
            cleanup.callback(process.close)
            tether.hold(process.get_pid())
            try:
                await _wait(watcher.over, seconds)
            finally:
                status = process.get_returncode()
                if status is None:
                    _end_tree(process.get_pid())
        await _wait(watcher.closed, 1)  # for what is still in the pipe

    output = watcher.output.decode(errors="replace")
    if len(watcher.output) == OUTPUT_BYTES:
        # The last word was cut, and half of a key would not be recognised.
        output = output[:-LONGEST_KEY] + output[-LONGEST_KEY:].rstrip(KEY_ALPHABET)
        return _stopped(output, f"more than {OUTPUT_BYTES >> 20} MB of output")
    if status is None:
        return _stopped(output, f"still running after {seconds:g} s")
    notices = (BACKGROUND,) if tether.ended_something else ()
    return Finished(output, " ".join([f"Exit status {status}.", *notices]), notices)


def _stopped(output: str, why: str) -> Finished:
    return Finished(output, f"Stopped: {why}.", (f"A command was stopped: {why}.",))


async def _start(
    argv: Sequence[str], folder: Path, env: dict[str, str]
) -> tuple[asyncio.SubprocessTransport, _Watcher]:
    try:
        return await asyncio.get_running_loop().subprocess_exec(
            _Watcher,
            *argv,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Refused(f"{argv[0]} could not be started: {error}") from None


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _end_tree(pid: int) -> None:
    """On any system, this reaches the children that left the group. The tether reaches the orphans."""
    import psutil

    tree = []
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        tree = [root, *root.children(recursive=True)]
    for process in tree:
        with suppress(psutil.Error):
            process.kill()
