"""One module of routes for each subject. Importing a module registers them."""

from nimbus.engine.assistant import Assistant
from nimbus.web.api import (
    approvals,
    background,
    chat,
    chats,
    files,
    mcp_server,
    memory,
    metrics,
    openai,
    openapi,
    people,
    provider_setup,
    providers,
    session,
    settings,
    skills,
    status,
    tools,
    traces,
    voice,
)

__all__ = [
    "approvals", "background", "chat", "chats", "files", "mcp_server", "memory", "metrics", "openai", "openapi",
    "people", "provider_setup", "providers", "session", "settings", "skills", "status", "tools", "traces", "voice",
]  # fmt: skip


def join(assistant: Assistant) -> None:
    assistant.hooks.observers.append(metrics.count)
