"""What is happening right now, for whoever is watching. Events are never stored."""

from dataclasses import dataclass, field

from nimbus.core.transcript import Json


@dataclass(frozen=True, slots=True)
class Event:
    type: str
    person: int
    chat: str = ""
    turn: str = ""
    data: Json = field(default_factory=dict)

    def public(self) -> Json:
        return {"type": self.type, "chat": self.chat, "turn": self.turn, **self.data}
