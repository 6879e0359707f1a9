"""What a request cost: as its provider reports, or by the prices that genai-prices bundles, or by estimate."""

from functools import lru_cache
from urllib.parse import urlsplit

from nimbus.core.catalog import describe
from nimbus.core.charges import Charge
from nimbus.core.hosts import Dialect, Host
from nimbus.core.presets import PRESETS
from nimbus.core.transcript import Usage
from nimbus.providers.addresses import is_public

# Dollars for a million tokens in and out: above what most models of that size cost.
CAUTIOUS = (5, 25)
CAUTIOUS_IF_LARGE = (15, 75)
CACHED_SHARE = 0.25  # of the price of input
OWN_RUNTIMES = ("ollama", "lmstudio")


def charge(host: Host, usage: Usage, *, guessed: bool = False) -> Charge:
    """With `guessed`, the tokens are our own count, so even a known price gives only an estimate."""
    dollars = price(host, usage)
    if dollars is None:
        return Charge(usage, estimate=_cautious(host, usage), guessed=guessed)
    if guessed and not is_free(host):
        return Charge(usage, estimate=dollars, guessed=True)
    return Charge(usage, dollars, guessed=guessed)


def is_free(host: Host) -> bool:
    """Any other server of the owner's may be a proxy to a service that bills."""
    if host.provider == "local":
        return True
    in_the_cloud = is_public(host.url) or host.model.endswith("cloud")
    return host.service in OWN_RUNTIMES and not in_the_cloud


def price(host: Host, usage: Usage) -> float | None:
    """None where the price is not known."""
    if usage.dollars is not None:
        return usage.dollars
    if is_free(host):
        return 0
    model = host.model.removeprefix("models/")  # as Gemini lists them
    if host.self_hosted:
        # A named endpoint may be a paid service, which the library knows by its address.
        paid = urlsplit(host.url).scheme == "https"
        return _listed(model, None, host.url, usage) if paid else None
    if host.dialect is Dialect.ROUTER:
        upstream, _, model = model.partition("/")
        return _listed(model, upstream, None, usage)
    preset = PRESETS.get(host.service)
    return _listed(model, preset.priced_as if preset else host.provider, None, usage)


def _cautious(host: Host, usage: Usage) -> float:
    is_large = describe(host.provider, host.model).size == "L"
    for_input, for_output = CAUTIOUS_IF_LARGE if is_large else CAUTIOUS
    read = usage.input_tokens - usage.cached_tokens * (1 - CACHED_SHARE)
    return (max(read, 0) * for_input + usage.output_tokens * for_output) / 1e6


@lru_cache(maxsize=16)
def _listed(model: str, provider: str | None, url: str | None, usage: Usage) -> float | None:
    import genai_prices

    try:
        counts = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            output_tokens=usage.output_tokens,
        )
        if url:
            return float(genai_prices.calc_price(counts, model, provider_api_url=url).total_price)
        return float(genai_prices.calc_price(counts, model, provider_id=provider).total_price)
    except (LookupError, ValueError):
        return None
