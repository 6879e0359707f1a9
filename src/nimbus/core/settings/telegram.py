import re

from pydantic import Field, SecretStr, field_validator

from nimbus.core.settings.section import NO_SECRET, Secret, Section, Url


class TelegramSettings(Section):
    token: Secret = NO_SECRET
    api_url: Url = "https://api.telegram.org"
    admins: list[int] = Field(default_factory=list)
    users: list[int] = Field(default_factory=list)
    guests: list[int] = Field(default_factory=list)

    @field_validator("token")
    @classmethod
    def _from_bot_father(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"(\d{1,18}:[\w-]+)?", token.get_secret_value()):
            raise ValueError("should look like 123456:ABC-DEF, as @BotFather gives it")
        return token
