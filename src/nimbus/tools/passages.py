"""Finding and replacing passages in a file's text."""

import unicodedata

from nimbus.core.errors import Conflict, NotFound, Refused
from nimbus.core.text import one_line

LINES = 3
AROUND = 120


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def find(query: str, name: str, text: str) -> list[str] | None:
    """The best lines, if every word of the query is in the name or the text."""
    words = folded(query).replace('"', " ").split()
    everything = folded(f"{name}\n{text}")
    if not words or not all(word in everything for word in words):
        return None
    hits = []
    for number, line in enumerate(text.split("\n"), 1):
        if places := [place for place in map(folded(line).find, words) if place >= 0]:
            excerpt = line[max(min(places) - AROUND, 0) : min(places) + AROUND]
            hits.append((-len(places), number, one_line(excerpt)))
    return [f"line {number}: {excerpt}" for _, number, excerpt in sorted(hits)[:LINES]]


def replace(data: bytes, old: str, new: str) -> bytes:
    """Replaces the one occurrence of `old`, or appends if it is empty. Every other byte stays as it is."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise Refused("Only UTF-8 text can be edited.") from None
    if "\0" in text or text.startswith("%PDF-"):
        raise Refused("Only UTF-8 text can be edited.")
    line_end = next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")
    old, new = (part.replace("\r\n", "\n").replace("\n", line_end) for part in (old, new))
    if not old:
        return (text + ("" if not text or text.endswith(line_end) else line_end) + new).encode()
    if old not in text:
        raise NotFound("`old` is not in the file. Read the file, and copy the passage exactly.")
    if text.find(old) != text.rfind(old):
        raise Conflict("`old` is in the file more than once. Give more of the text around it.")
    return text.replace(old, new).encode()
