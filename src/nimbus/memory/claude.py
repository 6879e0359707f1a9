"""The conversations and memories of a Claude data export."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from nimbus.core.memories import Draft
from nimbus.core.text import shorten
from nimbus.memory import dialogue
from nimbus.memory.exports import seconds


class _Block(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    sender: str
    text: str | None = None
    content: list[_Block] | None = None
    created_at: datetime | None = None
    attachments: list[Any] | None = None
    files: list[Any] | None = None

    @property
    def words(self) -> str:
        """Older exports have no blocks. In newer ones, `text` also holds the thinking."""
        if not self.content:
            return self.text or ""
        return "\n".join(block.text for block in self.content if block.type == "text" and block.text)


class Conversation(BaseModel):
    name: str | None = None
    created_at: datetime | None = None
    chat_messages: list[_Message]

    def drafts(self, passage: str, skipped: Counter[str]) -> Iterator[Draft]:
        source = shorten(f"Claude: {self.name or 'untitled'}", 120)
        for message in self.chat_messages:
            skipped[dialogue.ATTACHMENTS] += max(len(message.attachments or ()), len(message.files or ()))
            skipped[dialogue.WORKINGS] += sum(block.type != "text" for block in message.content or ())
            draft = Draft(
                message.words, source=source, created=seconds(message.created_at or self.created_at)
            )
            if message.sender == "human":
                yield dialogue.said(draft, passage)
            elif draft.content.strip():
                yield dialogue.answered(draft, passage, "Claude")


class Memories(BaseModel):
    conversations_memory: str | None = None
    project_memories: dict[str, str] | None = None

    def texts(self) -> list[str]:
        """Each is Markdown."""
        return [self.conversations_memory or "", *(self.project_memories or {}).values()]
