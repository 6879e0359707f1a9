"""config.toml as a frozen value, with one module for each section."""

from pydantic import Field

from nimbus.core.settings.assistant import AssistantSettings, TraceSettings, TurnSettings
from nimbus.core.settings.background import RoutineSettings, SubagentSettings
from nimbus.core.settings.connectors import ConnectorSettings
from nimbus.core.settings.machine import FilesSettings, FolderSettings, ShellSettings
from nimbus.core.settings.mcp import McpServerSettings
from nimbus.core.settings.memory import MemorySettings
from nimbus.core.settings.providers import KEYED, FallbackRule, ProviderSettings, RoutingSettings
from nimbus.core.settings.section import Name, Section
from nimbus.core.settings.server import ServerSettings, TelemetrySettings
from nimbus.core.settings.telegram import TelegramSettings
from nimbus.core.settings.tools import ToolSettings
from nimbus.core.settings.voice import VoiceSettings
from nimbus.core.settings.web import WebSettings


class Settings(Section):
    assistant: AssistantSettings = Field(default_factory=AssistantSettings)
    routing: RoutingSettings = Field(default_factory=RoutingSettings)
    providers: dict[Name, ProviderSettings] = Field(default_factory=dict)
    fallbacks: list[FallbackRule] = Field(default_factory=list)
    turn: TurnSettings = Field(default_factory=TurnSettings)
    trace: TraceSettings = Field(default_factory=TraceSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    mcp: dict[Name, McpServerSettings] = Field(default_factory=dict)
    connectors: dict[Name, ConnectorSettings] = Field(default_factory=dict)
    tools: ToolSettings = Field(default_factory=ToolSettings)
    web: WebSettings = Field(default_factory=WebSettings)
    files: FilesSettings = Field(default_factory=FilesSettings)
    folders: dict[Name, FolderSettings] = Field(default_factory=dict)
    shell: ShellSettings = Field(default_factory=ShellSettings)
    subagents: SubagentSettings = Field(default_factory=SubagentSettings)
    routines: RoutineSettings = Field(default_factory=RoutineSettings)
    telegram: TelegramSettings = Field(default_factory=TelegramSettings)
    voice: VoiceSettings = Field(default_factory=VoiceSettings)
    telemetry: TelemetrySettings = Field(default_factory=TelemetrySettings)

    @property
    def usable_providers(self) -> list[str]:
        """Those that have what they need to be called, in their default order."""
        names = dict.fromkeys(name for name in (*KEYED, *self.providers) if name in self.providers)
        return [name for name in names if self.providers[name].is_usable_as(name)]
