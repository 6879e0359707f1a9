"""Memories as files: JSON with every field, or Markdown to read."""

from collections.abc import Container, Sequence
from datetime import UTC, datetime, tzinfo
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from nimbus.core.memories import Draft, Lifetime, Memory
from nimbus.memory.markdown_notes import as_item


class Exported(BaseModel):
    content: str
    importance: float = Field(0.5, ge=0, le=1)
    ttl: Lifetime = "permanent"
    pinned: bool = False
    source: str = ""
    batch: int | None = None
    created: datetime | None = None
    expires: datetime | None = None
    superseded: datetime | None = None
    replaced_by: str | None = None
    outside: bool | None = None

    def draft(self, file: str) -> Draft:
        return Draft(
            self.content,
            self.importance,
            self.ttl,
            self.pinned,
            source=self.source or file,
            passage=None if self.batch is None else f"{file} {self.batch}",
            created=seconds(self.created),
            expires=seconds(self.expires),
            superseded=seconds(self.superseded),
            replaced_by=self.replaced_by,
            outside=bool(self.outside),
        )


class Export(BaseModel):
    version: Literal[1] = 1
    memories: list[Exported]


def seconds(moment: datetime | None) -> float | None:
    """Programs write the year 1 or 9999 for no date, and neither can be shown in every zone."""
    if moment is None or not 1970 <= moment.year < 3000:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def as_json(memories: Sequence[Memory], marked: Container[int]) -> str:
    """`marked` has the ids of those that were written after outside text."""
    contents: dict[int | None, str] = {memory.id: memory.content for memory in memories}
    rows = [Exported.model_validate(memory, from_attributes=True) for memory in memories]
    for row, memory in zip(rows, memories, strict=True):
        row.replaced_by = contents.get(memory.superseded_by)
        row.outside = memory.id in marked or None
    return Export(memories=rows).model_dump_json(indent=2, exclude_none=True) + "\n"


def as_markdown(memories: Sequence[Memory], zone: tzinfo) -> str:
    """The memories that have not been corrected, by day."""
    current = sorted((memory for memory in memories if memory.superseded is None), key=lambda m: m.created)
    lines = ["# Nimbus memories"]
    for day, group in groupby(current, lambda memory: datetime.fromtimestamp(memory.created, zone).date()):
        lines += ["", f"## {day}", "", *(as_item(memory.content) for memory in group)]
    return "\n".join(lines) + "\n"
