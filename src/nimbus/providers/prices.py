"""What a request cost, from the prices that the genai-prices library bundles."""

from functools import lru_cache
from urllib.parse import urlsplit

from nimbus.core.hosts import Dialect, Host
from nimbus.core.transcript import Usage


def price(host: Host, usage: Usage) -> float | None:
    """None where the price is not known, as for the owner's own server."""
    if host.self_hosted:
        # A named endpoint may be a paid service, which the library knows by its address.
        paid = urlsplit(host.url).scheme == "https"
        return _price(host.model, None, host.url, usage) if paid else None
    if host.dialect is Dialect.ROUTER:
        upstream, _, model = host.model.partition("/")
        return _price(model, upstream, None, usage)
    return _price(host.model, host.provider, None, usage)


@lru_cache(maxsize=16)
def _price(model: str, provider: str | None, url: str | None, usage: Usage) -> float | None:
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
    )
    try:
        if url:
            return float(genai_prices.calc_price(counts, model, provider_api_url=url).total_price)
        return float(genai_prices.calc_price(counts, model, provider_id=provider).total_price)
    except (LookupError, ValueError):
        return None
