from typing import Literal

from pydantic import Field

from nimbus.core.settings.section import Secret, Section, Url


class McpServerSettings(Section):
    command: list[str] = Field(default_factory=list)
    url: Url = ""
    headers: dict[str, Secret] = Field(default_factory=dict)
    approval: Literal["writes", "always", "never"] = "writes"
