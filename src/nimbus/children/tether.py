"""Ends a child, and all that it started, when we are done with it or are killed."""

import asyncio
import secrets
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nimbus.children.environment import environment

# A shell that waits on a pipe from us. The pipe closes however Nimbus ends, kill -9 included, so one path
# serves a finished job, a shutdown and a crash. It signals the child's process group and, on Linux, whatever
# left that group but still has the mark in its environment. It succeeds if it found anything to end.
_WATCH = """
mark=$1
read group
read _
signal() {
    found=1
    [ -n "$group" ] && kill -s "$1" -- "-$group" && found=0
    for file in $(grep -lsF "$mark=" /proc/[0-9]*/environ); do
        process=${file%/environ}
        kill -s "$1" "${process#/proc/}" && found=0
    done
    return $found
}
signal TERM || exit 1
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; signal 0 || exit 0; done
signal KILL
exit 0
"""


class Tether:
    def __init__(self, mark: str, watcher: Process | None) -> None:
        self._watcher = watcher
        self.mark = {mark: "1"}  # for the child's environment

    def hold(self, pid: int) -> None:
        """The child must have been started with `start_new_session=True`."""
        if self._watcher and self._watcher.stdin:
            self._watcher.stdin.write(b"%d\n" % pid)

    @property
    def ended_something(self) -> bool:
        """Whether any process was still running when the block was left."""
        return self._watcher is not None and self._watcher.returncode == 0


@asynccontextmanager
async def tethered() -> AsyncIterator[Tether]:
    """Start one child inside the block, with `tether.mark` in its environment, and `hold` it."""
    mark = f"NIMBUS_CHILD_{secrets.token_hex(8)}"
    if sys.platform == "win32":  # it has no such shell, so the caller's own kill must do
        yield Tether(mark, None)
        return
    watcher = await asyncio.create_subprocess_exec(
        *("/bin/sh", "-c", _WATCH, "nimbus-tether", mark),
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        env=environment() | {"PATH": f"/usr/bin:/bin:{environment()['PATH']}"},
        start_new_session=True,
    )
    assert watcher.stdin
    try:
        yield Tether(mark, watcher)
    finally:
        watcher.stdin.close()
        await watcher.wait()
