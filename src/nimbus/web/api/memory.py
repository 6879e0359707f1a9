"""Long-term memory and the scratchpad, under their person's control."""

import asyncio
from dataclasses import asdict, replace
from typing import Annotated, Literal

from pydantic import Field
from starlette.responses import Response

from nimbus.core.contract.parse import parse_scratchpad
from nimbus.core.memories import MAX_BYTES, MAX_IMPORT_BYTES, Draft, Lifetime, Memory
from nimbus.core.people import Role
from nimbus.core.transcript import Json
from nimbus.core.turn import Scratchpad, ScratchpadUpdate
from nimbus.memory import writing
from nimbus.memory.words import pieces
from nimbus.store import memories, scratchpads
from nimbus.web import answers
from nimbus.web.routes import NEWEST, Body, Call, Id, Limit, Short, route

Importance = Annotated[float, Field(ge=0, le=1)]
MODEL_SECONDS = 10  # how long a search waits for the embedding model
IMPORT_SECONDS = 20  # and an import for its vectors, which then go on in the background


class Fact(Body):
    content: str = Field(pattern=r"[^\s\x00]")
    importance: Importance = 0.5
    ttl: Lifetime = "permanent"
    pinned: bool = False


class Facts(Body):
    memories: list[Fact]


class Edit(Body):
    content: str | None = None
    importance: Importance | None = None
    ttl: Lifetime | None = None
    pinned: bool | None = None


class Pad(Body):
    active: str | None = None
    short: list[str] | None = None
    mid: list[str] | None = None
    long: list[str] | None = None


@route("GET", "/api/memories")
async def listed(
    call: Call,
    q: Annotated[str, Field(max_length=4000)] = "",
    limit: Limit = 50,
    before: Id = NEWEST,
    superseded: bool = False,
) -> Json:
    """Newest first or, with `q`, best first."""
    recall = call.assistant.recall
    if q.strip():
        if not recall.meaning.is_ready:
            await recall.meaning.catch_up(seconds=MODEL_SECONDS)
        rows = [
            _public(call, m) | {"percent": percent}
            for m, percent in await recall.memories(call.person, q, limit)
        ]
    else:
        rows = [
            _public(call, m)
            for m in memories.page(call.db.read, call.person, limit, before, superseded=superseded)
        ]
    return {"memories": rows, "embeddings": recall.meaning.status}


@route("POST", "/api/memories")
async def add(call: Call, body: Facts) -> Json:
    """Store these, and answer when they can be recalled. Several at once are read as lines of one text."""
    passage = "batch" if len(body.memories) > 1 else None
    drafts = [
        Draft(piece, fact.importance, fact.ttl, fact.pinned, passage=passage)
        for fact in body.memories
        for piece in pieces(fact.content, MAX_BYTES)
    ]
    return await _take_in(call, drafts, None)


@route("POST", "/api/memories/import", Role.USER, upload=True)
async def import_file(call: Call, name: Short) -> Json:
    """The body is a Nimbus export, a Markdown file of notes, a ChatGPT export, or a zip of those."""
    from nimbus.memory import imports

    drafts = await asyncio.to_thread(
        imports.read, name, await call.read(MAX_IMPORT_BYTES), call.parts.config.zone
    )
    return await _take_in(call, drafts, IMPORT_SECONDS)


@route("GET", "/api/memories/export")
async def export(call: Call, format: Literal["json", "markdown"] = "json") -> Response:
    """All of this person's memories as a file."""
    from nimbus.memory import exports

    rows = (await call.db.scan(lambda db: memories.page(db, call.person, -1, NEWEST, superseded=True)))[::-1]
    if format == "json":
        return answers.download(exports.as_json(rows), "memories.json", "application/json")
    return answers.download(exports.as_markdown(rows, call.parts.config.zone), "memories.md", "text/markdown")


@route("PATCH", "/api/memories/{id}")
async def edit(call: Call, id: Id, body: Edit) -> Json:
    """Change its text, importance, lifetime or pin."""
    content, now = body.content and call.parts.config.secrets.hide(body.content), call.parts.clock.now()
    edited = await call.db.write(
        lambda tx: writing.edit(tx, call.person, id, now, content, body.importance, body.ttl, body.pinned)
    )
    call.assistant.recall.meaning.edited(id)
    await call.assistant.recall.meaning.catch_up(seconds=1)
    return _public(call, edited)


@route("DELETE", "/api/memories/{id}")
async def delete(call: Call, id: Id) -> None:
    """Delete it, the versions that it had corrected, and their copies in indexes, traces and tool results."""
    forgetting, now = call.assistant.recall.forgetting, call.parts.clock.now()
    await call.db.write(lambda tx: forgetting.forget(tx, call.person, id, now))


@route("GET", "/api/scratchpad")
async def scratchpad(call: Call) -> Scratchpad:
    """The model's goals for this person."""
    return scratchpads.get(call.db.read, call.person)


@route("PATCH", "/api/scratchpad")
async def change_scratchpad(call: Call, body: Pad) -> Scratchpad:
    """Replace the parts given."""
    changes = parse_scratchpad(body.model_dump()) or ScratchpadUpdate()
    return await call.db.write(lambda tx: scratchpads.update(tx, call.person, changes))


async def _take_in(call: Call, drafts: list[Draft], seconds: float | None) -> Json:
    hide, now = call.parts.config.secrets.hide, call.parts.clock.now()
    drafts = [replace(draft, content=hide(draft.content)) for draft in drafts]
    ids = await call.db.write(lambda tx: writing.take_in(tx, call.person, drafts, now))
    await call.assistant.recall.meaning.catch_up(seconds=seconds)
    return {"ids": ids, "added": len(ids), "known": len(drafts) - len(ids)}


def _public(call: Call, memory: Memory) -> Json:
    return asdict(memory) | {"expired": memory.expired(call.parts.clock.now())}
