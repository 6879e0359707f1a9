"""A turn as plain text, whole or in pieces. Both formats are made from this."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from nimbus.core.outcome import shown_text
from nimbus.core.transcript import Json
from nimbus.web.following import follow, outcome_of
from nimbus.web.openai.conversation import Conversation
from nimbus.web.routes import Call

STARTING_OVER = "\n\n(That answer broke off. Starting over.)\n\n"


@dataclass(frozen=True, slots=True)
class Piece:
    turn: str
    text: str
    usage: Json | None = None  # only the last piece has it


Pieces = AsyncGenerator[list[Piece], None]


async def whole(call: Call, conversation: Conversation) -> Piece:
    turn = await call.assistant.inbox.accept(await conversation.inbound())
    outcome = (await outcome_of(call, turn)).public()
    text = _shown(outcome)
    await conversation.answered(turn, text)
    return Piece(turn, text, outcome["usage"])


async def streamed(call: Call, conversation: Conversation) -> Pieces:
    return _pieces(await follow(call, await conversation.inbound()), conversation)


async def _pieces(batches: AsyncGenerator[list[Json], None], conversation: Conversation) -> Pieces:
    """These formats cannot take text back. So a draft is held, and after a reset only what goes further is sent."""
    sent = written = ""
    async with aclosing(batches):
        async for batch in batches:
            pieces = []
            for event in batch:
                if event["type"] == "done":
                    written = _shown(event)
                    rest = written[len(sent) :] if written.startswith(sent) else STARTING_OVER + written
                    await conversation.answered(event["turn"], sent + rest)
                    if rest:
                        pieces.append(Piece(event["turn"], rest))
                    pieces.append(Piece(event["turn"], "", event["usage"]))
                elif event["type"] == "reset":
                    written = ""
                elif event["type"] == "delta" and not event.get("draft"):
                    written += event["text"]
                    if written.startswith(sent) and written != sent:
                        pieces.append(Piece(event["turn"], written[len(sent) :]))
                        sent = written
            yield pieces


def _shown(outcome: Json) -> str:
    """A client has nowhere but the text to show what the turn did."""
    text = shown_text(outcome)
    if outcome["did"]:
        text += f"\n\n({' · '.join(outcome['did'])})"
    return text
