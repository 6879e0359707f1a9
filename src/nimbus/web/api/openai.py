"""The assistant as an OpenAI-compatible model. Only the last message is new: Nimbus keeps the history."""

import asyncio
import base64
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing

from pydantic import ConfigDict, Field
from starlette.responses import Response

from nimbus.core.errors import Refused, TooLarge
from nimbus.core.inbound import FileRef, Inbound
from nimbus.core.outcome import shown_text
from nimbus.core.ports import RELEASED
from nimbus.core.transcript import Json
from nimbus.tools.vision import image_type
from nimbus.web.answers import EventStream
from nimbus.web.following import follow
from nimbus.web.routes import MAX_BODY, Body, Call, route

MODEL = "nimbus"
STARTING_OVER = "\n\n(That answer broke off. Starting over.)\n\n"


class Lenient(Body):
    model_config = ConfigDict(extra="ignore")


class Picture(Lenient):
    url: str


class Part(Lenient):
    type: str = "text"
    text: str = ""
    image_url: Picture | None = None


class Message(Lenient):
    role: str
    content: str | list[Part] | None = None


class Completion(Lenient):
    messages: list[Message] = Field(min_length=1)
    model: str = Field(MODEL, max_length=200)
    stream: bool | None = False


@route("GET", "/v1/models")
async def models(call: Call) -> Json:
    """The one model. `nimbus:NAME` is the same, in the chat NAME."""
    return {
        "object": "list",
        "data": [{"id": MODEL, "object": "model", "created": int(RELEASED), "owned_by": MODEL}],
    }


@route("POST", "/v1/chat/completions", upload=True)
async def complete(call: Call, body: Completion) -> Json | Response:
    """One turn, whole or streamed. A failed turn answers with its cause, so that no SDK retries it."""
    inbound, head = await _inbound(call, body), {"created": int(call.parts.clock.now()), "model": body.model}
    if body.stream:
        return EventStream(_chunks(await follow(call.assistant, inbound), head))
    inbox = call.assistant.inbox
    outcome = (await inbox.outcome(call.person, await inbox.accept(inbound))).public()
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": shown_text(outcome)},
        "finish_reason": "stop",
    }
    return head | {
        "id": f"chatcmpl-{outcome['turn']}",
        "object": "chat.completion",
        "choices": [choice],
        "usage": _usage(outcome),
    }


async def _inbound(call: Call, body: Completion) -> Inbound:
    last = body.messages[-1]
    parts = [Part(text=last.content)] if isinstance(last.content, str) else last.content or []
    text = "\n".join(part.text for part in parts if part.text)
    urls = [part.image_url.url for part in parts if part.image_url]
    if other := next(
        (part.type for part in parts if part.type != "text" and not (part.text or part.image_url)), ""
    ):
        raise Refused(f"A message may hold text and image_url parts, and not {other[:40]}.")
    if last.role != "user" or not (text.strip() or urls):
        raise Refused("The last message must be the user's, and not be empty.")
    if len(text) > MAX_BODY or len(urls) > 10:
        raise TooLarge("A message may have 1 MiB of text and 10 images.")
    name = body.model.removeprefix(f"{MODEL}:") if body.model.startswith(f"{MODEL}:") else "api"
    if not re.fullmatch(r"\w[\w :-]{0,79}", name):
        raise Refused("In nimbus:NAME, the chat's name is letters, digits, spaces and hyphens.")
    files, key = (
        [await _saved(call, url) for url in urls],
        call.request.headers.get("idempotency-key", "")[:200],
    )
    return Inbound(call.actor, name, text, "api", key, attachments=tuple(files))


async def _saved(call: Call, url: str) -> FileRef:
    try:
        data = base64.b64decode(url.partition(";base64,")[2] if url.startswith("data:") else "")
    except ValueError:
        data = b""
    if not (kind := image_type(data)):
        raise Refused("An image must be a data: URL that holds a PNG, JPEG, GIF or WebP.")
    return await asyncio.to_thread(
        call.parts.library.store.add, call.person, "uploads", f"image.{kind.partition('/')[2]}", data
    )


async def _chunks(
    batches: AsyncGenerator[list[Json], None], head: Json
) -> AsyncGenerator[list[Json | str], None]:
    """This API cannot take text back. So a draft is held, and after a reset only what goes further is sent."""
    sent = written = ""

    def chunk(event: Json, delta: Json, finish: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return head | {
            "id": f"chatcmpl-{event['turn']}",
            "object": "chat.completion.chunk",
            "choices": [choice],
        }

    async with aclosing(batches):
        async for batch in batches:
            out: list[Json | str] = []
            for event in batch:
                ended = event["type"] == "done"
                if event["type"] == "delta" and not event.get("draft"):
                    written += event["text"]
                elif ended or event["type"] == "reset":
                    written = shown_text(event) if ended else ""
                new = written[len(sent) :] if written.startswith(sent) else (STARTING_OVER + written) * ended
                if new:
                    out.append(chunk(event, {"content": new} | ({} if sent else {"role": "assistant"})))
                    sent = written
                if ended:
                    out += [chunk(event, {}, "stop") | {"usage": _usage(event)}, "[DONE]"]
            yield out


def _usage(outcome: Json) -> Json:
    sent, written = outcome["usage"]["input_tokens"], outcome["usage"]["output_tokens"]
    return {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
