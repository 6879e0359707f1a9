"""The context window of a model that neither the settings nor its provider's list give one for."""

import re
from functools import lru_cache

from nimbus.core.presets import OWN, Preset
from nimbus.providers.addresses import is_public

HOSTED_TOKENS = 128_000  # one that has less says so, and is then sent less

_ONLY_HOSTED = re.compile(r"gpt-[4-9]|o[1-9]\b|claude-|gemini-|grok-[3-9]")  # whatever gateway serves them


def usual_window(preset: Preset, model: str, url: str) -> int | None:
    """None for a server of the owner's, about which only that server can tell."""
    if preset.native:
        return preset.context_tokens
    if not preset.self_hosted:
        return _published(model, preset.priced_as, None) or preset.context_tokens
    name = model.rpartition("/")[2].lower()
    if _ONLY_HOSTED.match(name):
        return _published(name, None, None) or HOSTED_TOKENS
    if preset is OWN and is_public(url):
        return _published(model, None, url) or HOSTED_TOKENS
    return None


@lru_cache(maxsize=256)
def _published(model: str, provider: str | None, url: str | None) -> int | None:
    if not model:
        return None
    import genai_prices

    nothing = genai_prices.Usage()
    try:
        if url:
            return genai_prices.calc_price(nothing, model, provider_api_url=url).model.context_window
        return genai_prices.calc_price(nothing, model, provider_id=provider).model.context_window
    except (LookupError, ValueError):
        return None
