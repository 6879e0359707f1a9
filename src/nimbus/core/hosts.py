"""A model at a provider, with all that is needed to reach it."""

from dataclasses import dataclass, field
from enum import StrEnum

from nimbus.core.transcript import Mode


class Dialect(StrEnum):
    """An API together with one provider's habits."""

    RESPONSES = "responses"
    ANTHROPIC = "anthropic"
    MISTRAL = "mistral"  # chat completions with tools, Conversations without
    ZAI = "zai"
    ROUTER = "router"  # Cumulo: chat completions, with the model named upstream/model
    CHAT = "chat"  # any OpenAI-style server


@dataclass(frozen=True, slots=True)
class Timeouts:
    connect: float = 10
    first_token: float = 60
    idle: float = 60


@dataclass(frozen=True, slots=True)
class Host:
    provider: str
    model: str
    dialect: Dialect
    url: str  # with its base path and no trailing slash; the router's ends in /router
    key: str = field(default="", repr=False)
    context_tokens: int = 128_000
    timeouts: Timeouts = Timeouts()
    modes: tuple[Mode, ...] = (Mode.TOOLS, Mode.SCHEMA)  # best first
    self_hosted: bool = False  # custom, local or a name of the owner's: it may refuse any feature
    vision: bool = True
    warning: str = ""  # told to the person with each reply, such as that the model is weak
    small: bool = False  # known to have few parameters; a small window alone says nothing of that

    def __str__(self) -> str:
        return f"{self.provider}/{self.model}"
