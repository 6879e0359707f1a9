from typing import Literal

from pydantic import Field, field_validator

from nimbus.core.failures import Cause
from nimbus.core.settings.section import NO_SECRET, Count, Dollars, Seconds, Secret, Section, Url

KEYED = ("anthropic", "openai", "mistral", "zai", "cumulo")  # in their default order


class ProviderSettings(Section):
    api_key: Secret = NO_SECRET
    model: str = ""
    subagent_model: str = ""
    embedding_model: str = ""
    image_model: str = ""
    base_url: Url = ""
    wire: Literal["chat", "responses", "anthropic"] = "chat"
    context_tokens: int | None = Field(None, ge=1024)
    small: bool | None = None  # unset: by what the server says of the model's size
    connect_timeout: Seconds | None = None
    first_token_timeout: Seconds | None = None
    idle_timeout: Seconds | None = None
    monthly_tokens: Count | None = None
    monthly_dollars: Dollars | None = None


class RoutingSettings(Section):
    priority: list[str] = Field(default_factory=list)
    subagent_priority: list[str] = Field(default_factory=list)
    mid_turn_failover: bool = True


class FallbackRule(Section):
    provider: str = ""
    model: str = ""
    size: Literal["", "S", "M", "L"] = ""
    capability: Literal["", "tools", "structured_output", "vision", "reasoning", "embedding"] = ""
    error: str = ""
    to: list[str]

    @field_validator("error")
    @classmethod
    def _known_cause(cls, name: str) -> str:
        if name and name not in list(Cause):
            raise ValueError(f"should be one of {', '.join(Cause)}")
        return name
