from pydantic import Field

from nimbus.core.settings.section import Section


class ToolSettings(Section):
    """The owner's choice of tools. Each item is a tool's name, with * for any part."""

    off: list[str] = Field(default_factory=list)  # nobody can use these
    listed: list[str] = Field(default_factory=list)  # described in every request
    unlisted: list[str] = Field(default_factory=list)  # found by tools.search
