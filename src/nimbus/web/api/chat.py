"""Sending a message, and watching what happens."""

from collections.abc import AsyncGenerator
from contextlib import suppress

from pydantic import Field
from starlette.responses import Response

from nimbus.core.errors import NotFound, Refused
from nimbus.core.events import Event
from nimbus.core.inbound import FileRef, Inbound
from nimbus.core.transcript import Json
from nimbus.store import turns
from nimbus.web.answers import HEARTBEAT_SECONDS, EventStream
from nimbus.web.following import follow, outcome_of
from nimbus.web.routes import Body, Call, ChatName, Short, route

MAX_ATTACHMENTS = 10


class Attachment(Body):
    project: Short
    name: str = Field(max_length=1000)


class Said(Body):
    text: str
    chat: ChatName = "main"
    id: Short | None = None
    stream: bool = False
    wait: bool = True  # false: answer as soon as it is stored, with the status `deferred`
    attachments: list[Attachment] = Field(default_factory=list, max_length=MAX_ATTACHMENTS)
    outside: bool = False  # the text holds words that the person did not write, so it is never a command
    channel: str = Field("api", pattern=r"^(web|terminal|voice|api)$")


@route("POST", "/api/chat")
async def say(call: Call, body: Said) -> Json | Response:
    """Send a message and get its turn, whole or as server-sent events."""
    files = tuple(FileRef(file.project, file.name) for file in body.attachments)
    if not (body.text.strip() or files):
        raise Refused("The message is empty.")
    for file in files:
        call.parts.library.of(call.actor).path(file)
    inbound = Inbound(
        call.actor, body.chat, body.text, body.channel, body.id or "", attachments=files, outside=body.outside
    )
    if body.stream:
        return EventStream(await follow(call, inbound))
    turn = await call.assistant.inbox.accept(inbound)
    if not body.wait:
        return {"turn": turn, "chat": body.chat, "status": "deferred"}
    return (await outcome_of(call, turn)).public()


@route("GET", "/api/events")
async def events(call: Call) -> Response:
    """The events of all of this person's turns, starting with what running turns have said so far."""

    async def batches() -> AsyncGenerator[list[Json], None]:
        with call.parts.bus.watch(call.person) as watcher, suppress(Refused):
            yield [event.public() for event in _so_far(call)]
            while (found := await watcher.take(HEARTBEAT_SECONDS)) or not watcher.closed:
                call.keys.actor(call.request)  # access may have been withdrawn since
                yield [event.public() for event in found]

    return EventStream(batches())


def _so_far(call: Call) -> list[Event]:
    found = []
    for (person, chat), run in call.assistant.inbox.running.items():
        if person == call.person:
            found.append(Event("started", person, chat, run.id, {"origin": run.inbound.origin}))
            found += [
                Event("notice", person, chat, run.id, {"text": text}) for text in run.journal.progress.notices
            ]
            if run.live.shown:
                found.append(Event("delta", person, chat, run.id, {"text": run.live.shown}))
    return found


@route("GET", "/api/turns/{turn}")
async def outcome(call: Call, turn: Short) -> Json:
    """A turn's outcome. It waits for one that is still running."""
    if not (stored := turns.get(call.db.read, call.person, turn)):
        raise NotFound("There is no such turn.")
    call.assistant.inbox.wake(call.person, stored.inbound.chat)
    return (await outcome_of(call, turn)).public()


@route("POST", "/api/turns/{turn}/stop")
async def stop(call: Call, turn: Short) -> Json:
    """Stop one turn, whether it is running, queued or waiting for an approval."""
    return {"stopped": await call.assistant.inbox.stop_turn(call.person, turn)}
