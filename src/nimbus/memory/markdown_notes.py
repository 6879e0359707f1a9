"""Notes in Markdown, as other assistants and people keep them: one memory for each item or paragraph."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from nimbus.core.text import one_line, shorten

_FRONT_MATTER = re.compile(r"\A\s*---\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*)+---\n")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪●·–][ \t]+", re.MULTILINE)
_GENERIC_TITLE = re.compile(r"(?i)\W*((nimbus|long[- ]term|my|project|daily) )?(memor(y|ies)|notes)\b.*")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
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
    headings: dict[int, str] = {}
    parents: dict[int, str] = {}
    section = 0
    for kind, level, words in _blocks(text):
        if kind == "heading":
            headings = {n: title for n, title in headings.items() if n < level} | {level: words}
            section += 1
        elif words:
            parents = {n: parent for n, parent in parents.items() if 0 < n < level}
            topics = [
                _DATE.sub("", t).strip(" -–—:") for t in headings.values() if not _GENERIC_TITLE.match(t)
            ]
            lead = [shorten(part.rstrip(":"), 80) for part in (*topics, *parents.values()) if part]
            dated = next(filter(None, map(day_in, reversed(headings.values()))), day)
            yield Note(": ".join([*lead, words]), section, dated, listed=kind == "row" or level > 0)
            parents[level] = words
