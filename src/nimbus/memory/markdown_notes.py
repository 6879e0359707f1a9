"""Notes in Markdown, as other assistants and people keep them: one memory for each item or paragraph."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from nimbus.core.text import one_line, shorten

_FRONT_MATTER = re.compile(r"\A\s*---\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*)+---\n")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪●·–][ \t]+", re.MULTILINE)
_DATE = re.compile(r"20\d\d-\d\d-\d\d")
_GENERIC_WORD = "nimbus|long[- ]term|my|your|project|daily|memory|memories|notes|log|index|md"
_GENERIC_TITLE = re.compile(rf"(?i)(\W|{_DATE.pattern}|\b({_GENERIC_WORD})\b)*+")
_MARKUP_AT_START = re.compile(r"[^\w]|_|\d+[.)]")


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    section: int
    day: date | None
    listed: bool  # an item or a table's row stands alone; paragraphs run on


def day_in(text: str) -> date | None:
    try:
        return date.fromisoformat(found[0]) if (found := _DATE.search(text)) else None
    except ValueError:
        return None


def as_item(text: str) -> str:
    """A list item that `notes` reads back as the same text."""
    line = one_line(text).replace("<!--", "<\\!--")
    return f"- \\{line}" if _MARKUP_AT_START.match(line) else f"- {line}"


def _heading(title: str) -> tuple[str, date | None]:
    """Its topic, and the day that it opens with. A later date, as in "Wedding 2027-06-12", is part of the topic."""
    if _GENERIC_TITLE.fullmatch(title):
        return "", day_in(title)
    if (found := _DATE.match(title.lstrip("[*"))) and (day := day_in(found[0])):
        return found.string[found.end() :].lstrip(" ]*-–—:"), day
    return title, None


def _blocks(text: str) -> Iterator[tuple[str, int, str]]:
    """Each heading with its level, and each row, item or paragraph with its depth in lists."""
    from markdown_it import MarkdownIt

    parser = (
        MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference", "code"])
    )
    tokens = parser.parse(text)
    depth = 0
    header: list[str] = []
    cells: list[str] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        match token.type, before and before.type:
            case "list_item_open" | "list_item_close", _:
                depth += token.nesting
            case "inline", "heading_open" if before:
                yield "heading", int(before.tag[1]), token.content
            case "inline", "th_open":
                header.append(token.content)
            case "inline", "td_open":
                cells.append(token.content)
            case "tr_close", _:
                yield "row", 0, "; ".join(f"{k}: {v}" for k, v in zip(header, cells, strict=False) if v)
                cells = []
            case "table_close", _:
                header = []
            case "inline", _:
                yield "text", depth, one_line(token.content).removeprefix("\\").replace("<\\!--", "<!--")
            case "fence", _:
                yield "text", depth, token.content.strip()


def notes(text: str, day: date | None = None) -> Iterator[Note]:
    """An item keeps its headings and parents ("Robin: likes tea"), without which it would mean little."""
    text = _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", text))
    text = _TYPED_BULLET.sub(r"\1- ", _COMMENT.sub("", text.replace("\u00a0", " ")))
    headings: dict[int, tuple[str, date | None]] = {}
    parents: dict[int, str] = {}
    section = 0
    for kind, level, words in _blocks(text):
        if kind == "heading":
            headings = {n: title for n, title in headings.items() if n < level} | {level: _heading(words)}
            section += 1
        elif words:
            parents = {n: parent for n, parent in parents.items() if 0 < n < level}
            topics = [topic for topic, _ in headings.values()]
            lead = [shorten(part.rstrip(":"), 80) for part in (*topics, *parents.values()) if part]
            dated = next((named for _, named in reversed(headings.values()) if named), day)
            yield Note(": ".join([*lead, words]), section, dated, listed=kind == "row" or level > 0)
            parents[level] = words
