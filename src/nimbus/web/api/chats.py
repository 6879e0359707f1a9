"""Chats and their history."""

from typing import Annotated, Literal

from pydantic import Field
from starlette.responses import Response

from nimbus.core.errors import NotFound
from nimbus.core.events import Event
from nimbus.core.finding import Query, plain
from nimbus.core.text import one_line
from nimbus.core.transcript import Json
from nimbus.store import chats, messages, turns
from nimbus.store.chats import Chat
from nimbus.store.codec import dump
from nimbus.store.db import Reader
from nimbus.store.episodes import Filter
from nimbus.store.messages import Kind, Message
from nimbus.store.search import matching, searchable
from nimbus.web import answers
from nimbus.web.export import file_name, markdown
from nimbus.web.routes import NEWEST, Body, Call, ChatName, Limit, route

SEARCHED_TITLES = 1000


class Renaming(Body):
    title: str = Field(pattern=r"\S", max_length=200)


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
    title = one_line(call.assistant.inbox.storable(body.title))
    if not await call.db.write(lambda tx: chats.update(tx, call.person, chat, title=title)):
        raise NotFound("There is no such chat.")
    call.parts.bus.publish(Event("chat", call.person, chat, data={"title": title}))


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
        return answers.download(dump(document), file_name(found, ".json"), "application/json")
    stored = await call.db.scan(lambda db: turns.several(db, call.person, {row.turn for row in rows}))
    outcomes = {turn.id: turn.outcome for turn in stored if turn.outcome}
    names = {"user": call.actor.name, "assistant": call.parts.config.settings.assistant.name}
    text = markdown(found, rows, outcomes, names, call.parts.config.zone)
    return answers.download(text, file_name(found, ".md"), "text/markdown")


@route("GET", "/api/search")
async def search(
    call: Call, q: Annotated[str, Field(min_length=1, max_length=1000)], limit: Limit = 20
) -> Json:
    """Chats by their title, then messages by their words and their attachments' names."""
    query = Query(q)

    def exact(db: Reader) -> list[Json]:
        recent = chats.recent(db, call.person, SEARCHED_TITLES)
        titled = [_public(chat) for chat in recent if query.is_in(plain(chat.title))]
        # A turn has a message and a reply, and only the better of them is listed.
        return titled + _hits(db, query, matching(db, call.person, query, 2 * limit))

    matches = await call.db.scan(exact)
    if not matches:  # perhaps another form of a word is there, or some of the words are
        wanted = Filter(call.person, Kind.MESSAGE)
        rows = await call.assistant.recall.history(wanted, q, limit, by_meaning=False)
        matches = await call.db.scan(lambda db: _hits(db, query, rows))
    return {"matches": matches[:limit]}


def _hits(db: Reader, query: Query, best_first: list[Message]) -> list[Json]:
    by_turn: dict[str, Json] = {}
    for row in best_first:
        if row.turn not in by_turn:
            found = {"at": row.at, "turn": row.turn, "excerpt": query.excerpt(searchable(row))}
            by_turn[row.turn] = _public(chats.get(db, row.person, row.chat)) | found
    return list(by_turn.values())


def _public(chat: Chat) -> Json:
    return {
        "id": chat.chat,
        "title": chat.title,
        "channel": chat.channel,
        "model": chat.model,
        "at": chat.updated,
    }
