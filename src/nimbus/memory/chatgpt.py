"""The conversations of a ChatGPT data export."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from nimbus.core.memories import Draft
from nimbus.core.text import shorten

LAST_SECOND = 32_503_680_000  # the year 3000; some messages are stamped in milliseconds


_Moment = Annotated[float, Field(ge=0, lt=LAST_SECOND * 1000)]


class _Message(BaseModel):
    author: dict[str, Any]
    content: dict[str, Any]
    create_time: _Moment | None = None
    recipient: str | None = None


class _Node(BaseModel):
    message: _Message | None = None
    parent: str | None = None


class Conversation(BaseModel):
    title: str | None = None
    create_time: _Moment | None = None
    mapping: dict[str, _Node]
    current_node: str | None = None

    def _messages(self) -> list[_Message]:
        """The branch last seen, without the answers and questions that were redone."""
        nodes = dict(self.mapping)
        at = self.current_node if self.current_node in nodes else next(reversed(nodes), None)
        branch = []
        while at and (node := nodes.pop(at, None)):
            branch.append(node.message)
            at = node.parent
        return [message for message in reversed(branch) if message]

    def drafts(self, passage: str) -> Iterator[Draft]:
        """The lines of the dialogue, then what ChatGPT had saved or been told about the person."""
        facts = []
        for message in self._messages():
            at = message.create_time or self.create_time
            role, text = message.author.get("role"), _text(message.content)
            draft = Draft(
                text,
                source=shorten(f"ChatGPT: {self.title or 'untitled'}", 120),
                created=at / 1000 if at and at >= LAST_SECOND else at,
            )
            if isinstance(profile := message.content.get("user_profile"), str):
                facts.append(replace(draft, content=_quoted(profile)))
            elif message.recipient == "bio":
                facts.append(draft)
            elif role == "user":
                yield replace(draft, importance=0.3, passage=passage)
            elif role == "assistant" and text.strip() and message.recipient in (None, "all"):
                # Stored as expired: another model's answers are worth a search, but are not facts to recall.
                answer = replace(draft, content=f"ChatGPT: {text}", importance=0.2, passage=passage)
                yield replace(answer, ttl="months", expires=draft.created or 0)
        yield from facts


def _text(content: dict[str, Any]) -> str:
    parts = content.get("parts")
    texts = [p.get("text") if isinstance(p, dict) else p for p in parts] if isinstance(parts, list) else []
    return "\n".join(text for text in texts if isinstance(text, str))


def _quoted(profile: str) -> str:
    """The person's own words, which the export wraps in instructions and a fence."""
    return profile.split("```")[1] if profile.count("```") >= 2 else profile
