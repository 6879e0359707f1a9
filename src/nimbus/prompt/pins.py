"""Keeps the pinned memories from filling a model's window, which would fail every turn."""

from dataclasses import replace

from nimbus.core.hosts import Host
from nimbus.core.text import size
from nimbus.prompt.context import Context

LABEL_BYTES = 24  # what a prompt puts before each memory


def with_pins_that_fit(context: Context, host: Host) -> tuple[Context, list[str]]:
    """Those that bear most on the message stay. Also returns a notice if any was left out."""
    pinned = [memory for memory in context.recalled if memory.pinned]
    room = host.context_tokens * 3 // 4  # in bytes, so about a fifth of the window
    left_out = set()
    for memory in sorted(pinned, key=lambda memory: memory.percent, reverse=True):
        needed = size(memory.content) + LABEL_BYTES
        if needed <= room:
            room -= needed
        else:
            left_out.add(memory)
    if not left_out:
        return context, []
    notice = (
        f"{len(left_out)} of your {len(pinned)} pinned memories did not fit this model's window. "
        "Unpin some under Settings → Memory."
    )
    kept = tuple(memory for memory in context.recalled if memory not in left_out)
    return replace(context, recalled=kept), [notice]
