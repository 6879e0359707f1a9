"""Takes a deleted memory, or the lines quoted from a deleted chat, out of other text."""

import json
import re
from collections.abc import Iterable
from typing import Protocol

from nimbus.core.text import one_line

GONE = "[deleted]"
OPENING = 24  # characters by which a text is known even where the rest was cut off
_ORDINARY = re.compile(r"[a-z_.]*|.{,3}")  # such a text also stands in places that have nothing to do with it
_SPEAKERS = ("user", "assistant", "trigger", "thinking", "tool_call", "tool_result", "subagent")


class Eraser(Protocol):
    marks: frozenset[str]
    """A text or a JSON document that has none of these has nothing to erase."""

    def __call__(self, text: str) -> str: ...


class MemoryEraser:
    def __init__(self, contents: Iterable[str]) -> None:
        telling = [content for content in contents if not _ORDINARY.fullmatch(content)]
        wordings = _also_escaped([*telling, *map(one_line, telling)])
        self._wordings = sorted(wordings, key=len, reverse=True)
        self.marks = _also_escaped(wording[:OPENING] for wording in wordings)

    def __call__(self, text: str) -> str:
        for wording in self._wordings:
            text = _without(text, wording)
        return text


class ChatEraser:
    def __init__(self, chat: str) -> None:
        self.marks = _also_escaped(f" {chat} {speaker}: " for speaker in _SPEAKERS)
        self._lines = re.compile(rf"\d{{4}}-\d\d-\d\d \d\d:\d\d {re.escape(chat)} \w+: .*")

    def __call__(self, text: str) -> str:
        return self._lines.sub(GONE, text)


def quoted(when: str, chat: str, speaker: str, text: str) -> str:
    """A line of one chat as it is shown in another, in the form that `ChatEraser` finds."""
    return f"{when} {chat} {speaker}: {one_line(text)}"


def _also_escaped(texts: Iterable[str]) -> frozenset[str]:
    forms = set()
    for text in texts:
        forms |= {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
    return frozenset(forms)


def _without(text: str, wording: str) -> str:
    kept: list[str] = []
    done = 0
    start = text.find(wording[:OPENING])
    while start >= 0:
        found = text[start : start + len(wording)]
        end = start + next((n for n, letter in enumerate(found) if letter != wording[n]), len(found))
        is_whole = end - start == len(wording) and not _splits_a_number(text, start, end)
        if is_whole or text.startswith("…", end):
            kept += [text[done:start], GONE]
            done = end
        start = text.find(wording[:OPENING], end)
    return "".join([*kept, text[done:]])


def _splits_a_number(text: str, start: int, end: int) -> bool:
    """Deleting "Locker 1" must leave "Locker 12" alone."""
    pairs = (text[edge - 1 : edge + 1] for edge in (start, end) if edge)
    return any(len(pair) == 2 and pair.isdigit() for pair in pairs)
