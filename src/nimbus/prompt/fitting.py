"""Fits a chat's messages into the room that a prompt has for them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from nimbus.core.text import size
from nimbus.prompt.context import Line

WORTH_CLIPPING = 400  # bytes
GAP = " […] "


def newest(window: Sequence[Line], room: int, weight: Callable[[Line], int]) -> list[Line]:
    """The message that straddles the limit loses its middle."""
    kept: list[Line] = []
    for line in reversed(window):
        if weight(line) > room:
            clipped = _without_middle(line, room, weight)
            return [*clipped, *reversed(kept)]
        kept.append(line)
        room -= weight(line)
    return kept[::-1]


def _without_middle(line: Line, room: int, weight: Callable[[Line], int]) -> list[Line]:
    data = line.text.encode()
    around = weight(line) - len(data)
    half = (room - around - size(GAP)) // 2
    if half * 2 < WORTH_CLIPPING:
        return []
    text = data[:half].decode(errors="ignore") + GAP + data[-half:].decode(errors="ignore")
    return [replace(line, text=text)]
