"""The models that each key can use. It is harvested in the background and never holds up a turn."""

import asyncio
import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from urllib.parse import quote

from nimbus.core.catalog import Model, describe
from nimbus.core.failures import Cause, Failure
from nimbus.core.hosts import Dialect, Host
from nimbus.core.people import OWNER
from nimbus.core.ports import Clock
from nimbus.core.presets import UPSTREAMS
from nimbus.core.settings.providers import ProviderSettings
from nimbus.core.transcript import Prompt, Transcript
from nimbus.providers.defaults import known
from nimbus.providers.hosts import make_host
from nimbus.providers.prices import price
from nimbus.providers.transport import Transport
from nimbus.store import state, usage
from nimbus.store.codec import dump, load
from nimbus.store.config_file import Config
from nimbus.store.db import Database
from nimbus.wire.exchange import Request
from nimbus.wire.listings import read_page

FRESH_SECONDS = 24 * 3600
RETRY_SECONDS = 600
MAX_PAGES = 200
_PROBE = Transcript(Prompt("", "", "Say OK.", contract=False))
_guess = lru_cache(maxsize=256)(describe)


@dataclass(frozen=True, slots=True)
class Harvest:
    account: str = ""  # a digest of the key and the address that it is for
    at: float = 0
    models: tuple[Model, ...] = ()
    region: str = ""
    probed: tuple[str, ...] = ()
    error: str = ""


class Catalog:
    def __init__(self, config: Config, db: Database, clock: Clock, transport: Transport) -> None:
        self._config, self._db, self._clock, self._transport = config, db, clock, transport
        self._harvests: dict[str, Harvest] = {}
        self._refreshing = asyncio.Lock()
        self.version = 0  # changes with the catalog

    def of(self, provider: str) -> Harvest:
        if provider not in self._harvests:
            stored = state.get(self._db.read, OWNER.person, f"catalog {provider}")
            self._harvests[provider] = load(Harvest, dump(stored)) if stored else Harvest()
        section, harvest = self._config.settings.providers.get(provider), self._harvests[provider]
        return harvest if section and harvest.account == _account(section) else Harvest()

    def model(self, provider: str, id: str) -> Model:
        return next((model for model in self.of(provider).models if model.id == id), None) or _guess(
            provider, id
        )

    async def refresh(self, *, force: bool = False) -> None:
        async with self._refreshing:
            due = [name for name in self._config.settings.usable_providers if force or self._stale(name)]
            await asyncio.gather(*(self.renew(name) for name in due if name != "local"))

    async def renew(self, provider: str) -> None:
        section = self._config.settings.providers[provider]
        try:
            harvest = await self.harvest(provider, section)
        except Failure as failure:
            error = f"{failure.cause}: {failure}"
            harvest = replace(self.of(provider), account=_account(section), at=self._clock.now(), error=error)
        await self._keep(provider, harvest)

    async def harvest(self, provider: str, section: ProviderSettings) -> Harvest:
        """Raises `Failure`. It stores nothing, so it also verifies a key before that is saved."""
        regions = ("",) if section.base_url else known(provider).origins
        attempts = (self._list(make_host(describe(provider, ""), section, region)) for region in regions)
        answers = await asyncio.gather(*attempts, return_exceptions=True)
        for region, answer in zip(regions, answers, strict=True):
            if isinstance(answer, list):
                return Harvest(_account(section), self._clock.now(), tuple(answer), region)
        raise _telling(answers)

    async def probe(self, host: Host) -> None:
        """One tiny request for a chosen model, since a list may hold models that the key cannot use."""
        if (
            host.self_hosted
            or host.model in self.of(host.provider).probed
            or not self.of(host.provider).models
        ):
            return
        try:
            spent = (
                await self._transport.ask(Request(host, _PROBE, max_tokens=16), 30, lambda _: None)
            ).usage
        except Failure as failure:
            if failure.cause not in (Cause.MODEL_NOT_FOUND, Cause.AUTH):
                return
            usable = False
        else:
            usable, now, account = True, self._clock.now(), usage.Account(OWNER.person, source="probe")
            dollars = price(host, spent)
            await self._db.write(
                lambda tx: usage.add(tx, account, host.provider, host.model, spent, dollars, now)
            )
        harvest = self.of(host.provider)
        models = tuple(replace(m, usable=usable) if m.id == host.model else m for m in harvest.models)
        await self._keep(host.provider, replace(harvest, models=models, probed=(*harvest.probed, host.model)))

    def _stale(self, provider: str) -> bool:
        harvest = self.of(provider)
        return not 0 <= self._clock.now() - harvest.at < (RETRY_SECONDS if harvest.error else FRESH_SECONDS)

    async def _keep(self, provider: str, harvest: Harvest) -> None:
        self._harvests[provider] = harvest
        self.version += 1
        await self._db.write(lambda tx: state.put(tx, OWNER.person, f"catalog {provider}", harvest))

    async def _list(self, host: Host) -> list[Model]:
        if host.dialect is not Dialect.ROUTER:
            return await self._pages(host, f"{host.url}/models")
        lists = (self._pages(host, f"{host.url}/{name}/v1/models", f"{name}/") for name in UPSTREAMS)
        answers = await asyncio.gather(*lists, return_exceptions=True)
        if not any(isinstance(answer, list) for answer in answers):
            raise _telling(answers)
        return [model for answer in answers if isinstance(answer, list) for model in answer]

    async def _pages(self, host: Host, url: str, prefix: str = "") -> list[Model]:
        models: dict[str, Model] = {}
        query = first = "?limit=1000" if host.dialect is Dialect.ANTHROPIC else ""
        for _ in range(MAX_PAGES):
            document = await self._transport.call(host, "GET", url + query, seconds=15)
            try:
                page, last = read_page(host.provider, document, prefix)
            except ValueError as why:
                raise Failure(Cause.SERVER, f"The answer cannot be read: {why}. Check base_url.") from None
            if not last or all(model.id in models for model in page):
                return list((models | {model.id: model for model in page}).values())
            models |= {model.id: model for model in page}
            query = f"{first}&after_id={quote(last)}" if first else f"?after={quote(last)}"
        return list(models.values())


def _account(section: ProviderSettings) -> str:
    return hashlib.sha256(f"{section.base_url} {section.api_key.get_secret_value()}".encode()).hexdigest()[
        :16
    ]


def _telling(answers: list[list[Model] | BaseException]) -> BaseException:
    """A rejected key says more than a region that could not be reached."""
    errors = [answer for answer in answers if isinstance(answer, BaseException)]
    return next((e for e in errors if isinstance(e, Failure) and e.cause is Cause.AUTH), errors[0])
