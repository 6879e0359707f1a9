"""What is known of each provider before anything is asked of it. Its quirks are rows of wire/profiles.py."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from nimbus.core.hosts import Dialect, Timeouts

PATIENT = Timeouts(5, 600, 600)  # a CPU reads a prompt slowly, and some servers hold back a whole call


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    title: str
    dialect: Dialect = Dialect.CHAT
    origins: tuple[str, ...] = ()  # more than one: the regions, of which a probe pins one
    path: str = "/v1"
    variables: tuple[str, ...] = ()  # where the environment may hold its key
    domains: str = ""  # a pattern of host names, by which it is known under any name of the owner's
    head: str = ""
    subagent: str = ""
    embedding: str = ""
    image: str = ""
    context_tokens: int = 128_000  # where nothing states the model's window
    lists_windows: bool = False  # its list of models is worth waiting for before the first turn
    key_route: str = ""  # checks the key, where the list of models needs none
    priced_as: str = ""  # its id in the genai-prices library
    timeouts: Timeouts = Timeouts(10, 90, 90)
    native: bool = False  # it has a wire of its own, and every model of its takes tools
    self_hosted: bool = False
    connectors: bool = False


def _own_server(
    name: str, title: str, origins: tuple[str, ...] = (), variable: str = "", window: int = 4096
) -> Preset:
    return Preset(
        name,
        title,
        origins=origins,
        variables=(variable,) if variable else (),
        context_tokens=window,
        lists_windows=True,
        timeouts=PATIENT,
        self_hosted=True,
    )


_ROWS = (
    Preset(
        "anthropic",
        "Anthropic",
        Dialect.ANTHROPIC,
        ("https://api.anthropic.com",),
        variables=("ANTHROPIC_API_KEY",),
        head="claude-sonnet-5-6",
        subagent="claude-haiku-5-5",
        context_tokens=200_000,
        priced_as="anthropic",
        native=True,
        connectors=True,
    ),
    Preset(
        "openai",
        "OpenAI",
        Dialect.RESPONSES,
        ("https://api.openai.com",),
        variables=("OPENAI_API_KEY",),
        head="gpt-6.2-sol",
        subagent="gpt-6-luna",
        embedding="text-embedding-3-small",
        image="gpt-image-2.6-flare",
        context_tokens=272_000,
        priced_as="openai",
        native=True,
        connectors=True,
    ),
    Preset(
        "mistral",
        "Mistral",
        Dialect.MISTRAL,
        ("https://api.mistral.ai",),
        variables=("MISTRAL_API_KEY",),
        head="mistral-medium-latest",
        subagent="mistral-small-latest",
        embedding="mistral-embed",
        priced_as="mistral",
        native=True,
        connectors=True,
    ),
    Preset(
        "zai",
        "Z.ai",
        Dialect.ZAI,
        ("https://api.z.ai", "https://open.bigmodel.cn"),
        "/api/paas/v4",
        variables=("ZAI_API_KEY",),
        head="glm-5.3",
        subagent="glm-5.3-flash",
        priced_as="zai",
        native=True,
    ),
    Preset(
        "cumulo",
        "Cumulo",
        Dialect.ROUTER,
        ("https://app.cumulo-nimbus.ai",),
        "/router",
        variables=("CUMULO_API_KEY",),
        head="anthropic/claude-sonnet-5",
        subagent="anthropic/claude-sonnet-5",
        embedding="openai/text-embedding-3-small",
        image="openai/gpt-image-2.6-flare",
        native=True,
    ),
    Preset(
        "gemini",
        "Gemini",
        origins=("https://generativelanguage.googleapis.com",),
        path="/v1beta/openai",
        variables=("GEMINI_API_KEY",),
        domains=r"generativelanguage\.googleapis\.com",
        head="gemini-3.8-flash",
        embedding="gemini-embedding-001",
        priced_as="google",
    ),
    Preset(
        "openrouter",
        "OpenRouter",
        origins=("https://openrouter.ai",),
        path="/api/v1",
        variables=("OPENROUTER_API_KEY",),
        domains=r"(.+\.)?openrouter\.ai",
        head="anthropic/claude-sonnet-5.5",
        subagent="anthropic/claude-haiku-5.5",
        lists_windows=True,
        key_route="/key",
        priced_as="openrouter",
    ),
    Preset(
        "deepseek",
        "DeepSeek",
        origins=("https://api.deepseek.com",),
        variables=("DEEPSEEK_API_KEY",),
        domains=r"api\.deepseek\.com",
        head="deepseek-flash",
        priced_as="deepseek",
    ),
    Preset(
        "groq",
        "Groq",
        origins=("https://api.groq.com",),
        path="/openai/v1",
        variables=("GROQ_API_KEY",),
        domains=r"api\.groq\.com",
        head="openai/gpt-oss-120b",
        lists_windows=True,
        priced_as="groq",
    ),
    Preset(
        "xai",
        "xAI",
        origins=("https://api.x.ai",),
        variables=("XAI_API_KEY",),
        domains=r"(.+\.)?api\.x\.ai",
        head="grok-4.7",
        priced_as="x-ai",
    ),
    Preset(
        "azure",
        "Azure",
        Dialect.RESPONSES,
        path="/openai/v1",
        variables=("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
        domains=r".+\.(openai|cognitiveservices|services\.ai)\.azure\.com",
        head="gpt-6.2-sol",
        priced_as="azure",
    ),
    _own_server("ollama", "Ollama", ("http://127.0.0.1:11434",), "OLLAMA_API_KEY"),
    _own_server("lmstudio", "LM Studio", ("http://127.0.0.1:1234",), "LM_API_TOKEN"),
)
PRESETS = {row.name: row for row in _ROWS}
OWN = _own_server("", "", window=8192)
"""For `custom`, `local` and any other name of the owner's."""

UPSTREAMS = ("anthropic", "openai", "mistral", "zai")  # what Cumulo can stand in for
IF_UNLISTED = {
    "claude-sonnet-5-6": "claude-sonnet-5-5",
    "anthropic/claude-sonnet-5.5": "anthropic/claude-sonnet-5",
}


def title_of(provider: str) -> str:
    """Its name as the web app shows it."""
    if provider in PRESETS:
        return PRESETS[provider].title
    return "Local model" if provider == "local" else provider


def preset_of(provider: str, base_url: str = "") -> Preset:
    """By the provider's name, or else by its address."""
    if provider in PRESETS:
        return PRESETS[provider]
    name = urlsplit(base_url).hostname or ""
    return next((row for row in _ROWS if row.domains and re.fullmatch(row.domains, name)), OWN)
