"""How the lines of a conversation with another assistant become memories."""

from dataclasses import replace

from nimbus.core.memories import Draft

ATTACHMENTS = "pictures and attached files"
WORKINGS = "tool calls, their results and thinking"


def said(draft: Draft, passage: str) -> Draft:
    return replace(draft, importance=0.3, passage=passage)


def answered(draft: Draft, passage: str, assistant: str) -> Draft:
    """Stored as expired: another model's answers are worth a search, but are not facts to recall."""
    answer = replace(draft, content=f"{assistant}: {draft.content}", importance=0.2, passage=passage)
    return replace(answer, ttl="months", expires=draft.created or 0, outside=True)
