"""Chats and their history."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from starlette.responses import Response

from nimbus.core.errors import NotFound
from nimbus.core.text import one_line, shorten
from nimbus.core.transcript import Json
from nimbus.memory.words import query_words
from nimbus.store import chats, messages, turns
from nimbus.store.chats import Chat
from nimbus.store.codec import dump
from nimbus.store.episodes import Filter
from nimbus.store.messages import Kind
from nimbus.web import answers
from nimbus.web.routes import NEWEST, Body, Call, ChatName, Limit, route

SEARCHED_TITLES = 1000


class Renaming(Body):
    title: str = Field(min_length=1, max_length=200)


@route("GET", "/api/chats")
async def listed(call: Call, limit: Limit = 50, before: ChatName | None = None) -> Json:
    """Chats, the most recently used first."""
    moment = before and chats.get(call.db.read, call.person, before).updated
    return {
        "chats": [_public(chat) for chat in chats.recent(call.db.read, call.person, limit, moment or None)]
    }


@route("GET", "/api/chats/{chat}/messages")
async def history(call: Call, chat: ChatName, limit: Limit = 100, before: str | None = None) -> Json:
    """A chat's newest rows, oldest first, and how each of their turns ended."""
    rows = messages.page(
        call.db.read, call.person, chat, limit, messages.row_id(before) if before else NEWEST
    )
    stored = turns.several(call.db.read, call.person, {row.turn for row in rows})
    return {
        "chat": _public(chats.get(call.db.read, call.person, chat)),
        "messages": [row.public() for row in rows],
        "turns": {
            t.id: {"state": t.state, "trace": t.trace, "outcome": t.outcome and t.outcome.public()}
            for t in stored
        },
    }


@route("PATCH", "/api/chats/{chat}")
async def rename(call: Call, chat: ChatName, body: Renaming) -> None:
    """Give a chat another title."""
    if not await call.db.write(lambda tx: chats.update(tx, call.person, chat, title=one_line(body.title))):
        raise NotFound("There is no such chat.")


@route("DELETE", "/api/chats/{chat}")
async def delete(call: Call, chat: ChatName) -> None:
    """Delete a chat with its messages, traces and sub-agents."""
    await call.assistant.inbox.delete_chat(call.person, chat)


@route("POST", "/api/chats/{chat}/stop")
async def stop(call: Call, chat: ChatName) -> Json:
    """Stop the chat's running turn."""
    return {"stopped": await call.assistant.inbox.stop(call.person, chat)}


@route("POST", "/api/chats/{chat}/compact")
async def compact(call: Call, chat: ChatName) -> Json:
    """Fold older messages into the summary, and answer when that has ended."""
    return {"folded": await call.assistant.folds.fold(call.person, chat)}


@route("GET", "/api/chats/{chat}/export")
async def export(call: Call, chat: ChatName, format: Literal["markdown", "json"] = "markdown") -> Response:
    """The whole chat as a file."""
    found = chats.get(call.db.read, call.person, chat)
    if not found.updated:
        raise NotFound("There is no such chat.")
    rows = await call.db.scan(lambda db: messages.page(db, call.person, chat, -1))
    if format == "json":
        document = _public(found) | {"messages": [row.public() for row in rows]}
        return answers.download(dump(document), f"{chat}.json", "application/json")
    names, zone = (
        {"user": call.actor.name, "assistant": call.parts.config.settings.assistant.name},
        call.parts.config.zone,
    )
    said = (
        f"## {names[row.role]}, {datetime.fromtimestamp(row.at, zone):%Y-%m-%d %H:%M}\n\n{row.text}\n"
        for row in rows
        if row.kind is Kind.MESSAGE
    )
    return answers.download("\n".join([f"# {found.title or chat}\n", *said]), f"{chat}.md", "text/markdown")


@route("GET", "/api/search")
async def search(
    call: Call, q: Annotated[str, Field(min_length=1, max_length=1000)], limit: Limit = 20
) -> Json:
    """Chats by their title, then messages by their words."""
    read = call.db.read
    titled = [
        _public(c)
        for c in chats.recent(read, call.person, SEARCHED_TITLES)
        if q.casefold() in c.title.casefold()
    ]
    rows = await call.assistant.recall.history(Filter(call.person, Kind.MESSAGE), q, limit, by_meaning=False)
    by_turn = {
        row.turn: _public(chats.get(read, call.person, row.chat))
        | {"at": row.at, "turn": row.turn, "excerpt": _excerpt(row.text, q)}
        for row in rows
    }
    return {"matches": [*titled, *by_turn.values()][:limit]}


def _public(chat: Chat) -> Json:
    return {
        "id": chat.chat,
        "title": chat.title,
        "channel": chat.channel,
        "model": chat.model,
        "at": chat.updated,
    }


def _excerpt(text: str, query: str) -> str:
    text = one_line(text[:20_000])
    places = [place for word in query_words(query) if (place := text.lower().find(word)) >= 0]
    start = max(min(places, default=0) - 40, 0)
    return "…" * bool(start) + shorten(text[start:], 200)
