"""What is known of each provider before anything is asked of it."""

from dataclasses import dataclass

from nimbus.core.hosts import Dialect, Timeouts


@dataclass(frozen=True, slots=True)
class Known:
    dialect: Dialect
    origins: tuple[str, ...] = ()  # more than one: the regions, of which a probe pins one
    path: str = "/v1"
    head: str = ""
    subagent: str = ""
    context_tokens: int = 128_000
    timeouts: Timeouts = Timeouts(10, 90, 90)
    embedding: str = ""
    image: str = ""
    connectors: bool = False


PATIENT = Timeouts(5, 600, 120)  # a CPU reads a prompt slowly
OWN = Known(Dialect.CHAT, context_tokens=8192, timeouts=PATIENT)
KNOWN = {
    "anthropic": Known(
        Dialect.ANTHROPIC,
        ("https://api.anthropic.com",),
        head="claude-sonnet-5-6",
        subagent="claude-haiku-5-5",
        context_tokens=200_000,
        connectors=True,
    ),
    "openai": Known(
        Dialect.RESPONSES,
        ("https://api.openai.com",),
        head="gpt-6.2-sol",
        subagent="gpt-6-luna",
        context_tokens=272_000,
        embedding="text-embedding-3-small",
        image="gpt-image-2.6-flare",
        connectors=True,
    ),
    "mistral": Known(
        Dialect.MISTRAL,
        ("https://api.mistral.ai",),
        head="mistral-medium-latest",
        subagent="mistral-small-latest",
        embedding="mistral-embed",
        connectors=True,
    ),
    "zai": Known(
        Dialect.ZAI,
        ("https://api.z.ai", "https://open.bigmodel.cn"),
        "/api/paas/v4",
        head="glm-5.3",
        subagent="glm-5.3-flash",
    ),
    "cumulo": Known(
        Dialect.ROUTER,
        ("https://app.cumulo-nimbus.ai",),
        "/router",
        head="anthropic/claude-sonnet-5",
        subagent="anthropic/claude-sonnet-5",
        embedding="openai/text-embedding-3-small",
        image="openai/gpt-image-2.6-flare",
    ),
}
UPSTREAMS = ("anthropic", "openai", "mistral", "zai")  # what the router can stand in for
IF_UNLISTED = {"claude-sonnet-5-6": "claude-sonnet-5-5"}


def known(provider: str) -> Known:
    return KNOWN.get(provider, OWN)
