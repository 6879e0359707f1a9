"""Which hosts may serve a request, and in what order."""

from collections.abc import Awaitable, Callable

from nimbus.core.catalog import default_rules, targets
from nimbus.core.failures import Cause
from nimbus.core.hosts import Host
from nimbus.core.presets import IF_UNLISTED, UPSTREAMS
from nimbus.core.settings import Settings
from nimbus.core.settings.providers import FallbackRule, ProviderSettings
from nimbus.providers.catalog import Catalog
from nimbus.providers.defaults import known
from nimbus.providers.hosts import make_host
from nimbus.providers.own_server import OwnServers
from nimbus.store.config_file import Config

Preparer = Callable[[Host], Awaitable[Host]]


class Router:
    def __init__(self, config: Config, catalog: Catalog, own_servers: OwnServers) -> None:
        self._config, self.catalog, self._own_servers = config, catalog, own_servers
        self.preparers: dict[str, Preparer] = {}
        self._hosts: dict[tuple[str, bool], Host | None] = {}
        self._made_for: tuple[Settings, int] | None = None

    def priority(self, subagent: bool = False) -> list[str]:
        settings = self._config.settings
        given = (settings.routing.subagent_priority if subagent else []) or settings.routing.priority
        return [target for target in given or settings.usable_providers if self.host(target, subagent)]

    def hosts(self, subagent: bool = False, first: str = "") -> list[Host]:
        """The priority list, after the `first` choice if that is set up."""
        found = (self.host(target, subagent) for target in (first, *self.priority(subagent)) if target)
        return list({str(host): host for host in found if host}.values())

    def host(self, target: str, subagent: bool = False) -> Host | None:
        """For `provider` or `provider/model`. None if that provider is not set up."""
        settings, version = self._config.settings, self.catalog.version
        stale = not self._made_for or self._made_for[0] is not settings or self._made_for[1] != version
        if stale or len(self._hosts) > 256:
            self._hosts, self._made_for = {}, (settings, version)
        if (target, subagent) not in self._hosts:
            self._hosts[target, subagent] = self._make(settings, target, subagent)
        return self._hosts[target, subagent]

    def rules(self, subagent: bool = False) -> list[FallbackRule]:
        """The owner's, then the defaults."""
        priority = self.priority(subagent)
        small = {name: self._small_model(name) for name in priority if "/" not in name}
        return [*self._config.settings.fallbacks, *default_rules(priority, small)]

    def alternates(self, failed: Host, cause: Cause, subagent: bool = False) -> list[Host]:
        model = self.catalog.model(failed.provider, failed.model)
        named = targets(self._config.settings.fallbacks, model, cause)
        if not named:
            listed = self.priority(subagent)
            # A small model that the owner chose as the head is no reason to shrink the others.
            walk = listed if failed in self.hosts(subagent) else targets(self.rules(subagent), model, cause)
            named = [
                target for target in walk if target in listed or not target.startswith(f"{failed.provider}/")
            ]
        return [host for target in named if (host := self.host(target, subagent)) and host != failed]

    def specialists(self, role: str) -> list[Host]:
        """The hosts for `embedding` or `image`, best first."""
        found = (self.specialist(name, role) for name in self.priority() if "/" not in name)
        return [host for host in found if host]

    def specialist(self, provider: str, role: str, model: str = "") -> Host | None:
        section = self._config.settings.providers.get(provider, ProviderSettings())
        model = model or getattr(section, f"{role}_model") or getattr(known(provider), role)
        return self.host(f"{provider}/{model}") if model else None

    async def prepare(self, host: Host) -> Host:
        """The host as it can be reached now. Raises `Failure`."""
        if preparer := self.preparers.get(host.provider):
            return await preparer(host)
        section = self._config.settings.providers.get(host.provider)
        regional = len(known(host.provider).origins) > 1 and not self.catalog.of(host.provider).at
        if section and ((regional and not section.base_url) or not host.model):
            await self.catalog.renew(host.provider)  # without it there is no address, or no model, to ask
            host = self.host(str(host).rstrip("/")) or host
        if host.self_hosted:
            return await self._own_servers.adjusted(host, bool(section and section.context_tokens))
        return host

    def _make(self, settings: Settings, target: str, subagent: bool) -> Host | None:
        provider, _, model = target.partition("/")
        if provider not in settings.usable_providers:
            if provider in UPSTREAMS and "cumulo" in settings.usable_providers:
                usual = known(provider).subagent if subagent else known(provider).head
                return self.host(f"cumulo/{provider}/{model or usual}")
            return None
        section = settings.providers[provider]
        model = (
            model or (section.subagent_model if subagent else "") or self._usual(provider, section, subagent)
        )
        return make_host(self.catalog.model(provider, model), section, self.catalog.of(provider).region)

    def _usual(self, provider: str, section: ProviderSettings, subagent: bool) -> str:
        listed = [m.id for m in self.catalog.of(provider).models if m.usable and "subagent" in m.roles]
        usual = known(provider)
        if subagent and usual.subagent and (usual.subagent in listed or not listed):
            return usual.subagent
        if section.model:
            return section.model
        if listed and usual.head not in listed and IF_UNLISTED.get(usual.head) in listed:
            return IF_UNLISTED[usual.head]
        return usual.head or next(iter(listed), "")

    def _small_model(self, provider: str) -> str:
        host = self.host(provider, subagent=True)
        return host.model if host and host.provider == provider else ""
