from pydantic import Field

from nimbus.core.settings.section import Section, Url


class ServerSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(8484, ge=0, le=65_535)
    allowed_hosts: list[str] = Field(default_factory=list)
    drain_seconds: float = Field(20, ge=0, le=3600)


class TelemetrySettings(Section):
    otlp_url: Url = ""  # a collector, such as http://localhost:4318
