"""Monthly limits on tokens and dollars. Months are in UTC, as providers bill them."""

from nimbus.core.errors import TooMany
from nimbus.core.hosts import Host
from nimbus.core.people import Actor
from nimbus.core.ports import Clock
from nimbus.core.transcript import Usage
from nimbus.providers.prices import price
from nimbus.store import people, usage
from nimbus.store.config_file import Config
from nimbus.store.db import Database


class Budgets:
    def __init__(self, config: Config, db: Database, clock: Clock) -> None:
        self._config, self._db, self._clock = config, db, clock

    def of_provider(self, provider: str) -> str:
        """Why it may not be used, or nothing."""
        section = self._config.settings.providers.get(provider)
        if not section or (section.monthly_tokens is None and section.monthly_dollars is None):
            return ""
        spent = usage.this_month(self._db.read, self._clock.now(), provider=provider)
        reached = _reached(spent, section.monthly_tokens, section.monthly_dollars)
        return reached and f"Its monthly budget of {reached} is spent."

    def blind_spot(self, host: Host) -> str:
        """Why the owner's only limit on this provider will never be reached, or nothing."""
        section = self._config.settings.providers.get(host.provider)
        only_dollars = section and section.monthly_dollars is not None and section.monthly_tokens is None
        if not only_dollars or price(host, Usage()) is not None:
            return ""
        return f"{host} has no known price, so only providers.{host.provider}.monthly_tokens can limit it."

    def of_person(self, person: int) -> str:
        tokens, dollars = people.limits(self._db.read, person)
        if tokens is None and dollars is None:
            return ""
        reached = _reached(usage.this_month(self._db.read, self._clock.now(), person=person), tokens, dollars)
        return reached and f"Your monthly limit of {reached} is spent. An admin can raise it."

    async def check(self, actor: Actor, host: Host) -> None:
        if why := self.of_person(actor.speaker):
            raise TooMany(why)
        if why := self.of_provider(host.provider):
            raise TooMany(f"{host.provider}: {why}")

    async def record(self, actor: Actor, host: Host, spent: Usage, source: str = "speech") -> None:
        """For requests outside a run's journal."""
        account, dollars, now = (
            usage.Account(actor.speaker, source=source),
            price(host, spent),
            self._clock.now(),
        )
        await self._db.write(
            lambda tx: usage.add(tx, account, host.provider, host.model, spent, dollars, now)
        )


def _reached(spent: usage.Total, tokens: int | None, dollars: float | None) -> str:
    if tokens is not None and spent.tokens >= tokens:
        return f"{tokens:,} tokens"
    return f"${dollars:,.2f}" if dollars is not None and spent.dollars >= dollars else ""
