from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nimbus.core.settings.section import NO_SECRET, Holds, Secret, Section, Url


class ConnectorSettings(Section):
    """A tool that a provider runs on its own side."""

    kind: Literal["web_search", "code", "mcp"]
    providers: list[str] = Field(default_factory=list)  # empty: every provider that can carry it
    url: Annotated[Url, Holds.ENDPOINT] = ""
    token: Secret = NO_SECRET
    connector_id: str = ""

    @model_validator(mode="after")
    def _server_can_be_reached(self) -> Self:
        if self.kind != "mcp" and (self.url or self.connector_id or self.token.get_secret_value()):
            raise ValueError('takes url, token and connector_id only with kind = "mcp"')
        if self.kind == "mcp" and not (self.url or self.connector_id):
            raise ValueError("needs url (for OpenAI and Anthropic) or connector_id (for Mistral)")
        if self.url.startswith("http://"):
            raise ValueError("needs an https:// url, because the provider reaches it over the internet")
        return self
