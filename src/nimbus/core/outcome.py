"""How a turn ended, as every channel is told."""

from dataclasses import dataclass
from enum import StrEnum

from nimbus.core.failures import Cause
from nimbus.core.transcript import Json, Usage


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"
    WAITING = "waiting"
    DEFERRED = "deferred"
    STOPPED = "stopped"


@dataclass(frozen=True, slots=True)
class ServedBy:
    provider: str
    model: str
    fallback: bool = False


@dataclass(frozen=True, slots=True)
class HostError:
    provider: str
    model: str
    cause: Cause
    message: str


@dataclass(frozen=True, slots=True)
class Spend:
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None  # of the requests whose price is known

    def plus(self, usage: Usage, dollars: float | None) -> "Spend":
        return Spend(
            self.input_tokens + usage.input_tokens,
            self.cached_tokens + usage.cached_tokens,
            self.output_tokens + usage.output_tokens,
            self.dollars if dollars is None else round((self.dollars or 0) + dollars, 8),
        )

    def public(self) -> Json:
        return {
            "input_tokens": self.input_tokens,
            "cached_tokens": self.cached_tokens,
            "output_tokens": self.output_tokens,
            "dollars": self.dollars,
        }


@dataclass(frozen=True, slots=True)
class Outcome:
    turn: str
    chat: str
    status: Status
    reply: str = ""
    ask: str = ""
    served_by: ServedBy | None = None
    notices: tuple[str, ...] = ()
    errors: tuple[HostError, ...] = ()
    tool_calls: int = 0
    usage: Spend = Spend()
    did: tuple[str, ...] = ()  # what the turn's tools and effects did, or failed to do

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in (self.reply, self.ask) if part.strip())

    @property
    def served_note(self) -> str:
        """Empty when the first choice answered."""
        by = self.served_by
        return f"served by {by.provider} {by.model}" if by and by.fallback else ""

    def public(self) -> Json:
        by = self.served_by
        return {
            "turn": self.turn,
            "chat": self.chat,
            "status": self.status,
            "reply": self.reply,
            "ask": self.ask,
            "served_by": by and {"provider": by.provider, "model": by.model, "fallback": by.fallback},
            "notices": self.notices,
            "errors": [
                {"provider": e.provider, "model": e.model, "class": e.cause, "message": e.message}
                for e in self.errors
            ],
            "tool_calls": self.tool_calls,
            "usage": self.usage.public(),
            "did": self.did,
        }


def served_note(public: Json) -> str:
    """Of `Outcome.public`. Empty when the first choice answered."""
    by = public["served_by"]
    return f"(served by {by['provider']} {by['model']})" if by and by["fallback"] else ""


def shown_text(public: Json) -> str:
    """What a channel that has only text shows of `Outcome.public`."""
    said = [text for text in (public["reply"], public["ask"]) if text.strip()]
    return "\n\n".join(filter(None, [*(said or public["notices"]), served_note(public)]))
