"""From the settings to a `Host`."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from nimbus.core.catalog import Model
from nimbus.core.hosts import Dialect, Host, Timeouts
from nimbus.core.settings.providers import ProviderSettings
from nimbus.core.transcript import Mode
from nimbus.providers.defaults import KNOWN, known

KEY_WITHHELD = "The key was not sent, because base_url is plain http:// to another machine."


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def make_host(model: Model, section: ProviderSettings, region: str = "") -> Host:
    usual, own = known(model.provider), model.provider not in KNOWN
    url = section.base_url or region or next(iter(usual.origins), "")
    parts = urlsplit(url)
    in_the_clear = parts.scheme == "http" and not is_loopback(parts.hostname or "")
    return Host(
        provider=model.provider,
        model=model.id,
        dialect=Dialect(section.wire) if own else usual.dialect,
        url=url if parts.path else url + usual.path,
        key="" if in_the_clear else section.api_key.get_secret_value(),
        context_tokens=section.context_tokens or model.context_tokens or usual.context_tokens,
        timeouts=Timeouts(
            section.connect_timeout or usual.timeouts.connect,
            section.first_token_timeout or usual.timeouts.first_token,
            section.idle_timeout or usual.timeouts.idle,
        ),
        modes=(Mode.TOOLS, Mode.SCHEMA, Mode.PLAIN) if own else (Mode.TOOLS, Mode.SCHEMA),
        self_hosted=own,
        vision=own or "vision" in model.capabilities,  # a name says little of the owner's own model
        warning=KEY_WITHHELD if in_the_clear and section.api_key.get_secret_value() else "",
        small=model.provider == "local" if section.small is None else section.small,
    )


def route(host: Host, path: str) -> tuple[str, str]:
    """The address of one of a host's other routes, and the model's name there."""
    if host.dialect is Dialect.ROUTER:
        upstream, _, model = host.model.partition("/")
        return f"{host.url}/{upstream}/v1{path}", model
    return host.url + path, host.model
