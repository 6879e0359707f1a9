from pydantic import Field

from nimbus.core.settings.section import NO_SECRET, Secret, Section, Url


class TelegramSettings(Section):
    token: Secret = NO_SECRET
    api_url: Url = "https://api.telegram.org"
    admins: list[int] = Field(default_factory=list)
    users: list[int] = Field(default_factory=list)
    guests: list[int] = Field(default_factory=list)
